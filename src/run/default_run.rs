//! What a run of the project's default game has besides the state of any run.

use std::collections::BTreeSet;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct DefaultRun {
    /// Names the settings that it was started from. When those change, it starts again.
    pub settings: String,
    /// The files that differ from the base, and that an agent has changed.
    pub agents_files: BTreeSet<String>,
    /// Since when an agent may have been at work before the run began.
    pub agent_since: Option<DateTime<Utc>>,
    /// It has ended to make room for another run, and not because a person lifted it.
    pub gave_way: bool,
}
