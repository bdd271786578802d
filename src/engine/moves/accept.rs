//! `accept` keeps the changes that were reported as breaches, and those that findings rest on.

use crate::engine::caller::Caller;
use crate::engine::error::{Rejection, Result};
use crate::engine::report::{Headline, Report};
use crate::engine::{advance, asked_call, findings};
use crate::run::Move;

pub fn accept(caller: &Caller) -> Result<Report> {
    // A call that was just refused for want of a person's word is all that this can be about.
    if let Some(about) = asked_call::allow(caller.project, caller.session)? {
        return Ok(Report {
            notices: Vec::new(),
            headline: Headline::CallAllowed(about),
            progress: None,
            success: true,
        });
    }
    let mut transaction = caller.open_run_and_catch_up()?;
    transaction.require(|status| !status.is_over())?;
    let breaches = transaction.run().breaches().to_vec();
    let findings = findings::open(&transaction);
    if breaches.is_empty() && findings.is_empty() {
        transaction.save()?;
        return Err(Rejection::NothingToAccept(transaction.position()).into());
    }
    // The headline lists them all, so one that was only just found needs no notice of its own.
    transaction.take_notices();
    if !breaches.is_empty() {
        transaction.apply(Move::AcceptBreaches(caller.actor))?;
    }
    if !findings.is_empty() {
        transaction.apply(Move::AcceptFindings(findings.clone()))?;
        findings::take_untold(&mut transaction)?;
    }
    let opened = advance::open_auto_gate(&mut transaction, true)?;
    transaction.finish_with_status(Headline::Accepted {
        breaches,
        findings,
        opened,
    })
}
