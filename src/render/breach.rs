//! Forbidden changes that were seen after they were made.

use super::{place, slash};
use crate::base::text;
use crate::run::{Breach, BreachKind, Run};
use crate::watch::Seen;

pub fn list(breaches: &[Breach]) -> String {
    let one = |breach: &Breach| match (breach.kind, &breach.before) {
        (BreachKind::Commit, Some(before)) => format!("a commit was made on top of {before:.12}"),
        (BreachKind::Commit, None) => "a commit was made".to_owned(),
        (_, None) => format!("{} was added", breach.path),
        (_, Some(_)) => format!("{} was changed", breach.path),
    };
    text::some_of(breaches.iter().map(one), 10)
}

pub fn remedy(run: &Run) -> String {
    let commit = run
        .state
        .breaches
        .iter()
        .find(|breach| breach.kind == BreachKind::Commit);
    let reset = commit
        .and_then(|breach| breach.before.as_ref())
        .map(|before| format!("; for the commit, `git reset --soft {before:.12}`"));
    format!(
        "if the agent made the change, undo it (those paths may be written for that{}). It may be the person's own: if so, leave it, and they can keep it with {}.",
        reset.unwrap_or_default(),
        slash(run, "accept")
    )
}

/// Adds what a look showed to the run's notices.
pub fn tell(run: &mut Run, seen: Seen) {
    let standing: Vec<_> = seen
        .breaches
        .into_iter()
        .filter(|breach| run.state.breaches.contains(breach))
        .collect();
    if let Some(first) = standing.first() {
        run.notices.push(format!(
            "Breach: while `{}` ran, {}, which is not allowed: {}. Nothing was reverted, and the gate stays shut.\nNext: {}",
            first.during,
            list(&standing),
            place(run),
            remedy(run)
        ));
    }
    if let Some(first) = seen.in_background.first() {
        run.notices.push(format!(
            "While `{}` ran in the background, {}, which this phase doesn't allow. It may be the person's own edit, so the gate is not shut for it. If that call did it, undo it.",
            first.during,
            list(&seen.in_background)
        ));
    }
    if !seen.undone.is_empty() {
        run.notices.push(format!(
            "The change to {} is undone.",
            text::some_of(seen.undone.iter().map(|breach| &breach.path), 10)
        ));
    }
}
