//! Sorts out the files that changed while a gate's commands ran.
//!
//! A test run that writes into the checkout would make its own pass stale. So the files that it
//! makes, its reports, and the untracked files that it rewrites each time are remembered as
//! leftovers, and no longer count as code. What the agent wrote meanwhile is never one of them.

use std::collections::{BTreeSet, HashSet};

use super::command_run::CommandRun;
use crate::base::globs::Globs;
use crate::engine::transaction::Transaction;
use crate::game::Expect;
use crate::gate;

#[derive(Default)]
pub struct SideEffects {
    /// Files, and folders that hold nothing else.
    pub leftovers: BTreeSet<String>,
    /// The other files that changed.
    pub changed: BTreeSet<String>,
}

pub fn sort_out(transaction: &Transaction, runs: &[CommandRun]) -> SideEffects {
    let mut effects = SideEffects::default();
    for run in runs {
        sort_out_one(transaction, run, &mut effects);
    }
    let classifier = transaction.tree().classifier();
    for path in transaction.run().changed_in_last_check() {
        if effects.changed.contains(path) && !classifier.is_tracked(path) {
            effects.changed.remove(path);
            effects.leftovers.insert(path.clone());
        }
    }
    effects
}

fn sort_out_one(transaction: &Transaction, run: &CommandRun, effects: &mut SideEffects) {
    let tree = transaction.tree();
    let written_by_agent = transaction
        .run()
        .written_in_check()
        .cloned()
        .unwrap_or_default();
    let changes = tree.only_code_and_notes(run.changes.clone());
    let mut changes = gate::in_scope(changes, None, tree.classifier().notes());
    changes
        .retain(|change| !written_by_agent.contains(&change.path) && !effects.covers(&change.path));
    if changes.is_empty() {
        return;
    }

    let reports = match &run.command.expect {
        Expect::Report { path, .. } => Globs::new([path]),
        _ => Globs::default(),
    };
    let old_files = run.before.files().map(|(path, _)| path);
    let other_files = old_files.chain(written_by_agent.iter().map(String::as_str));
    let other_folders: HashSet<_> = other_files.flat_map(folders_above).collect();
    for change in changes {
        if change.before.is_none() {
            let new_folder =
                folders_above(&change.path).find(|folder| !other_folders.contains(folder));
            effects
                .leftovers
                .insert(new_folder.unwrap_or(&change.path).to_owned());
        } else if reports.matches(&change.path) {
            effects.leftovers.insert(change.path);
        } else {
            effects.changed.insert(change.path);
        }
    }
}

impl SideEffects {
    fn covers(&self, path: &str) -> bool {
        self.leftovers.contains(path)
            || folders_above(path).any(|folder| self.leftovers.contains(folder))
    }
}

/// The folders on the way to a file, from the top.
fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(end, _)| &path[..end])
}
