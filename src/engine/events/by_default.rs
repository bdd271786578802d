//! Starts the default game for the events that call for it, and follows who is at work under it.

use super::context::Context;
use super::{briefing, turn};
use crate::engine::error::Result;
use crate::engine::message::Message;
use crate::engine::moves::default_game::{self, Trigger};
use crate::engine::transaction::Transaction;
use crate::engine::{at_work, base};
use crate::run::{Actor, Observation};

/// Opens the run, after starting the default game if that is due.
pub fn open_run<'a>(
    context: &mut Context<'a>,
    trigger: Trigger,
) -> Result<Option<Transaction<'a>>> {
    let mut opened = context.open_run()?;
    if !context.is_dry_run && is_due(context, opened.as_ref(), trigger) {
        if let Some(mut earlier) = opened {
            // This is the last chance to tell the model that the earlier run is over.
            briefing::if_due(context, &mut earlier)?;
            context.commit(earlier)?;
        }
        let fault = default_game::start(context.project, trigger)?;
        if let Some(fault) = fault.and_then(|it| default_game::note_fault(context.project, it)) {
            context
                .outcome
                .tell_person(Message::DefaultGameFault(fault));
        }
        opened = context.open_run()?;
    }
    if let Some(transaction) = opened
        .as_mut()
        .filter(|it| is_live(it) && !context.is_dry_run)
    {
        match trigger {
            Trigger::Person => note_session(context, transaction)?,
            Trigger::Call => at_work::begin(context.project, context.event.session),
        }
    }
    Ok(opened)
}

fn is_due(context: &Context, opened: Option<&Transaction>, trigger: Trigger) -> bool {
    let project = context.project;
    let is_persons = trigger == Trigger::Person;
    if let Some(run) = opened.map(Transaction::run) {
        let is_new_session = is_persons
            && context.event.subagent.is_none()
            && run.session(context.event.session).is_none();
        if !default_game::is_due(run, is_new_session) {
            return is_persons && default_game::is_outdated(project, run);
        }
    }
    default_game::is_set(project) && (is_persons || !default_game::is_known_to_fail(project))
}

pub fn is_live(transaction: &Transaction) -> bool {
    transaction.run().default_run().is_some() && !transaction.status().is_over()
}

/// An abort lifts the default game for the sessions that it knows of.
pub fn note_session(context: &Context, transaction: &mut Transaction) -> Result<()> {
    let session = briefing::session_record(context, transaction, context.event.session);
    transaction.observe(Observation::Session(session))
}

/// What has changed in the session's turn is put down to the agent. From here on it is the person's.
pub fn end_turn(context: &Context, transaction: &mut Transaction) -> Result<()> {
    if !is_live(transaction) {
        return Ok(());
    }
    if turn::may_have_changed_code(context, transaction) {
        base::update(transaction, Actor::Agent)?;
        // The state is being stored anyway, and now the next prompt needn't store it again.
        turn::forget(context, transaction)?;
        transaction.save()?;
    }
    at_work::end(context.project, context.event.session);
    Ok(())
}
