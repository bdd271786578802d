//! `phasegate hook`: a payload in, and one JSON object or nothing out.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Instant;

use super::payload::{self, Payload};
use super::{ClaudeCode, reply};
use crate::base::text;
use crate::hook::{self, Event, Kind};
use crate::project::Project;

const MAX_PAYLOAD_MB: u64 = 64;

pub fn hook(mut input: impl Read) -> Option<String> {
    // A panic is answered as an error, and the reply is all that we print.
    std::panic::set_hook(Box::new(|_| {}));
    let mut bytes = Vec::with_capacity(16 << 10);
    let read = input
        .by_ref()
        .take((MAX_PAYLOAD_MB << 20) + 1)
        .read_to_end(&mut bytes);
    let started = Instant::now();
    let is_too_large = bytes.len() as u64 > MAX_PAYLOAD_MB << 20;
    if is_too_large {
        // The host takes a pipe that is closed on it for a failure of the hook.
        std::io::copy(&mut input, &mut std::io::sink()).ok();
    }
    let json = if is_too_large {
        Default::default()
    } else {
        encoding_rs::UTF_8.decode(&bytes).0
    };
    let json = payload::without_lone_surrogates(&json);
    let parsed = match read {
        Err(error) => Err(error.to_string()),
        Ok(_) if is_too_large => Err(format!(
            "it is larger than the limit of {MAX_PAYLOAD_MB} MB"
        )),
        Ok(_) => serde_json::from_str::<Payload>(&json)
            .map_err(|error| format!("it is not the JSON of an event: {error}")),
    };
    let kind = parsed
        .as_ref()
        .map_err(String::clone)
        .and_then(Payload::kind)
        .transpose()?;
    let mut payload = parsed.unwrap_or_default();
    if payload.hook_event_name.is_empty() {
        // What can't be told apart from a tool call is taken for one.
        payload.hook_event_name = payload::sniff(&bytes, "hook_event_name")
            .filter(|name| !name.is_empty())
            .unwrap_or("PreToolUse".to_owned());
        payload.cwd = payload::sniff(&bytes, "cwd").map(PathBuf::from);
    }
    let name = payload.hook_event_name.as_str();
    let is_call = matches!(name, "PreToolUse" | "PreSkillShellCommand");
    let kind = kind.unwrap_or_else(|why| Kind::Unreadable {
        cause: format!("the hook's payload can't be used: {why}"),
        is_call,
    });
    let cwd = payload
        .cwd
        .clone()
        .filter(|cwd| cwd.is_absolute())
        .or_else(|| std::env::current_dir().ok())
        .unwrap_or_default();
    let event = Event {
        name,
        session: payload.session_id.as_deref().unwrap_or_default(),
        agent: payload.agent_id.as_deref(),
        cwd: &cwd,
        key: payload.is_unique().then(|| text::digest(&bytes)),
        raw: &bytes,
        kind,
    };
    let started_in = std::env::var_os("CLAUDE_PROJECT_DIR").map(PathBuf::from);
    reply::write(
        name,
        &hook::handle(&project(&cwd, started_in.as_deref()), &event, started),
    )
}

/// The project that the call is made in, unless only the one that the session started in has a run or a manifest.
pub fn project(cwd: &Path, started_in: Option<&Path>) -> Project {
    let here = Project::find(cwd, &ClaudeCode);
    let other = started_in
        .filter(|folder| folder.is_absolute() && *folder != cwd && *folder != here.path());
    let Some(there) = other
        .map(|folder| Project::find(folder, &ClaudeCode))
        .filter(|there| there.path() != here.path())
    else {
        return here;
    };
    let rank = |project: &Project| {
        (
            project.may_have_live_run(),
            project.has_manifest() || project.store.exists(),
        )
    };
    // Of two live runs, `cd` mustn't pick the laxer. Only a linked worktree has a run of its own.
    let is_bound = there.may_have_live_run() && !here.root.is_linked_worktree();
    if is_bound || rank(&there) > rank(&here) {
        there
    } else {
        here
    }
}
