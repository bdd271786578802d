//! `journal.jsonl`: what has happened to each run, an entry to a line.
//!
//! The state is stored first, and carries the lines that are about to be appended here. If the
//! process dies between the two writes, the next one finds the journal short and completes it.

use std::io::{Cursor, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;
use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::json_lines;
use crate::base::{disk, text};
use crate::gate::{CriterionResult, Gate};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum EntryKind {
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
    #[serde(rename = "event")]
    pub kind: EntryKind,
    pub by: Option<Actor>,
    /// The phase that a transition leads to, or `end`.
    pub to: Option<String>,
    /// A reason, a role, a var's name or a list of paths.
    pub note: Option<String>,
    pub passed: Option<bool>,
    /// Whether a failed check counted as an attempt.
    pub attempt: Option<bool>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub criteria: Vec<CriterionResult>,
}

impl Entry {
    pub(super) fn new(run_id: &str, game: &str, phase: &str, kind: EntryKind) -> Self {
        Self {
            at: Utc::now(),
            run_id: run_id.to_owned(),
            game: game.to_owned(),
            phase: phase.to_owned(),
            kind,
            by: None,
            to: None,
            note: None,
            passed: None,
            attempt: None,
            criteria: Vec::new(),
        }
    }

    pub(super) fn by(self, actor: Actor) -> Self {
        Self {
            by: Some(actor),
            ..self
        }
    }

    pub(super) fn with_note(self, note: &str) -> Self {
        let note = (!note.is_empty()).then(|| text::clip(note, 2000).into_owned());
        Self { note, ..self }
    }

    pub(super) fn with_gate(self, gate: Option<&Gate>) -> Self {
        let results = gate.map_or(&[][..], |gate| &gate.criteria);
        let criteria = results.iter().map(without_command_lines).collect();
        Self {
            passed: Some(gate.is_some_and(|gate| gate.passed)),
            criteria,
            ..self
        }
    }
}

/// A command line may hold a secret, so only its program is kept.
pub fn without_command_lines(result: &CriterionResult) -> CriterionResult {
    let shorten = |text: &str| {
        let parts = text.split('`').enumerate().map(|(position, part)| {
            let is_in_backticks = position % 2 == 1;
            if !is_in_backticks || is_plain_name(part) {
                return part.to_owned();
            }
            match program_of(part) {
                Some(program) => format!("{program} …"),
                None => "…".to_owned(),
            }
        });
        text::join(parts, "`")
    };
    CriterionResult {
        description: shorten(&result.description),
        detail: shorten(&result.detail),
        ..result.clone()
    }
}

/// The first word after any assignments, unless it could be a piece of one of their values.
fn program_of(line: &str) -> Option<String> {
    let mut words = shlex::Shlex::new(line.trim_start_matches('('));
    let is_whole_assignment = |word: &String| word.contains('=') && !word.contains(['(', '{']);
    let first_other = words.find(|word| !is_whole_assignment(word))?;
    is_plain_name(&first_other).then_some(first_other)
}

fn is_plain_name(word: &str) -> bool {
    word.chars()
        .all(|c| c.is_alphanumeric() || "._-+/".contains(c))
}

/// Lines that belong in the journal from byte `offset` on.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct PendingLines {
    offset: u64,
    text: String,
}

impl PendingLines {
    /// What a journal of this length still lacks. One that has been cut further back lacks it all.
    fn missing_at(&self, length: u64) -> &[u8] {
        let written = usize::try_from(length.saturating_sub(self.offset)).unwrap_or(usize::MAX);
        self.text.as_bytes().get(written..).unwrap_or_default()
    }
}

pub(super) struct Journal {
    path: PathBuf,
}

impl Journal {
    pub fn in_folder(folder: &Path) -> Self {
        Self {
            path: folder.join("journal.jsonl"),
        }
    }

    /// The lines for these entries, and where they will go.
    pub fn prepare(&self, entries: &[Entry]) -> Result<PendingLines> {
        let tail = match disk::optional(fs_err::File::open(&self.path))? {
            Some(mut file) => disk::tail(&mut file, 1)?,
            None => Vec::new(),
        };
        Ok(PendingLines {
            offset: self.length(),
            text: json_lines::encode(&tail, entries)?,
        })
    }

    /// Appends whatever of these lines the journal lacks.
    pub fn complete(&self, pending: &PendingLines) -> Result<()> {
        let missing = pending.missing_at(self.length());
        if !missing.is_empty() {
            let mut file = fs_err::OpenOptions::new()
                .append(true)
                .create(true)
                .open(&self.path)?;
            file.write_all(missing)?;
        }
        Ok(())
    }

    /// Every entry, with those that a crash kept from the file. Nothing is written.
    pub fn read(&self, pending: Option<&PendingLines>) -> impl Iterator<Item = Entry> + use<> {
        let length = self.length();
        let missing = pending.map_or(&[][..], |pending| pending.missing_at(length));
        let stored: Box<dyn Read> = match fs_err::File::open(&self.path) {
            Ok(file) => Box::new(file.take(length)),
            Err(_) => Box::new(std::io::empty()),
        };
        json_lines::decode(stored.chain(Cursor::new(missing.to_vec())))
    }

    fn length(&self) -> u64 {
        self.path.metadata().map_or(0, |metadata| metadata.len())
    }
}
