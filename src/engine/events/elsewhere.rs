//! Settles who judges the parts of a call that reach beyond the event's project.
//!
//! A project with a run judges its own share. A checkout of the same repository that has none gets
//! one if the session's game is a standing one, and is otherwise held to the session's phase.

use super::context::Context;
use crate::action::Action;
use crate::engine::call::{Call, Operation};
use crate::engine::error::Result;
use crate::engine::message::Message;
use crate::engine::shares::{self, Share};
use crate::engine::transaction::Transaction;
use crate::engine::worktree_runs;

#[derive(Default)]
pub struct Reach {
    /// What is left to the event's own project. `None` if that is the whole call.
    pub here: Option<Vec<Action>>,
    pub with_own_run: Vec<Share>,
    pub held: Vec<Share>,
}

pub fn reach(context: &Context, actions: &[Action]) -> Result<Reach> {
    let mut reach = Reach::default();
    let Some(shares) = shares::divide(context.project, context.event.cwd, actions) else {
        return Ok(reach);
    };
    reach.here = Some(shares.here);
    // A state that can't be read is reported when the run is opened.
    let preview = Transaction::preview(context.project).ok().flatten();
    let active = preview.filter(|preview| preview.status().is_active());
    for share in shares.elsewhere {
        let other = &share.project;
        let session_run = active.as_ref().map(Transaction::run);
        if !context.is_dry_run {
            worktree_runs::start_default_if_due(session_run, context.project, &share)?;
        }
        let binding = session_run
            .filter(|_| context.project.is_sibling(other))
            .filter(|run| !other.may_have_live_run() && !worktree_runs::was_released(run, other));
        if let Some(run) = binding.filter(|_| !context.is_dry_run) {
            worktree_runs::start_if_due(run, other, &share.actions)?;
        }
        if other.may_have_live_run() {
            reach.with_own_run.push(share);
        } else if binding.is_some() {
            reach.held.push(share);
        }
    }
    Ok(reach)
}

/// Why the call is refused, if it would remove the worktree in which a person's run is played.
pub fn objection_to_leaving(context: &Context, call: &Call) -> Result<Option<Message>> {
    let project = context.project;
    let ends_run = matches!(call.operation, Operation::RemoveWorktree)
        && project
            .root()
            .git()
            .is_some_and(|git| git.is_linked_worktree())
        && project.has_persons_run();
    if !ends_run {
        return Ok(None);
    }
    let preview = Transaction::preview(project)?;
    Ok(preview.map(|preview| Message::RemovesRun(preview.position())))
}

/// Tells a session that starts in a worktree with no run that the main checkout has one.
pub fn tell_of_main_checkout(context: &mut Context) {
    let Some(main) = context.project.main_checkout() else {
        return;
    };
    let preview = Transaction::preview(&main).ok().flatten();
    if let Some(preview) = preview.filter(|preview| preview.status().is_active())
        && !context.project.may_have_live_run()
    {
        let notice = Message::RunIsInMainCheckout {
            folder: main.path().to_owned(),
            position: preview.position(),
        };
        context.outcome.add_notices(vec![notice]);
    }
}
