//! What programs do. One that isn't listed is of unknown effect.
//!
//! Examples run at the top of a small git project, and are written as `tests::effects` prints them.

mod agents;
mod builtins;
mod files;
mod formatters;
mod git;
mod javascript;
mod linters;
mod python;
mod readers;
mod services;
mod toolchains;
mod wrappers;

use super::entry::Entry;
use super::options::contains_word;

/// Programs that are the listed ones wherever they lie.
pub const BY_ANY_PATH: &str = "phasegate claude codex gemini copilot";

pub static TOPICS: [&[Entry]; 12] = [
    agents::ENTRIES,
    builtins::ENTRIES,
    files::ENTRIES,
    formatters::ENTRIES,
    git::ENTRIES,
    javascript::ENTRIES,
    linters::ENTRIES,
    python::ENTRIES,
    readers::ENTRIES,
    services::ENTRIES,
    toolchains::ENTRIES,
    wrappers::ENTRIES,
];

pub use git::SUBCOMMANDS as GIT_SUBCOMMANDS;

/// Several times the number of names, so that a search soon meets an empty slot.
const SLOTS: usize = 2048;
type Slot = Option<(u8, u8)>;

/// A hash table from each name to its topic and row. The compiler fills it, so start-up pays nothing.
static INDEX: [Slot; SLOTS] = {
    let (mut index, mut topic) = ([None; SLOTS], 0);
    while topic < TOPICS.len() {
        let mut row = 0;
        while row < TOPICS[topic].len() {
            insert(
                &mut index,
                TOPICS[topic][row].names.as_bytes(),
                (topic as u8, row as u8),
            );
            row += 1;
        }
        topic += 1;
    }
    index
};

const fn insert(index: &mut [Slot; SLOTS], mut names: &[u8], place: (u8, u8)) {
    while !names.is_empty() {
        let (mut slot, length) = first_slot(names);
        while index[slot].is_some() {
            slot = (slot + 1) % SLOTS;
        }
        index[slot] = Some(place);
        names = names.split_at(length).1.trim_ascii_start();
    }
}

/// Where the search for the first of `names` starts, and that name's length.
const fn first_slot(names: &[u8]) -> (usize, usize) {
    let (mut slot, mut length) = (0, 0);
    while length < names.len() && names[length] != b' ' {
        slot = (slot * 31 + names[length] as usize) % SLOTS;
        length += 1;
    }
    (slot, length)
}

pub fn find(name: &str) -> Option<&'static Entry<'static>> {
    let (start, _) = first_slot(name.as_bytes());
    let places = (start..).map_while(|slot| INDEX[slot % SLOTS]);
    let mut entries = places.map(|(topic, row)| &TOPICS[usize::from(topic)][usize::from(row)]);
    entries
        .find(|entry| contains_word(entry.names, name))
        .or_else(|| find(unversioned(name)?))
}

/// `python` for `python3.12`, and `clang-format` for `clang-format-18`.
fn unversioned(name: &str) -> Option<&str> {
    let bare = name
        .trim_end_matches(|letter: char| letter.is_ascii_digit() || matches!(letter, '.' | '-'));
    (bare != name
        && contains_word(
            "python pypy pip perl ruby gcc g++ clang clang++ clang-format clang-tidy",
            bare,
        ))
    .then_some(bare)
}

/// Whether a formatter or a linter has this name.
pub fn is_code_tool(name: &str) -> bool {
    formatters::ENTRIES
        .iter()
        .chain(linters::ENTRIES)
        .any(|entry| contains_word(entry.names, name))
}

/// The program that an npm package holds. `package` has no scope and no version.
pub fn program_in_package(package: &str) -> &str {
    let listed = agents::PACKAGES.iter().find(|(name, _)| *name == package);
    listed.map_or(package, |(_, program)| program)
}
