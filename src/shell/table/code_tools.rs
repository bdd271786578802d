//! Tells whether a name is that of a formatter or a linter.
//!
//! `yarn x` and `python -m x` may run anything. For these tools alone, we take them to run the
//! program of that name.

use super::{formatters, linters};
use crate::shell::options::contains_word;

pub fn is_formatter_or_linter(name: &str) -> bool {
    let mut entries = formatters::ENTRIES.iter().chain(linters::ENTRIES);
    entries.any(|entry| contains_word(entry.names, name))
}

/// Whether a program, with its subcommands, only formats: `black`, or `cargo fmt`.
pub fn is_formatter(command: &str) -> bool {
    match command.rsplit_once(' ') {
        Some((_, subcommand)) => matches!(subcommand, "fmt" | "format"),
        None => {
            let mut entries = formatters::ENTRIES.iter();
            entries.any(|entry| contains_word(entry.names, command))
        }
    }
}

/// Whether a program, with its subcommands, edits the project's list of dependencies.
pub fn changes_dependencies(command: &str) -> bool {
    let managers = "npm pnpm yarn bun deno cargo go uv poetry pdm pipenv bundle composer";
    let verbs = "add install i get require remove rm uninstall update up upgrade tidy lock";
    let Some((program, subcommands)) = command.split_once(' ') else {
        return false;
    };
    let verb = subcommands.strip_prefix("mod ").unwrap_or(subcommands);
    contains_word(managers, program) && contains_word(verbs, verb)
}
