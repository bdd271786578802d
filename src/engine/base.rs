//! Keeps the base, which claims are tested against, at the last commit that a gate let through.
//!
//! Moving it asks git several questions, so that is left until a check needs it or the phase ends.

use super::error::Result;
use super::transaction::Transaction;
use crate::action::{Action, Invocation};
use crate::checkout;
use crate::policy;
use crate::run::{BreachKind, Observation};

pub fn follow_commits(transaction: &mut Transaction) -> Result<()> {
    let run = transaction.run();
    let commit = [Action::Command(Invocation::new("git", &["commit"]))];
    let gates_commits = policy::matching_pattern(&run.phase().gated_commands, &commit).is_some();
    let mut breaches = run.breaches().iter();
    if !gates_commits || breaches.any(|breach| breach.kind == BreachKind::Commit) {
        return Ok(());
    }
    let base = checkout::moved_to_head(transaction.tree(), run.base())?;
    transaction.observe(Observation::Base(base))
}
