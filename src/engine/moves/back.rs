//! `back` returns to another phase. A person may go to any earlier one, and the agent only where
//! the game lets it retreat.

use crate::engine::advance;
use crate::engine::caller::Caller;
use crate::engine::error::{Rejection, Result};
use crate::engine::report::{Headline, Report};
use crate::engine::transaction::Transaction;
use crate::game::Next;
use crate::run::{Exit, Status};

pub fn back(caller: &Caller, phase: &str, reason: &str) -> Result<Report> {
    let mut transaction = caller.open_run_and_catch_up()?;
    transaction.require(Status::is_active)?;
    let index = transaction.run().game().phase_named(phase)?;
    if let Some(rejection) = objection(caller, &transaction, index) {
        return Err(rejection.into());
    }
    let exit = Exit::Back {
        by: caller.actor,
        reason: reason.to_owned(),
    };
    advance::leave(&mut transaction, Next::Phase(index), exit)?;
    let phase = transaction.run().phase_name().to_owned();
    transaction.finish_with_status(Headline::WentBack { phase })
}

fn objection(caller: &Caller, transaction: &Transaction, index: usize) -> Option<Rejection> {
    let run = transaction.run();
    let name_of = |index: &usize| run.game().phase_name(*index).to_owned();
    let retreats = &run.phase().back;
    let phase = name_of(&index);
    let position = transaction.position();
    if caller.is_person() {
        let lies_ahead = index > run.phase_index() && !retreats.contains(&index);
        return lies_ahead.then_some(Rejection::PhaseLiesAhead { phase, position });
    }
    if run.status() != Status::Playing {
        return Some(Rejection::AgentMustWait(position));
    }
    let allowed = retreats.iter().map(name_of).collect();
    (!retreats.contains(&index)).then_some(Rejection::RetreatNotAllowed {
        phase,
        allowed,
        position,
    })
}
