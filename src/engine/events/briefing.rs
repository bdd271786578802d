//! Keeps each session, and each subagent, told of the run.
//!
//! The run counts its changes in a revision number, and remembers the revision that each session
//! last heard of. A session that is behind gets the full brief with its next event.

use super::context::Context;
use crate::engine::error::Result;
use crate::engine::event::EventKind;
use crate::engine::message::Message;
use crate::engine::transaction::Transaction;
use crate::gate::Gate;
use crate::run::{Observation, Run, Session, Status};

/// Gives the full brief if the run has changed since the last one, and says whether it did.
pub fn if_due(context: &mut Context, transaction: &mut Transaction) -> Result<bool> {
    let run = transaction.run();
    let is_due = match run.session(&listener_id(context)) {
        // The default game is news only to those who have heard of it, unless the person has spoken.
        None | Some(Session { briefed: 0, .. }) if run.default_run().is_some() => {
            run.exchange().rejected.is_some()
        }
        Some(session) => session.briefed != run.revision(),
        // The end of a run is news only to those who have heard of it.
        None => !run.status().is_over(),
    };
    if is_due {
        give(context, transaction)?;
    }
    Ok(is_due)
}

/// The default game introduces itself when the listener first changes code.
pub fn after_code_is_written(context: &mut Context, transaction: &mut Transaction) -> Result<()> {
    let run = transaction.run();
    if run.default_run().is_some() && !has_heard(context, run) {
        give(context, transaction)?;
    }
    Ok(())
}

/// The listener has lost its context, or has never had any.
pub fn forget(context: &Context, transaction: &mut Transaction) -> Result<()> {
    let id = listener_id(context);
    if transaction.run().session(&id).is_none() {
        return Ok(());
    }
    let session = Session {
        briefed: 0,
        ..session_record(context, transaction, &id)
    };
    transaction.observe(Observation::Session(session))
}

pub fn give(context: &mut Context, transaction: &mut Transaction) -> Result<()> {
    let run = transaction.run();
    if run.default_run().is_some()
        && run.status() == Status::Playing
        && run.game().phase_count() == 1
    {
        let brief = Message::DefaultBrief(transaction.progress(Gate::default()));
        context.outcome.tell_model(brief);
        return note_briefed(context, transaction);
    }
    let gate = match transaction.status() {
        Status::Playing => transaction.evaluate_gate()?,
        _ => Gate::default(),
    };
    let progress = transaction.progress(gate);
    if transaction.status() == Status::Escalated && context.event.subagent.is_none() {
        context
            .outcome
            .tell_person(Message::Escalated(progress.clone()));
    }
    let has_context = !matches!(context.event.kind, EventKind::SessionStart);
    context.outcome.tell_model(Message::Brief {
        knows_run: has_context && has_heard(context, transaction.run()),
        progress,
    });
    note_briefed(context, transaction)
}

fn has_heard(context: &Context, run: &Run) -> bool {
    let session = run.session(&listener_id(context));
    session.is_some_and(|session| session.briefed != 0)
}

fn note_briefed(context: &Context, transaction: &mut Transaction) -> Result<()> {
    let mut session = session_record(context, transaction, &listener_id(context));
    session.briefed = transaction.run().revision();
    transaction.observe(Observation::Session(session))
}

/// What the run remembers of a session, or a fresh record.
pub fn session_record(context: &Context, transaction: &Transaction, id: &str) -> Session {
    let known = transaction.run().session(id).cloned();
    Session {
        id: id.to_owned(),
        host: context.event.host.name().to_owned(),
        ..known.unwrap_or_default()
    }
}

/// A subagent has a context of its own, so it is briefed apart from its session.
fn listener_id(context: &Context) -> String {
    match context.event.subagent {
        Some(subagent) => format!("{}/{subagent}", context.event.session),
        None => context.event.session.to_owned(),
    }
}
