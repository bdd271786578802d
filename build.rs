//! Links a release build for Linux so that it starts fast: a hook's time goes to loading and page faults, not to work.
//! docs/speed.md has the figures. Whatever this machine's linker can't do is left out, and only costs speed.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

fn main() {
    println!("cargo::rerun-if-changed=benches/hot.ld");
    let var = |name: &str| env::var(name).unwrap_or_default();
    if var("PROFILE") != "release"
        || !var("TARGET").ends_with("linux-gnu")
        || var("TARGET") != var("HOST")
    {
        return;
    }
    let out = PathBuf::from(var("OUT_DIR"));
    let hot_code_together = vec![format!(
        "-Wl,-T,{}/benches/hot.ld",
        var("CARGO_MANIFEST_DIR")
    )];
    let mut taken = Vec::new();
    for step in [
        Some(vec!["-no-pie".to_owned()]),
        static_libraries(&out),
        Some(hot_code_together),
    ]
    .into_iter()
    .flatten()
    {
        if works(&out, &[taken.as_slice(), &step].concat()) {
            taken.extend(step);
        }
    }
    taken
        .iter()
        .for_each(|arg| println!("cargo::rustc-link-arg-bins={arg}"));
}

/// A package can't ask for `crt-static`. So the shared libraries that rustc names are shadowed by linker scripts, which
/// lead to the static ones.
fn static_libraries(out: &Path) -> Option<Vec<String>> {
    let group = "GROUP(-l:libgcc_eh.a -l:libgcc.a -l:libm.a -l:libc.a)";
    for name in ["gcc_s", "m", "c"] {
        fs::write(out.join(format!("lib{name}.so")), group).ok()?;
    }
    Some(vec!["-static".to_owned(), format!("-L{}", out.display())])
}

/// Whether a small program that is linked with these arguments runs, and catches a panic.
fn works(out: &Path, args: &[String]) -> bool {
    let (source, program) = (out.join("probe.rs"), out.join("probe"));
    let mut rustc = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()));
    rustc
        .arg(&source)
        .arg("-o")
        .arg(&program)
        .args(args.iter().map(|arg| format!("-Clink-arg={arg}")));
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    rustc.args(
        env::var("CARGO_ENCODED_RUSTFLAGS")
            .unwrap_or_default()
            .split_terminator('\x1f'),
    );
    let succeeds =
        |command: &mut Command| command.output().is_ok_and(|output| output.status.success());
    fs::write(
        &source,
        "fn main() { assert!(std::thread::spawn(|| panic!()).join().is_err()) }",
    )
    .is_ok()
        && succeeds(&mut rustc)
        && succeeds(&mut Command::new(program))
}
