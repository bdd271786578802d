//! `skip` passes a gate that doesn't hold. The journal keeps the reason, and what was missing.

use crate::engine::advance;
use crate::engine::caller::Caller;
use crate::engine::error::{Rejection, Result};
use crate::engine::report::{Headline, Report};
use crate::run::{Exit, Status};

pub fn skip(caller: &Caller, reason: &str, to: Option<&str>) -> Result<Report> {
    let mut transaction = caller.open_run_and_catch_up()?;
    transaction.require(Status::is_active)?;
    if reason.is_empty() {
        return Err(Rejection::SkipWithoutReason.into());
    }
    let phase = transaction.phase();
    let to = match (to, phase.next.first()) {
        (Some(typed), _) => advance::way_named(&transaction, typed)?,
        (None, Some(first)) => *first,
        (None, None) => return Err(Rejection::NothingToSkipTo(transaction.position()).into()),
    };
    transaction.evaluate_gate()?;
    advance::leave(
        &mut transaction,
        to,
        Exit::Skip {
            by: caller.actor,
            reason: reason.to_owned(),
        },
    )?;
    transaction.finish_with_status(Headline::Skipped {
        phase: phase.name.clone(),
    })
}
