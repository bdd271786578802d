//! Which of the agent's failed checks use up its allowance.

use anyhow::Result;

use crate::base::text;
use crate::gate::{self, CriterionState, Gate};
use crate::run::Run;

/// Counts a check that failed on changed code. Waiting for a person or for a rerun is no failure.
pub fn count(run: &mut Run, gate: &Gate) -> Result<bool> {
    let judged = run.phase().criteria.iter().zip(&gate.criteria);
    let failed = judged.filter(|(criterion, outcome)| {
        outcome.state == CriterionState::Unmet && !criterion.takes_approval()
    });
    let failures = text::join(failed.map(|(_, outcome)| &outcome.detail), "; ");
    if failures.is_empty() {
        return Ok(false);
    }
    let visit = &run.state.internal.visit;
    let since = visit.last_attempt.as_ref().unwrap_or(&visit.began.snapshot);
    let changes = run.facts().in_scope(run.tree.changes(since)?, None);
    if changes.is_empty() {
        return Ok(false);
    }
    run.visit().last_attempt = Some(run.tree.keep()?);
    if run.phase().attempts.is_some() {
        run.visit().attempts.push(format!(
            "{}: {}",
            gate::describe(&changes),
            text::clip(&failures, 300)
        ));
    }
    Ok(true)
}

pub fn escalate_at_limit(run: &mut Run) -> Result<()> {
    let used = run.state.internal.visit.attempts.len();
    match run.phase().attempts {
        Some(most) if used >= most as usize => {
            run.escalate(format!("{} failed", text::count(used, "attempt")))
        }
        _ => Ok(()),
    }
}
