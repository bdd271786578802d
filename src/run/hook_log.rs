//! `log.jsonl`: each hook's decision and how long it took, for `stats` and `doctor`.
//!
//! Hooks append to it whether or not a run is under way. It holds no file's contents and no whole
//! command line.

use std::collections::BTreeMap;
use std::io::Write;

use anyhow::Result;
use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::json_lines;
use super::store::Store;
use crate::base::disk;
use crate::rules::Severity;

/// The current log comes first. When it passes [`ROTATE_AT`], each file takes the next one's name,
/// and the last is dropped.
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
    pub findings: Vec<RuleHit>,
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
    /// A stop or a change of settings was held back, or the model was told to fix what has landed.
    Block,
    /// A command was answered in the hook.
    Answer,
    Error,
}

/// What one rule found in one call.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RuleHit {
    pub rule: String,
    pub severity: Severity,
    pub count: u64,
    pub escapes: u64,
    pub blocked: bool,
}

/// Appends a record, unless it is that of an event just logged. The cost doesn't grow with the log.
pub fn append(store: &Store, record: &Record) -> Result<()> {
    let path = store.folder().join(FILES[0]);
    let open = || {
        fs_err::OpenOptions::new()
            .read(true)
            .append(true)
            .create(true)
            .open(&path)
    };
    let mut file = match open() {
        Ok(file) => file,
        Err(_) => {
            store.create_folder()?;
            open()?
        }
    };
    file.file().lock()?;
    let length = file.metadata()?.len();
    let tail = disk::tail(&mut file, 8192)?;
    let is_logged = |key: &String| disk::as_text(&tail).contains(key.as_str());
    if record.key.as_ref().is_some_and(is_logged) {
        return Ok(());
    }
    let line = json_lines::encode(&tail, std::slice::from_ref(record))?;
    file.write_all(line.as_bytes())?;

    // Whoever held the lock before may have rotated the file that we have open, so the file that
    // now has its name is asked too.
    if length > ROTATE_AT && fs_err::metadata(&path).is_ok_and(|named| named.len() > ROTATE_AT) {
        rotate(store)?;
    }
    Ok(())
}

fn rotate(store: &Store) -> Result<()> {
    for pair in FILES.windows(2).rev() {
        let newer = store.folder().join(pair[0]);
        disk::optional(fs_err::rename(newer, store.folder().join(pair[1])))?;
    }
    Ok(())
}

/// Every record that is kept, oldest first.
pub fn read(store: &Store) -> impl Iterator<Item = Record> {
    let paths = FILES.iter().rev().map(|name| store.folder().join(name));
    paths
        .filter_map(|path| fs_err::File::open(path).ok())
        .flat_map(json_lines::decode)
}
