//! Patches: how they are read, which paths they write, and what they make of a file.

use std::path::{Path, PathBuf};

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::hunk::Hunk;
use super::{Action, Patch, PatchChange, WriteScope, apply_hunks};
use crate::base::paths;

const SECTIONS: &str = "*** Add File: new file.txt\n+x\n+\n*** Delete File: ~/old\n\
                        *** Update File: a.py\n*** Move to: sub/b.py\n\
                        @@ def f():\n keep\n-one\n+two\n*** End of File\n";

fn framed(sections: &str) -> String {
    format!("*** Begin Patch\n{sections}*** End Patch\n")
}

fn parse(sections: &str) -> Patch {
    Patch::parse(&framed(sections)).unwrap()
}

/// The patch's writes in the folder `root`, as in `write a, remove b`.
fn writes_in(root: &Path, patch: &Patch) -> String {
    let describe = |action: Action| {
        let Action::Write { path, reach } = action else {
            panic!("{action:?} is no write");
        };
        let verb = match reach {
            WriteScope::Removal => "remove",
            _ => "write",
        };
        format!("{verb} {}", paths::relative(root, &path).unwrap())
    };
    let writes: Vec<String> = patch.actions(root).into_iter().map(describe).collect();
    writes.join(", ")
}

fn writes(sections: &str) -> String {
    let root = paths::resolve(Path::new("/no-such-project"), Path::new(""));
    writes_in(&root, &parse(sections))
}

fn hunks(lines: &str) -> Vec<Hunk> {
    let mut patch = parse(&format!("*** Update File: a\n{lines}"));
    match patch.files.remove(0).change {
        PatchChange::Update { hunks, .. } => hunks,
        other => panic!("{other:?} is no update"),
    }
}

#[test]
fn every_kind_of_section_is_read() {
    assert_eq!(
        writes(SECTIONS),
        "write new file.txt, remove ~/old, write sub/b.py, remove a.py"
    );
    let patch = parse(SECTIONS);
    let content = "x\n\n".to_owned();
    assert_eq!(patch.files[0].change, PatchChange::Add { content });
    let PatchChange::Update { move_to, hunks } = &patch.files[2].change else {
        panic!("the third section is an update");
    };
    assert_eq!(*move_to, Some(PathBuf::from("sub/b.py")));
    assert_eq!(hunks[0].old_text(), "keep\none\n");
    assert_eq!(hunks[0].new_text(), "keep\ntwo\n");
}

#[test]
fn line_endings_wrappers_and_outer_spaces_change_nothing() {
    let clean = framed(SECTIONS);
    let variants = [
        clean.replace('\n', "\r\n"),
        format!("\u{FEFF}\n\n{clean}\n\n"),
        format!("<<'EOF'\n{clean}EOF\n"),
        format!("<<EOF\r\n{clean}EOF"),
        clean.replace("Patch\n", "Patch \t\n"),
        clean.replace(".py\n", ".py  \n"),
        clean.replace("*** Add", "  *** Add"),
        clean.replace("*** Delete", "\t*** Delete"),
        clean.replace("*** End Patch", "\n *** End Patch"),
        clean.replace("*** Add", "*** Environment ID: one\n*** Add"),
    ];
    for variant in variants {
        assert_eq!(Patch::parse(&variant), Ok(parse(SECTIONS)), "{variant}");
    }
}

#[test]
fn both_readings_of_stray_spaces_count() {
    assert_eq!(writes("*** Add File:  a\n+x\n"), "write  a, write a");
    assert_eq!(
        writes("*** Update File: a\n-x\n *** Delete File: b\n"),
        "write a, remove b"
    );
    assert_eq!(
        writes("*** Update File: a\n *** Move to: b\n-x\n"),
        "write a, write b, remove a"
    );
}

#[test]
fn a_patch_quoted_in_a_file_is_only_text() {
    assert_eq!(writes("*** Add File: a\n+*** Delete File: b\n"), "write a");
    assert_eq!(
        writes("*** Update File: a\n *** Add File: b\n +x\n-*** Delete File: c\n"),
        "write a"
    );
}

#[cfg(unix)]
#[test]
fn links_are_followed_as_the_tool_would() {
    let folder = tempfile::TempDir::new().unwrap();
    let root = paths::resolve(folder.path(), Path::new(""));
    std::fs::create_dir_all(root.join("src/deep")).unwrap();
    std::os::unix::fs::symlink("src/deep", root.join("link")).unwrap();
    let patch = parse(
        "*** Add File: link/a\n*** Delete File: link\n*** Add File: link/../b\n\
         *** Add File: src/../c\n",
    );
    assert_eq!(
        writes_in(&root, &patch),
        "write src/deep/a, remove link, write b, write src/b, write c"
    );
}

#[test]
fn an_error_names_its_line() {
    let cases = [
        (String::new(), 1, "`*** Begin Patch`"),
        ("\n--- a\n+++ b\n".to_owned(), 2, "`*** Begin Patch`"),
        (
            "*** Begin Patch\n*** Delete File: a\n".to_owned(),
            2,
            "`*** End Patch` as the last line",
        ),
        (framed("*** Add File: \n"), 2, "a path after the colon"),
        (
            framed("*** Add File: a\nx\n"),
            3,
            "`+` before each line of a new file",
        ),
        (
            framed("*** Update File: a\n@@\nx\n"),
            4,
            "a space, `-`, `+` or `@@` at the start of the line",
        ),
        (
            framed("*** Remove File: a\n"),
            2,
            "`*** Add File:`, `*** Update File:` or `*** Delete File:`",
        ),
    ];
    for (text, line, expected) in cases {
        assert_eq!(
            Patch::parse(&text).unwrap_err().to_string(),
            format!("line {line} of the patch: expected {expected}")
        );
    }
}

#[test]
fn hunks_are_placed_as_the_tool_places_them() {
    let cases = [
        ("a\nb\na\n", "-a\n+x\n", Some("x\nb\na\n")),
        ("a\nb\na\n", "@@ b\n-a\n+x\n", Some("a\nb\nx\n")),
        ("a\nb\na\n", "-a\n+x\n*** End of File\n", Some("a\nb\nx\n")),
        ("a\nb\na\n", "-a\n@@\n-a\n", Some("b\n")),
        ("a\nb\n", "@@ a\n+x\n", Some("a\nb\nx\n")),
        (" a\na\n", "-a\n+x\n", Some(" a\nx\n")),
        ("  a \n\tb\n", " a\n-b\n+x\n", Some("  a \nx\n")),
        ("a \u{2014} b\n", "-a - b\n+x\n", Some("x\n")),
        ("a\r\nb\r\n", " a\n+x\n", Some("a\r\nx\r\nb\r\n")),
        ("a\nb", " b\n+x\n\n", Some("a\nb\nx\n")),
        ("", "+x\n", Some("x\n")),
        ("ab\n", "-a\n", None),
        ("a\n", "@@ b\n-a\n", None),
        ("a\nb\n", "-b\n@@\n-a\n", None),
        ("a\nb\n", "-a\n*** End of File\n", None),
    ];
    for (original, lines, wanted) in cases {
        let found = apply_hunks(original, &hunks(lines));
        assert_eq!(found.as_deref(), wanted, "{original:?} with {lines:?}");
    }
}

#[test]
fn only_hunks_that_match_loosely_are_limited() {
    let many = hunks(&"@@\n-a\n+b\n".repeat(20_000));
    let exact = apply_hunks(&"a\n".repeat(20_000), &many);
    assert_eq!(exact, Some("b\n".repeat(20_000)));
    let loose = " a\n".repeat(500);
    assert_eq!(apply_hunks(&loose, &many[..500]), Some("b\n".repeat(500)));
    assert_eq!(apply_hunks(&loose.repeat(2), &many[..1000]), None);
}

const FRAGMENTS: &[&str] = &[
    "*** Add File: a",
    "*** Update File: b",
    " *** Update File:  c",
    "*** Delete File: d",
    "*** Move to: e",
    "*** End of File",
    "*** End Patch",
    "@@",
    "@@ x",
    "+x",
    "-x",
    "-",
    " x",
    " é",
    "é",
    "",
];

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_patch_made_from_an_edit_makes_that_edit(
        edit in vec((select(&[' ', '-', '+'][..]), "[ab*@+ -]{0,3}"), 1..30),
        ending in select(&["\n", "\r\n"][..]),
    ) {
        let mut before = format!("top{ending}");
        let mut after = before.clone();
        let mut lines = String::from(" top\n");
        for (sign, text) in edit {
            lines += &format!("{sign}{text}\n");
            if sign != '+' {
                before += &format!("{text}{ending}");
            }
            if sign != '-' {
                after += &format!("{text}{ending}");
            }
        }
        prop_assert_eq!(apply_hunks(&before, &hunks(&lines)), Some(after));
    }

    #[test]
    fn no_header_is_missed_and_nothing_panics(
        lines in vec(select(FRAGMENTS), 0..8),
        original in "[xé \r\n]{0,12}",
    ) {
        let text = framed(&format!("*** Update File: first\n{}\n", lines.join("\n")));
        let Ok(patch) = Patch::parse(&text) else {
            return Ok(());
        };
        let targets = patch.targets(Path::new(""));
        for header in lines.iter().filter(|line| line.starts_with("***")) {
            if let Some((_, path)) = header.split_once(": ") {
                prop_assert!(targets.iter().any(|(target, _)| target == Path::new(path)));
            }
        }
        for file in &patch.files {
            if let PatchChange::Update { hunks, .. } = &file.change {
                apply_hunks(&original, hunks);
            }
        }
    }
}
