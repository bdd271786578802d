//! Decides which results of one phase's commands also speak for the next phase.
//!
//! Only the project's tests and its linter are taken to depend on nothing but the code. Any other
//! command may look at the world outside, so a game that names it again wants it run again. What is
//! carried over stays bound to its snapshot, and goes stale like any result.

use std::collections::BTreeMap;

use super::state::State;
use crate::game::{self, Command, Phase, Since};
use crate::gate::Evidence;

/// The evidence that `next` starts with, by criterion id.
pub fn passes(state: &State, current: &Phase, next: &Phase) -> BTreeMap<String, Evidence> {
    let is_reusable = |command: &Command| {
        let is_var = |name: &str| state.vars.get(name) == Some(&command.line);
        (is_var("test") || is_var("lint"))
            && !command.must_fail()
            && command.since != Some(Since::Phase)
    };
    let mut carried = BTreeMap::new();
    for wanted in next.all_criteria() {
        if !wanted.command().is_some_and(is_reusable) {
            continue;
        }
        let same = current.all_criteria().find(|old| old.check == wanted.check);
        let Some(old) = same else { continue };
        for (id, evidence) in &state.internal.visit.evidence {
            // Findings come along too, since the answers to them do.
            let is_worth_keeping = evidence.passed || !evidence.findings.is_empty();
            if game::whole_id(id) == old.id && is_worth_keeping {
                let package = &id[old.id.len()..];
                carried.insert(format!("{}{package}", wanted.id), evidence.clone());
            }
        }
    }
    carried
}
