//! What holds for any line: wrapping it keeps its verdict, and no text makes the reader panic.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{RngSeed, TestRunner};

use super::{Project, cases};

/// `@` stands for the line, and `%` for the line as one quoted word.
const WRAPPERS: &[&str] = &[
    "( @\n)",
    "{ @\n}",
    "f#() { @\n}; f#",
    "function f# { @\n}; time f#",
    "for i# in 1 2; do @\ndone",
    "for i# in $(ls); do @\ndone",
    "while read -r i#; do @\ndone < README.md",
    "if true; then @\nfi",
    "if false; then :; else @\nfi",
    "case $1 in a) ;; *) @\n;; esac",
    "echo \"$( @\n)\"",
    "x#=$( @\n)",
    "cat <( @\n)",
    "cat <<END#\n$( @\n)\nEND#",
    "ls | { @\n} | cat",
    "false || { @\n}",
    "! { @\n}",
    "{ @\n} &",
    "bash -c %",
    "env A=1 sh -ec %",
    "timeout 5 nice nohup bash -lc %",
    "eval %",
    "trap % EXIT",
    "echo % | sh",
    "bash <<'END#'\n@\nEND#",
    "bash <<< %",
    "ls | xargs sh -c %",
    "npx -c %",
];

const FRAGMENTS: &[&str] = &[
    "'", "\"", "`", "\\", "$", "$(", "${", "$((", "(", ")", "{", "}", "[", "]", "<<", ">", "|",
    "&", ";", "\n", " ", "*", "..", "/", "=", "-", "--", " -", "é", "\0", "~", "#", "%", ",", "{}",
    " $X ", " '' ",
];

fn run<S: Strategy>(cases: u32, strategy: S, test: impl Fn(S::Value) -> Result<(), TestCaseError>) {
    let config = ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    };
    TestRunner::new(config).run(&strategy, test).unwrap();
}

/// `#` becomes the depth, which keeps the names of the levels apart.
fn wrap(line: &str, wrapper: &str, depth: usize) -> String {
    let wrapper = wrapper.replace('#', &depth.to_string());
    match wrapper.split_once('@') {
        Some((before, after)) => [before, line, after].concat(),
        None => wrapper.replace('%', &format!("'{}'", line.replace('\'', "'\\''"))),
    }
}

fn lines(expect: &str) -> Vec<String> {
    cases::all()
        .into_iter()
        .filter(|case| case.expect == expect)
        .map(|case| case.command)
        .collect()
}

fn keeps_verdict(expect: &str) {
    let project = Project::new();
    run(
        1500,
        (select(lines(expect)), vec(select(WRAPPERS), 1..5)),
        |(line, wrappers)| {
            let line = wrappers
                .iter()
                .enumerate()
                .fold(line, |line, (depth, wrapper)| wrap(&line, wrapper, depth));
            prop_assert_eq!(
                project.refuses(&project.read(&line).unwrap()),
                expect == "refuse",
                "{}",
                line
            );
            Ok(())
        },
    );
}

#[test]
fn wrapping_never_loses_a_write() {
    keeps_verdict("refuse");
}

#[test]
fn wrapping_raises_no_false_alarm() {
    keeps_verdict("pass");
}

#[test]
fn no_text_panics() {
    let project = Project::new();
    run(
        1000,
        prop_oneof![
            any::<String>(),
            vec(select(FRAGMENTS), 0..24).prop_map(|parts| parts.concat())
        ],
        |line| {
            _ = project.read(&line);
            Ok(())
        },
    );
}

#[test]
fn no_mutated_line_panics() {
    let project = Project::new();
    let edits = vec((any::<Index>(), 0..4_usize, select(FRAGMENTS)), 1..4);
    run(
        3000,
        (select([lines("pass"), lines("refuse")].concat()), edits),
        |(mut line, edits)| {
            for (place, length, fragment) in edits {
                let start = line.floor_char_boundary(place.index(line.len() + 1));
                line.replace_range(start..line.floor_char_boundary(start + length), fragment);
            }
            _ = project.read(&line);
            Ok(())
        },
    );
}
