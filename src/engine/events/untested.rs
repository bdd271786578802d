//! Holds a gated commit or push against the code that was tested.
//!
//! A pass speaks for the files on disk. A commit takes git's index, and a push takes commits, so
//! either may hold other code. These questions start git, and are only asked of a commit or a push
//! that is about to be let through.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::action::{Action, Invocation, Role};
use crate::base::paths;
use crate::checkout::{self, PathClass};
use crate::engine::error::Result;
use crate::engine::transaction::Transaction;
use crate::policy::{self, Objection};

pub fn objection(transaction: &Transaction, actions: &[Action]) -> Result<Option<Objection>> {
    let Some(git) = transaction.tree().git() else {
        return Ok(None);
    };
    let patterns = &transaction.run().phase().gated_commands;
    let is_gated_here = |command: &&Invocation| {
        command.folder.as_deref().is_none_or(|top| top == git.top())
            && patterns.iter().any(|pattern| command.matches(pattern))
    };
    let commands = actions.iter().filter_map(Action::command);
    for command in commands.filter(is_gated_here) {
        match &command.role {
            Role::Commits(selection) => {
                let paths = unchecked_additions(transaction, actions)?;
                if !paths.is_empty() {
                    return Ok(Some(Objection::AddsUnchecked { paths }));
                }
                if selection.unstaged {
                    continue;
                }
                let files = policy::committed_as_staged(git.partly_staged_files(), actions);
                let paths = names_of_code(transaction, files);
                if !paths.is_empty() {
                    return Ok(Some(Objection::StagedDiffers { paths }));
                }
            }
            Role::Pushes(revisions) if !command.has_option("--delete") => {
                let is_other = |it: &&String| *it != "HEAD" && git.would_publish_other_code(it);
                if let Some(revision) = revisions.iter().find(is_other).cloned() {
                    return Ok(Some(Objection::PushOfOtherCode { revision }));
                }
                let mut files = policy::left_out_of_push(git.uncommitted_files(), actions);
                files.retain(|path| has_changed_in_run(transaction, path));
                let paths = names_of_code(transaction, files);
                if !paths.is_empty() {
                    return Ok(Some(Objection::PushOmits { paths }));
                }
            }
            _ => {}
        }
    }
    Ok(None)
}

fn names_of_code(transaction: &Transaction, mut files: Vec<PathBuf>) -> Vec<String> {
    let classifier = transaction.tree().classifier();
    files.retain(|path| classifier.classify(path) == PathClass::Code);
    let names = files.iter().map(|path| classifier.root().display(path));
    names.collect()
}

/// What was uncommitted before the run is the person's own, and is left to them. So are their edits
/// under the default game.
fn has_changed_in_run(transaction: &Transaction, path: &Path) -> bool {
    let name = transaction.project().display(path);
    let run = transaction.run();
    match run.default_run() {
        Some(default_run) => default_run.agents_files.contains(&name),
        None => transaction
            .project()
            .changed_at(&name)
            .is_some_and(|at| at > run.started_at()),
    }
}

/// The source files that the call adds to git, and that passed for build output or were ignored.
/// Adding one makes it code, and so would make the pass stale.
fn unchecked_additions(transaction: &Transaction, actions: &[Action]) -> Result<Vec<String>> {
    let tree = transaction.tree();
    let classifier = tree.classifier();
    let mut added = BTreeSet::new();
    for command in actions.iter().filter_map(Action::command) {
        let Role::Stages(selection) = &command.role else {
            continue;
        };
        if !selection.untracked {
            continue;
        }
        for evidence in transaction.run().evaluator(tree).evidence.values() {
            let tested = tree.store().load(&evidence.snapshot)?;
            for change in tested.changes_to(&tree.snapshot()) {
                let path = transaction.project().file(&change.path);
                let is_taken = change.after.is_some() && selection.reaches(&path);
                if is_taken && classifier.classify(&path) == PathClass::BuildOutput {
                    added.insert(change.path);
                }
            }
        }
        // Only `--force` adds an ignored file, of which no snapshot knows.
        if command.has_option("-f") || command.has_option("--force") {
            let files = selection.paths.iter().filter(|path| path.is_file());
            let names = files.filter_map(|path| paths::relative(tree.root(), path));
            added.extend(names.filter(|name| !classifier.is_in_snapshots(name)));
        }
    }
    added.retain(|name| checkout::looks_hand_written(name));
    Ok(added.into_iter().collect())
}
