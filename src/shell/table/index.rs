//! Finds the row for a program's name.
//!
//! The index is a hash table with linear probing. The compiler fills it, so that a hook pays
//! nothing for it at start-up. That is why it is written with `while` loops: a `const fn` can't use
//! iterators.

use super::{
    agents, builtins, files, formatters, git, javascript, linters, python, readers, services,
    toolchains, version_control, wrappers,
};
use crate::shell::entry::Entry;
use crate::shell::options::contains_word;

/// Programs that count as the listed ones in whichever folder they lie.
pub const KNOWN_BY_ANY_PATH: &str = "phasegate claude codex gemini copilot";

/// Programs that are often installed with a version at the end of their name.
const VERSIONED: &str = "python pypy pip perl ruby gcc g++ clang clang++ clang-format clang-tidy";

pub static TOPICS: [&[Entry]; 13] = [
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
    version_control::ENTRIES,
    wrappers::ENTRIES,
];

/// This is several times the number of names, so that a search soon meets an empty slot.
const SLOTS: usize = 2048;

/// Where a row is in [`TOPICS`].
#[derive(Clone, Copy)]
struct Position {
    topic: u8,
    row: u8,
}

type Index = [Option<Position>; SLOTS];

static INDEX: Index = build_index();

pub fn find(name: &str) -> Option<&'static Entry<'static>> {
    let mut slot = hash(name.as_bytes());
    while let Some(Position { topic, row }) = INDEX[slot] {
        let entry = &TOPICS[usize::from(topic)][usize::from(row)];
        if contains_word(entry.names, name) {
            return Some(entry);
        }
        slot = (slot + 1) % SLOTS;
    }
    find(without_version(name)?)
}

/// `python` for `python3.12`, and `clang-format` for `clang-format-18`.
fn without_version(name: &str) -> Option<&str> {
    let bare = name.trim_end_matches(|c: char| c.is_ascii_digit() || matches!(c, '.' | '-'));
    (bare != name && contains_word(VERSIONED, bare)).then_some(bare)
}

const fn build_index() -> Index {
    let mut index = [None; SLOTS];
    let mut topic = 0;
    while topic < TOPICS.len() {
        let mut row = 0;
        while row < TOPICS[topic].len() {
            let position = Position {
                topic: topic as u8,
                row: row as u8,
            };
            insert_names(&mut index, TOPICS[topic][row].names.as_bytes(), position);
            row += 1;
        }
        topic += 1;
    }
    index
}

const fn insert_names(index: &mut Index, mut names: &[u8], position: Position) {
    while !names.is_empty() {
        let mut length = 0;
        while length < names.len() && names[length] != b' ' {
            length += 1;
        }
        let (name, rest) = names.split_at(length);
        let mut slot = hash(name);
        while index[slot].is_some() {
            slot = (slot + 1) % SLOTS;
        }
        index[slot] = Some(position);
        names = rest.trim_ascii_start();
    }
}

/// The slot at which the search for `name` starts.
const fn hash(mut name: &[u8]) -> usize {
    let mut slot = 0;
    while let [byte, rest @ ..] = name {
        slot = (slot * 31 + *byte as usize) % SLOTS;
        name = rest;
    }
    slot
}
