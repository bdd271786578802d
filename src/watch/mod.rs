//! Calls of unknown effect → breaches. A call runs between two looks, and what differs is held against the phase.

mod breach;

use std::collections::HashSet;

use anyhow::Result;

use crate::action::{Action, Invocation};
use crate::checkout::{Change, Hash, Mark, MoveKind, Snapshot};
use crate::policy::{self, Protected};
use crate::project::{self, Project};
use crate::run::{Breach, BreachKind, Run, Status, Watch, WatchKind};
use breach::raise;

/// The most closed watches that are kept in case their calls are still running, and the most background ones.
const MAX_LINGERING: usize = 8;

/// What the second look of some watches showed.
#[derive(Default)]
pub struct Seen {
    /// New breaches, already in the state.
    pub breaches: Vec<Breach>,
    /// Forbidden changes made while only a background call was open.
    pub in_background: Vec<Breach>,
    pub undone: Vec<Breach>,
}

/// Takes the first look. A second delivery of the same call finds its watch open.
pub fn open(
    project: &Project,
    run: &mut Run,
    call: &str,
    session: &str,
    what: &str,
    actions: &[Action],
) -> Result<Seen> {
    let in_foreground = |watch: &Watch| watch.kind == WatchKind::Foreground;
    if run
        .state
        .internal
        .watches
        .iter()
        .any(|watch| watch.call == call && in_foreground(watch))
    {
        return Ok(Seen::default());
    }
    // What background calls have done so far mustn't pass for this one's work, nor go untold.
    let seen = settle(project, run, |watch| watch.kind == WatchKind::Background)?;
    let mut watch = Watch {
        call: call.to_owned(),
        session: session.to_owned(),
        what: what.to_owned(),
        may_commit: actions
            .iter()
            .filter_map(Action::command)
            .any(|command| command.matches("git commit")),
        detaches: actions.contains(&Action::Detach),
        ..Watch::default()
    };
    look(project, run, &mut watch)?;
    run.state
        .internal
        .watches
        .retain(|watch| watch.call != call);
    run.state.internal.watches.push(watch);
    Ok(seen)
}

/// Takes the second look for a call that has returned. One that goes on running is watched in the background.
pub fn close(project: &Project, run: &mut Run, call: &str, goes_on: bool) -> Result<Seen> {
    let watches = &mut run.state.internal.watches;
    let Some(watch) = watches
        .iter_mut()
        .find(|watch| watch.call == call && watch.kind != WatchKind::Background)
    else {
        return Ok(Seen::default());
    };
    let goes_on = goes_on || watch.detaches;
    watch.kind = WatchKind::Foreground;
    let closing = watch.clone();
    let breaches = forbidden(project, run, &closing)?;
    run.state
        .internal
        .watches
        .retain(|watch| watch.call != call);
    // Background watches start afresh, or they would report this call's work again.
    let mut background: Vec<_> = run
        .state
        .internal
        .watches
        .extract_if(.., |watch| watch.kind == WatchKind::Background)
        .collect();
    background.extend(goes_on.then_some(Watch {
        kind: WatchKind::Background,
        ..closing
    }));
    background.drain(..background.len().saturating_sub(MAX_LINGERING));
    for mut watch in background {
        look(project, run, &mut watch)?;
        run.state.internal.watches.push(watch);
    }
    Ok(Seen {
        breaches: raise(run, breaches),
        ..Seen::default()
    })
}

/// Takes the second look for the chosen watches, whose calls may never return, and starts them afresh.
pub fn settle(project: &Project, run: &mut Run, chosen: impl Fn(&Watch) -> bool) -> Result<Seen> {
    let mut seen = Seen::default();
    let mut watches = run.state.internal.watches.clone();
    // Foreground ones first: a change is theirs before it is a background call's.
    watches.sort_by_key(|watch| watch.kind != WatchKind::Foreground);
    for watch in watches
        .iter_mut()
        .filter(|watch| watch.kind != WatchKind::Dormant && chosen(watch))
    {
        let found = forbidden(project, run, watch)?;
        if watch.kind == WatchKind::Foreground {
            seen.breaches.extend(raise(run, found));
            watch.kind = WatchKind::Dormant;
        } else {
            let told: HashSet<_> = run
                .state
                .breaches
                .iter()
                .chain(&seen.in_background)
                .map(|breach| breach.path.clone())
                .collect();
            seen.in_background.extend(
                found
                    .into_iter()
                    .filter(|breach| !told.contains(&breach.path)),
            );
        }
        look(project, run, watch)?;
    }
    let mut dormant = 0;
    watches.retain(|watch| {
        dormant += usize::from(watch.kind == WatchKind::Dormant);
        watch.kind != WatchKind::Dormant || dormant <= MAX_LINGERING
    });
    run.state.internal.watches = watches;
    Ok(seen)
}

/// Settles every watch and drops the breaches that have been undone, as must be done before a gate is judged.
pub fn catch_up(project: &Project, run: &mut Run) -> Result<Seen> {
    let seen = settle(project, run, |_| true)?;
    Ok(Seen {
        undone: breach::review(project, run),
        ..seen
    })
}

/// Holds against the phase what the agent's gate commands changed: the agent may have written the tests that they run.
pub fn after_check(
    project: &Project,
    run: &mut Run,
    guarded: &Snapshot,
    before: Mark,
) -> Result<Seen> {
    let watch = Watch {
        what: "the gate's commands".to_owned(),
        protected: run.tree.shelf.put(guarded)?,
        snapshot: run.phase().restricts_writes().then_some(before.snapshot),
        head: before.head,
        ..Watch::default()
    };
    let found = forbidden(project, run, &watch)?;
    Ok(Seen {
        breaches: raise(run, found),
        ..Seen::default()
    })
}

fn look(project: &Project, run: &Run, watch: &mut Watch) -> Result<()> {
    let restricted = run.phase().restricts_writes() || run.state.status == Status::Escalated;
    watch.protected = run.tree.shelf.put(&project.guarded())?;
    watch.snapshot = restricted.then(|| run.tree.keep()).transpose()?;
    watch.head = run.tree.head();
    Ok(())
}

fn forbidden(project: &Project, run: &mut Run, watch: &Watch) -> Result<Vec<Breach>> {
    let guarded = project.guarded();
    let mut protected = if guarded.id() == watch.protected {
        Vec::new()
    } else {
        run.tree.shelf.get(&watch.protected)?.changes_to(&guarded)
    };
    if let Some(git) = run.tree.git.as_ref().filter(|_| !protected.is_empty()) {
        let arrived = git.arrived_since(watch.head.as_deref());
        protected.retain(|change| !arrived.contains(&change.path));
    }
    let mut found: Vec<_> = protected
        .into_iter()
        .map(|change| breach_of(BreachKind::Protected, change, &watch.what))
        .collect();
    if let Some(snapshot) = &watch.snapshot {
        let changes = run.tree.own_changes(&Mark {
            snapshot: snapshot.clone(),
            head: watch.head.clone(),
        })?;
        found.extend(forbidden_changes(run, changes, &watch.what));
    }
    let moves = run
        .tree
        .git
        .as_ref()
        .map(|git| git.moves_since(watch.head.as_deref()))
        .unwrap_or_default();
    if !watch.may_commit
        && moves.iter().any(|step| step.kind == MoveKind::Commit)
        && !may_commit(run)?
    {
        found.push(Breach {
            kind: BreachKind::Commit,
            path: "HEAD".to_owned(),
            before: watch.head.clone(),
            during: watch.what.clone(),
        });
    }
    Ok(found)
}

/// Those of the changes to the code that the phase doesn't allow.
fn forbidden_changes(run: &Run, changes: Vec<Change>, during: &str) -> Vec<Breach> {
    let nothing_protected = Protected::default();
    let situation = project::situation(run, &nothing_protected, false);
    let changes = run
        .facts()
        .in_scope(changes, None)
        .into_iter()
        .filter(|change| !situation.may_change(&change.path));
    changes
        .map(|change| breach_of(BreachKind::File, change, during))
        .collect()
}

fn breach_of(kind: BreachKind, change: Change, during: &str) -> Breach {
    Breach {
        kind,
        path: change.path,
        before: change.before.map(Hash::hex),
        during: during.to_owned(),
    }
}

fn may_commit(run: &mut Run) -> Result<bool> {
    let commit = [Action::Command(Invocation {
        program: "git".to_owned(),
        args: vec!["commit".to_owned()],
    })];
    let (denied, gated) = (
        policy::matching(&run.phase().deny_commands, &commit),
        policy::matching(&run.phase().gated_commands, &commit),
    );
    Ok(denied.is_none() && (gated.is_none() || run.evaluate()?.passed))
}
