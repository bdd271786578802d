//! Criteria and plain facts → results. Only [`command::run`] starts anything.

pub mod command;
mod file;
mod junit;
mod outcome;
mod sections;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use crate::base::globs::{self, Globs};
use crate::base::text;
use crate::checkout::{Change, Mark, Tree};
use crate::game::{Check, Command, Criterion, Since};
pub use outcome::{CriterionState, Evidence, Gate, Outcome};

/// What a gate is judged on, besides the files.
pub struct Facts<'a> {
    pub tree: &'a Tree,
    pub run_began: &'a Mark,
    pub phase_began: &'a Mark,
    /// By criterion id.
    pub evidence: &'a BTreeMap<String, Evidence>,
    /// The snapshot that each approval was given on, by criterion id.
    pub approvals: &'a BTreeMap<String, String>,
    /// Files and folders that gate commands made.
    pub leftovers: &'a BTreeSet<String>,
}

impl Facts<'_> {
    pub fn evaluate(&self, criterion: &Criterion) -> Result<Outcome> {
        let (state, detail) = match &criterion.check {
            Check::File { path, test } => match file::test(&self.tree.root, path, test) {
                Ok(detail) => (CriterionState::Met, detail),
                Err(detail) => (CriterionState::Unmet, detail),
            },
            Check::Command(command) => self.command(&criterion.id, command)?,
            Check::Changes {
                paths,
                since,
                wanted,
            } => self.changes(paths.as_ref(), *since, *wanted)?,
            Check::Approval { .. } => self.approval(criterion)?,
            Check::AnyOf(parts) => {
                let outcomes = parts
                    .iter()
                    .map(|part| self.evaluate(part))
                    .collect::<Result<Vec<_>>>()?;
                match outcomes.iter().find(|outcome| outcome.is_met()) {
                    Some(met) => (CriterionState::Met, met.detail.clone()),
                    None => {
                        let nearest = outcomes
                            .iter()
                            .map(|outcome| outcome.state)
                            .max()
                            .unwrap_or(CriterionState::Unmet);
                        (
                            nearest,
                            text::join(outcomes.iter().map(|outcome| &outcome.detail), "; or: "),
                        )
                    }
                }
            }
        };
        Ok(Outcome {
            id: criterion.id.clone(),
            description: criterion.description.clone(),
            state,
            detail,
        })
    }

    fn command(&self, id: &str, command: &Command) -> Result<(CriterionState, String)> {
        let Some(evidence) = self.evidence.get(id) else {
            return Ok((
                CriterionState::NotRun,
                format!("{} has not been run by a check", command.shown()),
            ));
        };
        let changed = self.in_scope(
            self.tree.changes(&evidence.snapshot)?,
            command.inputs.as_ref(),
        );
        let result = format!("{} {}", command.shown(), evidence.result);
        Ok(match (evidence.passed, changed.is_empty()) {
            (true, true) => (CriterionState::Met, result),
            (true, false) => (
                CriterionState::Stale,
                format!("{result}, but since it started: {}", describe(&changed)),
            ),
            (false, true) => (CriterionState::Unmet, result),
            (false, false) => (
                CriterionState::Unmet,
                format!("{result} at the last check; the code has changed since"),
            ),
        })
    }

    fn changes(
        &self,
        paths: Option<&Globs>,
        since: Since,
        wanted: bool,
    ) -> Result<(CriterionState, String)> {
        let mark = if since == Since::Run {
            self.run_began
        } else {
            self.phase_began
        };
        let changed = self.in_scope(self.tree.own_changes(mark)?, paths);
        let detail = match (changed.is_empty(), paths) {
            (true, None) => format!("no code has changed since the {} began", since.noun()),
            (true, Some(paths)) => format!(
                "nothing in {paths} has changed since the {} began",
                since.noun()
            ),
            (false, _) => describe(&changed),
        };
        Ok((
            if changed.is_empty() == wanted {
                CriterionState::Unmet
            } else {
                CriterionState::Met
            },
            detail,
        ))
    }

    fn approval(&self, criterion: &Criterion) -> Result<(CriterionState, String)> {
        let Some(snapshot) = self.approvals.get(&criterion.id) else {
            return Ok((
                CriterionState::Unmet,
                format!(
                    "needs {}",
                    crate::render::criterion::requirement(&criterion.check)
                ),
            ));
        };
        let mut changed = self.tree.changes(snapshot)?;
        changed.retain(|change| !self.is_leftover(&change.path));
        Ok(match changed.is_empty() {
            true => (CriterionState::Met, "approved by a person".to_owned()),
            false => (
                CriterionState::Stale,
                format!("the approval lapsed: {}", describe(&changed)),
            ),
        })
    }

    fn is_leftover(&self, path: &str) -> bool {
        self.leftovers.contains(path)
            || path
                .match_indices('/')
                .any(|(end, _)| self.leftovers.contains(&path[..end]))
    }

    /// The changes to `scope`, by default all the code. Notes count only where a glob starts with their folder.
    pub fn in_scope(&self, mut changes: Vec<Change>, scope: Option<&Globs>) -> Vec<Change> {
        let named = scope.iter().flat_map(|scope| scope.included());
        let notes = Globs::new(named.filter(|glob| self.tree.is_note(globs::base(glob))));
        changes.retain(|Change { path, .. }| {
            scope.is_none_or(|scope| scope.matches(path))
                && (!self.tree.is_note(path) || notes.matches(path))
                && !self.is_leftover(path)
        });
        changes
    }
}

/// Whether judging it takes a walk of the checkout.
pub fn needs_tree(criterion: &Criterion) -> bool {
    !criterion.with_parts().iter().all(|part| match &part.check {
        Check::File { path, .. } => !path.contains("**"),
        check => matches!(check, Check::AnyOf(_)),
    })
}

pub fn describe(changes: &[Change]) -> String {
    let one = |change: &Change| match change {
        Change {
            before: None, path, ..
        } => format!("{path} added"),
        Change {
            after: None, path, ..
        } => format!("{path} removed"),
        Change { path, .. } => format!("{path} changed"),
    };
    text::some_of(changes.iter().map(one), 5)
}
