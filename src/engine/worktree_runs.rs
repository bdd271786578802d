//! Gives a worktree its own run of a standing game.
//!
//! A game of one phase that leads nowhere, such as `verify`, has no progress to share. So each
//! worktree that the agent works in can play it apart, and earn its own passes.

use super::error::Result;
use super::moves::{self, default_game};
use super::project::Project;
use super::shares::Share;
use crate::action::{Action, COMMIT, Invocation, PUSH};
use crate::policy;
use crate::run::Run;

/// Starts the default game of another project that a call works in. A checkout of the same
/// repository is left to the game that a person has started for the session.
pub fn start_default_if_due(parent: Option<&Run>, home: &Project, share: &Share) -> Result<()> {
    let is_bound = parent.is_some_and(|run| run.default_run().is_none());
    let is_held = is_bound && home.is_sibling(&share.project);
    if is_held || !share.actions.iter().any(is_work) {
        return Ok(());
    }
    default_game::start_for_visit(&share.project)
}

/// Starts a run like `parent` in a worktree that has none, if these actions there call for one.
pub fn start_if_due(parent: &Run, worktree: &Project, actions: &[Action]) -> Result<()> {
    let is_at_work = actions.iter().any(is_work)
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

fn is_work(action: &Action) -> bool {
    let is_gated_or_ours = |command: &Invocation| {
        command.program == "phasegate" || command.matches(COMMIT) || command.matches(PUSH)
    };
    action.may_write() || action.command().is_some_and(is_gated_or_ours)
}
