//! Gives a worktree its own run of a standing game.
//!
//! A game of one phase that leads nowhere, such as `verify`, has no progress to share. So each
//! worktree that the agent works in can play it apart, and earn its own passes.

use super::error::Result;
use super::moves;
use super::project::Project;
use crate::action::Action;
use crate::policy;
use crate::run::Run;

/// Starts a run like `parent` in a worktree that has none, if these actions there call for one.
pub fn start_if_due(parent: &Run, worktree: &Project, actions: &[Action]) -> Result<()> {
    let is_ours = |action: &Action| action.command().is_some_and(|it| it.program == "phasegate");
    let is_at_work = actions.iter().any(|it| it.may_write() || is_ours(it))
        || policy::matching_pattern(&parent.phase().gated_commands, actions).is_some();
    let is_linked = worktree
        .root()
        .git()
        .is_some_and(|git| git.is_linked_worktree());
    if is_at_work && is_linked && parent.is_standing() {
        moves::start_like(parent, worktree)?;
    }
    Ok(())
}

/// Whether a person has ended this checkout's run while `parent` was playing, and so set it free.
pub fn was_released(parent: &Run, checkout: &Project) -> bool {
    let state = checkout.store().peek().ok().flatten();
    let ended_at = state.and_then(|state| state.ended_at());
    ended_at.is_some_and(|at| at > parent.started_at())
}
