//! `state.json`. Any field added later needs a default, so that older states keep opening.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use chrono::{DateTime, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::text;
use crate::checkout::Mark;
use crate::game::{GameDef, Vars};
use crate::gate::{Evidence, Gate};

pub const VERSION: u32 = 1;

/// The most sessions remembered. One that is forgotten is only briefed again.
const MAX_SESSIONS: usize = 200;

/// A run of a game.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(title = "phasegate state")]
pub struct State {
    pub version: u32,
    pub game: String,
    pub run_id: String,
    pub status: Status,
    /// The current phase's number, from 1.
    pub phase: usize,
    pub phase_name: String,
    pub goal: String,
    pub vars: Vars,
    pub started_at: DateTime<Utc>,
    pub ended_at: Option<DateTime<Utc>>,
    /// The gate of each phase that has been entered, as it was last judged.
    pub gates: BTreeMap<String, Gate>,
    pub breaches: Vec<Breach>,
    /// Bookkeeping, and no part of the contract. `status --json` leaves it out.
    #[schemars(with = "Option<serde_json::Map<String, serde_json::Value>>")]
    pub internal: Internal,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Playing,
    Escalated,
    Paused,
    Finished,
    Aborted,
}

/// A forbidden change that was seen after it was made.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Breach {
    pub kind: BreachKind,
    /// The file; `HEAD` for a commit.
    pub path: String,
    /// The hash or commit to get back to; null where there was none.
    pub before: Option<String>,
    /// The program or tool that was running.
    pub during: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum BreachKind {
    File,
    Protected,
    Commit,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Internal {
    /// Counts writes, to tell which copy is ahead.
    pub sequence: u64,
    /// Counts the changes that each session is to be briefed on.
    pub revision: u64,
    #[serde(serialize_with = "on_one_line")]
    pub definition: GameDef,
    /// What goes between the slash and a command's name, where the run was started through the plugin.
    pub slash_prefix: String,
    pub paused_while_escalated: bool,
    pub began: Mark,
    pub visit: Visit,
    pub leftovers: BTreeSet<String>,
    pub watches: Vec<Watch>,
    /// The least recently changed first.
    pub sessions: Vec<Session>,
    /// The settings files that have been seen to switch our hooks on.
    pub wired: BTreeSet<String>,
    pub last_check: Option<Repeatable>,
    /// A hash of all that comes before it, which shows an edit. It must stay the last field.
    pub seal: String,
}

/// One stay in a phase.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Visit {
    pub began: Mark,
    /// The event that opened the gate before it.
    pub entered_by: Option<String>,
    pub evidence: BTreeMap<String, Evidence>,
    pub approvals: BTreeMap<String, String>,
    /// Whether the agent has written code since the gate was last judged.
    pub code_written: bool,
    /// Files that changed while the last check ran.
    pub restless: BTreeSet<String>,
    /// While a check runs, the files that the agent has written, which are none of its leftovers.
    pub written_in_check: Option<BTreeSet<String>>,
    /// What each failed attempt changed, and how it failed.
    pub attempts: Vec<String>,
    pub last_attempt: Option<String>,
    pub worked_ms: u64,
    pub ticking_since: Option<DateTime<Utc>>,
    /// Which limit was reached, while the run is escalated.
    pub escalation: Option<String>,
}

/// A call of unknown effect that is running, and the first of its two looks.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Watch {
    pub call: String,
    pub session: String,
    pub what: String,
    pub kind: WatchKind,
    pub protected: String,
    /// Only where the phase restricts writes.
    pub snapshot: Option<String>,
    pub head: Option<String>,
    /// The line had a commit in it, which was allowed.
    pub may_commit: bool,
    /// The line leaves something running.
    pub detaches: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum WatchKind {
    #[default]
    Foreground,
    /// What it sees is reported, and shuts no gate.
    Background,
    /// Closed by a stop, prompt or check. It is looked at once more only if its call turns out to have gone on.
    Dormant,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Session {
    pub id: String,
    /// The revision that it was last briefed on.
    pub briefed: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub turn: Option<Turn>,
}

/// What a session has done since its last prompt.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Turn {
    pub wrote_code: bool,
    /// When its first call of unknown effect began, and when its last one ended.
    pub unknown_since: Option<DateTime<Utc>>,
    pub unknown_until: Option<DateTime<Utc>>,
    pub holds: u32,
    /// The stop that was last held, until it has been delivered a second time.
    pub held: Option<String>,
    /// Whether stops have been seen to arrive twice.
    pub doubled: bool,
}

/// An answer that is given again, in place of doing the work twice.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Repeatable {
    pub key: Option<String>,
    /// What must still be so for the answer to stand.
    pub valid_for: String,
    pub at: DateTime<Utc>,
    pub text: String,
    pub done: bool,
}

impl Status {
    /// Whether the phase's policy is enforced.
    pub fn is_active(self) -> bool {
        matches!(self, Self::Playing | Self::Escalated)
    }

    pub fn is_over(self) -> bool {
        matches!(self, Self::Finished | Self::Aborted)
    }

    pub fn word(self) -> &'static str {
        ["playing", "escalated", "paused", "finished", "aborted"][self as usize]
    }
}

impl Visit {
    pub fn new(began: Mark, entered_by: Option<String>) -> Self {
        Self {
            began,
            entered_by,
            evidence: BTreeMap::new(),
            approvals: BTreeMap::new(),
            code_written: false,
            restless: BTreeSet::new(),
            written_in_check: None,
            attempts: Vec::new(),
            last_attempt: None,
            worked_ms: 0,
            ticking_since: None,
            escalation: None,
        }
    }
}

impl State {
    /// A run in its first phase. Its sequence goes on from that of the run before it.
    pub fn new(
        run_id: String,
        definition: GameDef,
        goal: String,
        vars: Vars,
        began: Mark,
        sequence: u64,
    ) -> Self {
        Self {
            version: VERSION,
            game: definition.name.clone(),
            run_id,
            status: Status::Playing,
            phase: 1,
            phase_name: definition
                .phase
                .first()
                .map(|phase| phase.name.clone())
                .unwrap_or_default(),
            goal,
            vars,
            started_at: Utc::now(),
            ended_at: None,
            gates: BTreeMap::new(),
            breaches: Vec::new(),
            internal: Internal {
                sequence,
                revision: 1,
                definition,
                slash_prefix: String::new(),
                paused_while_escalated: false,
                visit: Visit::new(began.clone(), None),
                began,
                leftovers: BTreeSet::new(),
                watches: Vec::new(),
                sessions: Vec::new(),
                wired: BTreeSet::new(),
                last_check: None,
                seal: String::new(),
            },
        }
    }

    pub fn known_session(&self, id: &str) -> Option<&Session> {
        self.internal
            .sessions
            .iter()
            .find(|session| session.id == id)
    }

    pub fn session(&mut self, id: &str) -> &mut Session {
        let sessions = &mut self.internal.sessions;
        if let Some(index) = sessions.iter().position(|session| session.id == id) {
            return &mut sessions[index];
        }
        sessions.drain(..(sessions.len() + 1).saturating_sub(MAX_SESSIONS));
        sessions.push_mut(Session {
            id: id.to_owned(),
            ..Session::default()
        })
    }

    /// The stored snapshots that the state refers to.
    pub fn snapshots(&self) -> impl Iterator<Item = &str> {
        let (internal, visit) = (&self.internal, &self.internal.visit);
        let of_watches = internal
            .watches
            .iter()
            .flat_map(|watch| watch.snapshot.iter().chain([&watch.protected]));
        let of_gate = visit
            .evidence
            .values()
            .map(|evidence| &evidence.snapshot)
            .chain(visit.approvals.values());
        let all = [&internal.began.snapshot, &visit.began.snapshot]
            .into_iter()
            .chain(&visit.last_attempt);
        all.chain(of_watches).chain(of_gate).map(String::as_str)
    }

    /// What `status --json` prints.
    pub fn public(&self) -> Result<serde_json::Value> {
        let mut value = serde_json::to_value(self)?;
        value
            .as_object_mut()
            .map(|keys| keys.shift_remove("internal"));
        Ok(value)
    }

    pub(super) fn same_as_stored(&self, stored: &[u8]) -> Result<bool> {
        Ok(serde_json::to_vec_pretty(self)? == stored.trim_ascii_end())
    }

    pub(super) fn seal_for_storing(&mut self) -> Result<Vec<u8>> {
        self.internal.seal = seal(&serde_json::to_vec_pretty(self)?);
        Ok([serde_json::to_vec_pretty(self)?, b"\n".to_vec()].concat())
    }

    pub(super) fn is_sealed(&self, stored: &[u8]) -> bool {
        self.internal.seal == seal(stored)
    }
}

/// Indented, the game would be most of what each hook reads.
fn on_one_line<S: serde::Serializer>(
    definition: &GameDef,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serde_json::value::to_raw_value(definition)
        .map_err(serde::ser::Error::custom)?
        .serialize(serializer)
}

/// Layout is left out, so that other line endings or indentation are no edit.
fn seal(stored: &[u8]) -> String {
    let end = memchr::memmem::rfind(stored, b"\"seal\"").unwrap_or(stored.len());
    let mut content = stored[memchr::memchr(b'{', stored).unwrap_or(0).min(end)..end].to_vec();
    content.retain(|byte| *byte > b' ');
    text::digest(&content)
}
