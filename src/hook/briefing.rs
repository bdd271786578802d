//! Keeps each session, and each subagent, told of the run.

use anyhow::Result;

use super::Hook;
use crate::render;
use crate::run::{Run, Status};

fn listener(hook: &Hook) -> String {
    hook.event.agent.map_or_else(
        || hook.event.session.to_owned(),
        |agent| format!("{}/{agent}", hook.event.session),
    )
}

/// Gives the full brief if the run has changed since the last one, and says whether it did.
pub fn if_changed(hook: &mut Hook, run: &mut Run) -> Result<bool> {
    // The end of a run is news only to those who heard of it.
    let is_due = match run.state.known_session(&listener(hook)) {
        Some(session) => session.briefed != run.state.internal.revision,
        None => !run.state.status.is_over(),
    };
    if is_due {
        full(hook, run)?;
    }
    Ok(is_due)
}

pub fn full(hook: &mut Hook, run: &mut Run) -> Result<()> {
    let gate = if run.state.status == Status::Playing {
        run.evaluate()?
    } else {
        Default::default()
    };
    hook.reply.for_model.push(render::brief::full(run, &gate));
    if run.state.status == Status::Escalated && hook.event.agent.is_none() {
        hook.reply.for_person.push(format!(
            "{}\nNow {}",
            render::escalation(run),
            render::choices(run)
        ));
    }
    run.state.session(&listener(hook)).briefed = run.state.internal.revision;
    Ok(())
}
