//! What a session has done since its last prompt, which decides whether its stop is held.

use anyhow::Result;
use chrono::{TimeDelta, Utc};

use super::{Hook, call};
use crate::action::{Action, WriteScope};
use crate::base::{globs, platform};
use crate::run::{Run, Turn};

/// File times come from a coarser clock than ours.
const SLACK: TimeDelta = TimeDelta::milliseconds(20);

pub fn of<'a>(hook: &Hook, run: &'a mut Run) -> &'a mut Turn {
    run.state
        .session(hook.event.session)
        .turn
        .get_or_insert_default()
}

pub fn begin(hook: &Hook, run: &mut Run) {
    if run.state.known_session(hook.event.session).is_some() {
        run.state.session(hook.event.session).turn = None;
    }
    run.start_clock();
}

pub fn note_writes(hook: &Hook, run: &mut Run, actions: &[Action]) {
    for (path, reach) in call::written(hook.project, actions) {
        if reach == WriteScope::Folder || run.tree.is_note(&path) {
            continue;
        }
        if reach == WriteScope::File {
            // What the agent writes is code, even where a gate command first made the file.
            run.state
                .internal
                .leftovers
                .retain(|leftover| !globs::is_within(&path, leftover));
        }
        run.visit()
            .written_in_check
            .as_mut()
            .map(|written| written.insert(path.clone()));
        let is_known = run.visit().code_written && of(hook, run).wrote_code;
        if !is_known && !run.tree.is_ignored(&path) {
            (run.visit().code_written, of(hook, run).wrote_code) = (true, true);
        }
    }
}

pub fn note_unknown(hook: &Hook, run: &mut Run, has_ended: bool) {
    let turn = of(hook, run);
    turn.unknown_since.get_or_insert_with(Utc::now);
    turn.unknown_until = has_ended.then(Utc::now);
}

/// A call of unknown effect is taken to have changed the files that were modified while it ran.
pub fn changed_code(hook: &Hook, run: &Run) -> Result<bool> {
    let turn = run
        .state
        .known_session(hook.event.session)
        .and_then(|session| session.turn.as_ref());
    let Some(since) = turn
        .filter(|turn| !turn.wrote_code)
        .and_then(|turn| turn.unknown_since)
    else {
        return Ok(turn.is_some_and(|turn| turn.wrote_code));
    };
    let span = since - SLACK
        ..=turn
            .and_then(|turn| turn.unknown_until)
            .unwrap_or_else(Utc::now);
    let changes = run
        .facts()
        .in_scope(run.tree.own_changes(&run.state.internal.visit.began)?, None);
    Ok(changes.iter().any(|change| {
        let file = hook.project.path().join(&change.path);
        let nearest = file
            .ancestors()
            .find_map(|path| path.symlink_metadata().ok());
        nearest.is_some_and(|found| {
            span.contains(&chrono::DateTime::from_timestamp_nanos(
                platform::stat(&found).changed_ns,
            ))
        })
    }))
}
