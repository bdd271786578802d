//! `diff`, `undo` and `back --restore`: work can be shown and given back, exactly.

use crate::sandbox::{Sandbox, has, lacks};

/// Makes files of every awkward kind. None of them is committed.
const ODD_FILES: &str = r#"
printf 'a\0\377b' > data.bin
printf 'no newline' > 'with space.txt'
printf 'one\r\ntwo\r\n' > crlf.txt
echo x > "$(printf 'latin-\351.txt')"
echo x > "$(printf 'tab\t"quote".txt')"
echo secret > private.txt && chmod 600 private.txt
echo true > run.sh && chmod 755 run.sh
ln -s src/lib.rs link
mkdir -p deep/er && echo x > deep/er/file
echo uncommitted > src/lib.rs
"#;

const WRECK: &str = r#"
for file in *.txt data.bin src/lib.rs src/main.py; do printf 'wrecked\0' > "$file"; done
chmod 644 run.sh private.txt
rm link && echo plain > link
rm -r deep && echo file > deep
rm README.md
mkdir added && echo new > added/new.py
"#;

/// Each file's kind, mode, name and content, outside the hidden folders.
fn listing(sandbox: &Sandbox) -> String {
    let skip = r"-name '.?*' -prune";
    let describe = r"-type f -exec cksum {} \; -o -type l -exec readlink {} \;";
    let modes = r"-type f -exec ls -l {} \; | cut -c1-10";
    let line = format!("(find . {skip} -o {describe}; find . {skip} -o {modes}) | sort | cat -v");
    sandbox.sh(&line).ok().out
}

fn wreck_by_script(sandbox: &Sandbox) {
    let script = sandbox.outside("wreck.sh");
    fs_err::write(&script, WRECK).expect("a script");
    sandbox
        .bash(&format!("sh '{script}'"))
        .tells("undo it with `phasegate undo`");
}

fn saved_patch(sandbox: &Sandbox) -> String {
    let listed = sandbox.sh("ls .game-state/patches/*").ok().out;
    listed.trim().to_owned()
}

#[test]
fn undo_brings_every_kind_of_file_back_with_or_without_git() {
    for has_git in [true, false] {
        let sandbox = Sandbox::new();
        sandbox.sh(ODD_FILES).ok();
        if !has_git {
            sandbox.sh("rm -rf .git").ok();
        }
        sandbox.cli("start ulysses").ok();
        let before = listing(&sandbox);
        wreck_by_script(&sandbox);
        assert_ne!(listing(&sandbox), before);

        let undone = sandbox.agent_cli("undo").exits(0, "Put back");
        has(&undone.out, &saved_patch(&sandbox));
        assert_eq!(listing(&sandbox), before);
        assert_eq!(sandbox.breaches(), [""; 0]);
        assert_eq!(sandbox.journal("restore"), 1);
    }
}

#[test]
fn what_undo_overwrites_comes_back_from_its_patch_and_git_is_untouched() {
    let sandbox = Sandbox::new();
    sandbox.sh(ODD_FILES).ok();
    sandbox.sh("git add crlf.txt").ok();
    sandbox.cli("start ulysses").ok();
    wreck_by_script(&sandbox);
    // A patch knows only whether a file is executable.
    sandbox.sh("chmod 644 private.txt").ok();
    let wrecked = listing(&sandbox);
    let of_git = || {
        sandbox
            .sh("git ls-files -s; git show-ref; git stash list")
            .ok()
            .out
    };
    let git_before = of_git();

    sandbox.cli("undo").ok();
    assert_eq!(of_git(), git_before);
    let patch = saved_patch(&sandbox);
    sandbox.sh(&format!("umask 022; git apply '{patch}'")).ok();
    assert_eq!(listing(&sandbox), wrecked);
}

#[test]
fn undo_goes_back_to_just_before_the_call() {
    let sandbox = Sandbox::playing("ulysses");
    sandbox.put("src/lib.rs", "the person's own edit\n");
    wreck_by_script(&sandbox);
    sandbox.slash("/game-undo").blocks("Put back");
    assert_eq!(sandbox.read("src/lib.rs"), "the person's own edit\n");
    sandbox.cli("undo").exits(2, "there is no breach to undo");
}

#[test]
fn undo_puts_a_protected_file_back() {
    let sandbox = Sandbox::playing("verify");
    let manifest = sandbox.read("phasegate.toml");
    sandbox.script("try.sh", "echo '# changed' >> phasegate.toml");
    sandbox.bash("./try.sh").tells("phasegate.toml was changed");
    sandbox
        .agent_cli("undo")
        .exits(0, "Put back phasegate.toml");
    assert_eq!(sandbox.read("phasegate.toml"), manifest);
}

#[test]
fn a_file_with_no_checkpoint_is_named_before_anything_is_put_back() {
    let sandbox = Sandbox::new();
    sandbox.sh("truncate -s 70M huge.txt").ok();
    sandbox.cli("start ulysses").ok();
    wreck_by_script(&sandbox);
    let wrecked = listing(&sandbox);
    sandbox
        .cli("undo")
        .exits(2, "there is no checkpoint of huge.txt");
    assert_eq!(listing(&sandbox), wrecked);
}

#[test]
fn checkpoints_are_for_their_owner_only() {
    let sandbox = Sandbox::new();
    sandbox.put("src/lib.rs", "uncommitted\n");
    sandbox.cli("start verify").ok();
    sandbox
        .sh("ls -ld .game-state/checkpoints")
        .exits(0, "drwx------");
}

#[test]
fn diff_shows_the_change_since_each_moment() {
    let sandbox = Sandbox::new();
    sandbox.put("README.md", "from before the run\n");
    sandbox.cli("start ulysses --set stakes=low").ok();
    sandbox.cli("diff --stat").exits(0, "No code has changed.");
    sandbox
        .cli("diff --since approval")
        .exits(2, "nothing has been approved");
    sandbox.put("src/main.py", "early\n");
    sandbox.cli("skip known").ok();
    sandbox.put("src/new.py", "late\n");
    sandbox.put(".ulysses-protocol/note.md", "no code\n");

    let of_run = sandbox.cli("diff").ok().out;
    has(
        &of_run,
        "--- a/src/main.py\n+++ b/src/main.py\n@@ -1,1 +1,1 @@\n-old\n+early\n",
    );
    has(
        &of_run,
        "--- /dev/null\n+++ b/src/new.py\n@@ -0,0 +1,1 @@\n+late\n",
    );
    lacks(&of_run, "README.md");
    lacks(&of_run, "note.md");
    let of_phase = sandbox.cli("diff --since phase --stat").ok().out;
    assert_eq!(of_phase, "src/new.py | +1 -0\n1 file changed, +1 -0\n");
    sandbox.slash("/game-diff").blocks("+late");
    sandbox.sh("phasegate diff | git apply --reverse").ok();
    sandbox.cli("diff --stat").exits(0, "No code has changed.");
}

#[test]
fn back_with_restore_gives_up_an_attempt_and_keeps_the_notes() {
    let sandbox = Sandbox::implementing("");
    let planned = listing(&sandbox);
    sandbox.write("src/lib.rs", "a wrong idea\n").passes();
    sandbox.write("src/extra.py", "more of it\n").passes();

    sandbox
        .judge("phasegate back planning --restore")
        .denies("a person's command");
    sandbox
        .agent_cli("back planning --restore")
        .exits(2, "a person's command");
    sandbox
        .cli("back planning --restore")
        .exits(0, "Put back src/extra.py, src/lib.rs");
    assert_eq!(listing(&sandbox), planned);
    assert!(sandbox.exists(".ulysses-protocol/findings.md"));
    has(&sandbox.read(&saved_patch(&sandbox)), "+a wrong idea");
}

#[test]
fn a_file_with_mixed_line_ends_comes_back_under_autocrlf() {
    let sandbox = Sandbox::new();
    sandbox.put("mixed.txt", "a\r\nb\nc\r\n");
    sandbox
        .sh("git config core.autocrlf true && git add -A && git commit -qm mixed")
        .ok();
    sandbox.cli("start ulysses").ok();
    sandbox
        .script("../tool", "echo > mixed.txt")
        .bash("../tool");
    sandbox.agent_cli("undo").ok();
    assert_eq!(sandbox.read("mixed.txt"), "a\r\nb\nc\r\n");
}

#[test]
fn a_restore_leaves_what_was_pulled_since() {
    let sandbox = Sandbox::implementing("");
    let upstream = "git clone -q . ../up && cd ../up && echo new > README.md && git commit -qam up";
    sandbox.sh(upstream).ok();
    sandbox.sh("git pull -q ../up main").ok();
    sandbox.write("src/lib.rs", "wrong").passes();
    sandbox.cli("back planning --restore").ok();
    assert_eq!(sandbox.read("src/lib.rs"), "old\n");
    assert_eq!(sandbox.read("README.md"), "new\n");
}
