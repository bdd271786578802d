//! `log.jsonl`: each hook's decision and how long it took.

use std::collections::BTreeMap;
use std::io::Write;

use anyhow::Result;
use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::{Store, journal};
use crate::base::disk;
use crate::rules::Severity;

/// The current log first. When it passes [`ROTATE_AT`] each takes the next one's name, and the last is dropped.
const FILES: [&str; 4] = ["log.jsonl", "log.1.jsonl", "log.2.jsonl", "log.3.jsonl"];
const ROTATE_AT: u64 = 8 << 20;

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    pub at: DateTime<Utc>,
    pub event: String,
    pub session: String,
    pub tool: Option<String>,
    /// The file written, or the first program run.
    pub target: Option<String>,
    pub decision: Decision,
    pub micros: u64,
    pub game: Option<String>,
    pub phase: Option<String>,
    /// Microseconds for each rule that applied.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub rules: BTreeMap<String, u64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub findings: Vec<Hit>,
    /// The same for both deliveries of one event.
    pub key: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Decision {
    #[default]
    Pass,
    Watch,
    Ask,
    Deny,
    /// A stop, a prompt or a change of settings was held back, or the model was told to mend what has landed.
    Block,
    /// A slash command was answered in the hook.
    Answer,
    Error,
}

/// What one rule found in one call.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Hit {
    pub rule: String,
    pub severity: Severity,
    pub count: u64,
    pub escapes: u64,
    pub blocked: bool,
}

/// Appends a record, unless it is that of an event just logged. The cost doesn't grow with the log.
pub fn append(store: &Store, record: &Record) -> Result<()> {
    let path = store.folder.join(FILES[0]);
    let open = || {
        fs_err::OpenOptions::new()
            .read(true)
            .append(true)
            .create(true)
            .open(&path)
    };
    let mut file = open().or_else(|_| store.prepare().and_then(|()| Ok(open()?)))?;
    file.file().lock()?;
    let tail = disk::tail(&mut file, 8192)?;
    if record
        .key
        .as_ref()
        .is_some_and(|key| memchr::memmem::rfind(&tail, key.as_bytes()).is_some())
    {
        return Ok(());
    }
    file.write_all(&journal::lines(&tail, std::slice::from_ref(record))?)?;
    // Judged by name too: whoever held the lock before may have rotated the file that we have open.
    if file.metadata()?.len() > ROTATE_AT
        && fs_err::metadata(&path).is_ok_and(|named| named.len() > ROTATE_AT)
    {
        for pair in FILES.windows(2).rev() {
            disk::optional(fs_err::rename(
                store.folder.join(pair[0]),
                store.folder.join(pair[1]),
            ))?;
        }
    }
    Ok(())
}

/// Every record kept, oldest first.
pub fn read(store: &Store) -> impl Iterator<Item = Record> {
    FILES
        .iter()
        .rev()
        .flat_map(|name| journal::read_lines(&store.folder.join(name)))
}
