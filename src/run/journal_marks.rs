//! What the state records of the journal, so that `journal_store` can complete and verify it.

use serde::{Deserialize, Serialize};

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
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Seal {
    length: u64,
    /// CRC-32, since that can be extended without reading the earlier lines.
    checksum: u32,
}

impl Seal {
    pub fn of(lines: &[u8]) -> Self {
        Self::default().extended_by(lines)
    }

    pub fn extended_by(self, lines: &[u8]) -> Self {
        let mut hasher = crc32fast::Hasher::new_with_initial(self.checksum);
        hasher.update(lines);
        Self {
            length: self.length + lines.len() as u64,
            checksum: hasher.finalize(),
        }
    }

    /// The length of the lines, in bytes.
    pub fn length(self) -> u64 {
        self.length
    }
}
