//! Runs a gate's commands, and binds what they did to the code that they ran on.

use std::collections::{BTreeSet, HashSet};
use std::rc::Rc;

use anyhow::Result;

use crate::base::globs::Globs;
use crate::base::{disk, text};
use crate::checkout::{Change, Git, Snapshot, Tree};
use crate::game::{Check, Command, Criterion, Expect};
use crate::gate::command::Trial;
use crate::gate::{self, Evidence, Gate};
use crate::run::Run;
use crate::verb::Context;
use crate::{render, watch};

struct Tried {
    id: String,
    command: Command,
    before: Rc<Snapshot>,
    /// What changed while it ran.
    changes: Vec<Change>,
    trial: Trial,
}

/// Gives the run back, locked again, with what there is to say of the commands. `None` if it changed meanwhile.
pub fn run(context: &Context, mut run: Run, fresh: bool) -> Result<(Run, Option<Vec<String>>)> {
    let (project, gate) = (context.project, run.evaluate()?);
    let due = due(&run, &gate, fresh);
    if due.is_empty() {
        return Ok((run, Some(Vec::new())));
    }
    let (guarded, mark) = (project.guarded(), run.tree.head());
    let place = (run.state.run_id.clone(), run.state.internal.revision);
    run.visit().written_in_check = Some(BTreeSet::new());
    run.save()?;
    let notices = std::mem::take(&mut run.notices);
    let tree = run.into_tree();

    let mut tried = Vec::new();
    for criterion in &due {
        try_one(context, &tree, criterion, &mut tried)?;
    }

    let mut run = context.run()?;
    run.notices.extend(notices);
    let written = run.visit().written_in_check.take().unwrap_or_default();
    if place != (run.state.run_id.clone(), run.state.internal.revision) {
        return Ok((run, None));
    }
    let mut remarks = Vec::new();
    let restless = note_leftovers(&mut run, &tried, &written);
    for Tried {
        id,
        command,
        before,
        trial,
        ..
    } in &tried
    {
        let evidence = Evidence {
            passed: trial.passed,
            snapshot: run.tree.shelf.put(before)?,
            result: trial.result.clone(),
        };
        run.visit().evidence.insert(id.clone(), evidence);
        let name: String = id
            .chars()
            .map(|c| if c.is_alphanumeric() { c } else { '-' })
            .take(100)
            .collect();
        let kept = project
            .store
            .folder
            .join("output")
            .join(format!("{}.{name}.log", run.state.phase));
        disk::write(&kept, trial.finished.output.as_bytes())?;
        remarks.extend((!trial.passed).then(|| failure(command, trial, &project.shown(&kept))));
    }
    if !restless.is_empty() && tried.iter().all(|one| one.trial.passed) {
        remarks.push(format!(
            "While the commands ran, {} changed. Check again. If that is a by-product, a person can list it under `ignore` in phasegate.toml.",
            text::some_of(&restless, 5)
        ));
    }
    if let Some(first) = tried.first().filter(|_| !context.is_person()) {
        let before = crate::checkout::Mark {
            snapshot: run.tree.shelf.put(&first.before)?,
            head: mark,
        };
        let seen = watch::after_check(project, &mut run, &guarded, before)?;
        render::breach::tell(&mut run, seen);
    }
    Ok((run, Some(remarks)))
}

/// The criteria whose commands are worth running: none while something cheaper keeps the gate shut.
fn due(run: &Run, gate: &Gate, fresh: bool) -> Vec<Criterion> {
    let open = || {
        run.phase()
            .criteria
            .iter()
            .zip(&gate.criteria)
            .filter(|(_, outcome)| fresh || !outcome.is_met())
    };
    let is_shut_anyway = !run.state.breaches.is_empty()
        || open().any(|(criterion, _)| !criterion.runs_command() && !criterion.takes_approval());
    let due =
        open().filter(|(criterion, _)| criterion.runs_command() && (fresh || !is_shut_anyway));
    due.map(|(criterion, _)| criterion.clone()).collect()
}

/// Runs a criterion's command; of an `any_of`, each until one passes.
fn try_one(
    context: &Context,
    tree: &Tree,
    criterion: &Criterion,
    tried: &mut Vec<Tried>,
) -> Result<()> {
    for part in criterion.with_parts() {
        let Check::Command(command) = &part.check else {
            continue;
        };
        let _progress = context.progress(format!(
            "{}: {}",
            part.description,
            text::one_line(&command.line)
        ));
        let before = tree.look();
        let trial = gate::command::run(tree, command)?;
        tree.look_again();
        let (passed, changes) = (trial.passed, before.changes_to(&tree.look()));
        tried.push(Tried {
            id: part.id.clone(),
            command: command.clone(),
            before,
            changes,
            trial,
        });
        if passed {
            break;
        }
    }
    Ok(())
}

/// Takes for leftovers the files that the commands made, their reports, and untracked files that they rewrite each
/// time. Gives the other files that changed under them.
fn note_leftovers(run: &mut Run, tried: &[Tried], written: &BTreeSet<String>) -> BTreeSet<String> {
    let mut restless = BTreeSet::new();
    for one in tried {
        let mut changes = run.facts().in_scope(one.changes.clone(), None);
        run.tree.drop_by_products(&mut changes);
        changes.retain(|change| !written.contains(&change.path));
        if changes.is_empty() {
            continue;
        }
        let reports = if let Expect::Report { path, .. } = &one.command.expect {
            Some(Globs::new([path]))
        } else {
            None
        };
        let paths = one
            .before
            .files()
            .map(|(path, _)| path)
            .chain(written.iter().map(String::as_str));
        let old_folders: HashSet<_> = paths.flat_map(folders).collect();
        for Change { path, before, .. } in &changes {
            if before.is_none() {
                let top = folders(path).find(|folder| !old_folders.contains(folder));
                run.state
                    .internal
                    .leftovers
                    .insert(top.unwrap_or(path).to_owned());
            } else if reports
                .as_ref()
                .is_some_and(|reports| reports.matches(path))
            {
                run.state.internal.leftovers.insert(path.clone());
            } else {
                restless.insert(path.clone());
            }
        }
    }
    let again: Vec<_> = restless
        .intersection(&run.state.internal.visit.restless)
        .cloned()
        .collect();
    if !again.is_empty() {
        let tracked = run.tree.git.as_ref().map(Git::tracked).unwrap_or_default();
        for path in again.into_iter().filter(|path| !tracked.contains(path)) {
            restless.remove(&path);
            run.state.internal.leftovers.insert(path);
        }
    }
    run.visit().restless.clone_from(&restless);
    restless
}

/// The folders on the way to a file, from the top.
fn folders(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(end, _)| &path[..end])
}

fn failure(command: &Command, trial: &Trial, kept: &str) -> String {
    let tail = trial.finished.tail();
    match tail.trim() {
        "" => format!("{} {}, and printed nothing.", command.shown(), trial.result),
        _ => format!(
            "{} {}. The end of its output (the rest is in {kept}):\n{}",
            command.shown(),
            trial.result,
            text::indent(&tail, 2)
        ),
    }
}
