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
