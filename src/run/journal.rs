//! `journal.jsonl`: what happened to each run, a line at a time.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;

use anyhow::Result;
use chrono::{DateTime, Utc};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{State, Store};
use crate::base::{disk, text};
use crate::gate::{Gate, Outcome};

const JOURNAL: &str = "journal.jsonl";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Event {
    Start,
    Check,
    /// A gate opened.
    Gate,
    Approval,
    Skip,
    Back,
    Breach,
    Undone,
    Accept,
    Escalate,
    Pause,
    Resume,
    Set,
    Finish,
    Abort,
    Repair,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Actor {
    Person,
    Agent,
}

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry {
    pub at: DateTime<Utc>,
    pub run_id: String,
    pub game: String,
    pub phase: String,
    pub event: Event,
    pub by: Option<Actor>,
    /// The phase that a transition leads to, or `end`.
    pub to: Option<String>,
    /// A reason, a role, a var's name or a list of paths.
    pub note: Option<String>,
    pub passed: Option<bool>,
    /// Whether a failed check counted as an attempt.
    pub attempt: Option<bool>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub criteria: Vec<Outcome>,
}

impl Entry {
    pub(super) fn new(state: &State, event: Event) -> Self {
        let (run_id, game, phase) = (
            state.run_id.clone(),
            state.game.clone(),
            state.phase_name.clone(),
        );
        Self {
            at: Utc::now(),
            run_id,
            game,
            phase,
            event,
            by: None,
            to: None,
            note: None,
            passed: None,
            attempt: None,
            criteria: Vec::new(),
        }
    }

    pub fn by(&mut self, actor: Actor, note: &str) -> &mut Self {
        (self.by, self.note) = (
            Some(actor),
            Some(text::clip(note, 2000).into_owned()).filter(|note| !note.is_empty()),
        );
        self
    }

    pub fn set_gate(&mut self, gate: &Gate) {
        let shorten = |outcome: &Outcome| Outcome {
            description: without_command_lines(&outcome.description),
            detail: without_command_lines(&outcome.detail),
            ..outcome.clone()
        };
        (self.passed, self.criteria) = (
            Some(gate.passed),
            gate.criteria.iter().map(shorten).collect(),
        );
    }
}

/// A command line may hold a secret, so only its program is kept.
fn without_command_lines(text: &str) -> String {
    let part = |(position, part): (usize, &str)| match position % 2 {
        1 if part.contains(' ') => {
            format!(
                "{} …",
                part.split(' ')
                    .find(|word| !word.contains('='))
                    .unwrap_or_default()
            )
        }
        _ => part.to_owned(),
    };
    text::join(text.split('`').enumerate().map(part), "`")
}

pub(super) fn append(store: &Store, entries: &[Entry]) -> Result<()> {
    if entries.is_empty() {
        return Ok(());
    }
    let mut file = fs_err::OpenOptions::new()
        .read(true)
        .append(true)
        .create(true)
        .open(store.folder.join(JOURNAL))?;
    let tail = disk::tail(&mut file, 1)?;
    Ok(file.write_all(&lines(&tail, entries)?)?)
}

/// Records as lines to follow `tail`, where a crash may have left half a line.
pub(super) fn lines<T: Serialize>(tail: &[u8], records: &[T]) -> Result<Vec<u8>> {
    let mut bytes = if tail.last().is_some_and(|last| *last != b'\n') {
        vec![b'\n']
    } else {
        Vec::new()
    };
    for record in records {
        serde_json::to_writer(&mut bytes, record)?;
        bytes.push(b'\n');
    }
    Ok(bytes)
}

pub fn read(store: &Store) -> impl Iterator<Item = Entry> + use<> {
    read_lines(&store.folder.join(JOURNAL))
}

/// The records of a file, less any line that a crash cut short.
pub(super) fn read_lines<T: DeserializeOwned>(path: &Path) -> impl Iterator<Item = T> + use<T> {
    let lines = fs_err::File::open(path)
        .into_iter()
        .flat_map(|file| BufReader::new(file).split(b'\n').map_while(Result::ok));
    lines.filter_map(|line| serde_json::from_slice(&line).ok())
}
