//! A project's own entries.

use super::Project;
use crate::shell::Program;

fn program(text: &str) -> Program {
    toml::from_str(text).unwrap()
}

fn project(text: &str) -> Project {
    Project {
        programs: vec![program(text)],
        ..Project::new()
    }
}

#[test]
fn an_entry_describes_a_new_program() {
    let entry = "name = 'tidy'\neffect = 'writes_operands'\nvalue_options = ['-c']\noutput_options = ['--log']\n\
                 read_options = ['--check']";
    project(entry).check(&[
        ("tidy -c x a src", "write a, unnamed in src"),
        ("tidy", "unnamed in ."),
        ("tidy --check --log b a", "write b"),
        ("uv run python -m tidy a", "write a"),
    ]);
}

#[test]
fn an_entry_takes_over_only_its_subcommand() {
    project("name = 'cargo test'\neffect = 'reads'")
        .check(&[("cargo test -q", ""), ("cargo fmt", "unnamed in .")]);
}

#[test]
fn an_entry_may_be_a_wrapper() {
    project("name = 'retry'\neffect = 'wraps'\nvalue_options = ['-n']")
        .check(&[("retry -n 3 rm a", "remove a")]);
}

#[test]
fn faults_name_bad_keys_and_examples() {
    let entry = program(
        "name = 'bin/x'\neffect = 'reads'\nwrite_options = ['fix']\nexamples.reads = ['rm a']",
    );
    assert_eq!(
        entry.faults(),
        [
            "`name` must start with a program's bare name, without a folder",
            "`write_options` needs an `effect` that writes",
            "`fix` is not an option: write it as `-o` or `--output`",
            "`rm a` is listed under `reads`, but counts as `writes`",
        ]
    );
}

#[test]
fn the_documented_entry_holds() {
    let page = include_str!("../../../docs/shell.md");
    let (_, entry) = page.split_once("```toml\n[[program]]\n").unwrap();
    assert_eq!(
        program(entry.split_once("```").unwrap().0).faults(),
        [""; 0]
    );
}
