//! Keeps each session, and each subagent, told of the run.
//!
//! The run counts its changes in a revision number, and remembers the revision that each session
//! last heard of. A session that is behind gets the full brief with its next event.

use super::context::Context;
use crate::engine::error::Result;
use crate::engine::message::Message;
use crate::engine::transaction::Transaction;
use crate::gate::Gate;
use crate::run::{Observation, Session, Status};

/// Gives the full brief if the run has changed since the last one, and says whether it did.
pub fn if_due(context: &mut Context, transaction: &mut Transaction) -> Result<bool> {
    let run = transaction.run();
    let is_due = match run.session(&listener_id(context)) {
        Some(session) => session.briefed != run.revision(),
        // The end of a run is news only to those who have heard of it.
        None => !run.status().is_over(),
    };
    if is_due {
        give(context, transaction)?;
    }
    Ok(is_due)
}

pub fn give(context: &mut Context, transaction: &mut Transaction) -> Result<()> {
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
    context.outcome.tell_model(Message::Brief(progress));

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
