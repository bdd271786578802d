//! What the state records of the journal, so that `journal_store` can complete and verify it.

use serde::{Deserialize, Serialize};

use crate::base::text;

/// Lines that belong in the journal from byte `offset` on.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct PendingLines {
    offset: u64,
    text: String,
}

impl PendingLines {
    pub fn new(offset: u64, text: String) -> Self {
        Self { offset, text }
    }

    /// What a journal of this length still lacks. One that has been cut further back lacks it all.
    pub fn missing_at(&self, length: u64) -> &[u8] {
        let written = usize::try_from(length.saturating_sub(self.offset)).unwrap_or(usize::MAX);
        self.text.as_bytes().get(written..).unwrap_or_default()
    }
}

/// Tells whether some lines are those that were written for a run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Seal {
    length: usize,
    digest: String,
}

impl Seal {
    pub fn of(lines: &[u8]) -> Self {
        Self {
            length: lines.len(),
            digest: text::digest(lines),
        }
    }

    /// The length of the lines, in bytes.
    pub fn length(&self) -> usize {
        self.length
    }
}
