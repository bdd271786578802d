//! Content rules → findings.

mod edit;
mod finding;
mod pattern;
mod prefilter;
mod rule;
mod script;

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Instant;

use anyhow::Result;

use crate::action::Action;
pub use edit::{Edit, cell_source};
pub use finding::{Finding, apply_fixes};
pub use rule::{Rule, RuleTiming, Severity};

/// What the rules made of one call.
#[derive(Default)]
pub struct RuleResults {
    pub findings: Vec<Finding>,
    /// Microseconds spent on each rule that applied.
    pub timings: BTreeMap<String, u64>,
    /// Rules that could not do their job, and why.
    pub failures: Vec<String>,
}

/// Where scripts run, and the event that they are given.
pub struct ScriptContext<'a> {
    pub root: &'a Path,
    pub event: &'a [u8],
}

impl RuleResults {
    pub fn refuses(&self) -> bool {
        self.findings.iter().any(Finding::refuses)
    }

    pub fn edits<'a>(
        &mut self,
        rules: impl IntoIterator<Item = &'a Rule>,
        edits: &[Edit],
        occasion: &ScriptContext,
    ) {
        for rule in rules.into_iter().filter(|rule| rule.commands.is_empty()) {
            for edit in edits.iter().filter(|edit| rule.applies_to(&edit.path)) {
                self.timed(rule, || match &rule.script {
                    Some(script) => script::run(rule, script, Some(edit), occasion),
                    None => pattern::find(rule, edit),
                });
            }
        }
    }

    /// `commands` rules, and script rules that are bound to no files.
    pub fn shell_line<'a>(
        &mut self,
        rules: impl IntoIterator<Item = &'a Rule>,
        line: &str,
        actions: &[Action],
        occasion: &ScriptContext,
    ) {
        for rule in rules {
            match &rule.script {
                Some(script) if rule.files.is_empty() => {
                    self.timed(rule, || script::run(rule, script, None, occasion))
                }
                None if !rule.commands.is_empty() => self.timed(rule, || {
                    let escaped = line
                        .lines()
                        .any(|line| pattern::escape_at(line, &rule.id).is_some());
                    Ok(rule
                        .matches_command(actions)
                        .then(|| Finding::new(rule, escaped))
                        .into_iter()
                        .collect())
                }),
                _ => {}
            }
        }
    }

    fn timed(&mut self, rule: &Rule, work: impl FnOnce() -> Result<Vec<Finding>>) {
        let start = Instant::now();
        match work() {
            Ok(findings) => self.findings.extend(findings),
            Err(error) => self.failures.push(format!(
                "rule `{}` could not be applied: {error:#}",
                rule.id
            )),
        }
        *self.timings.entry(rule.id.clone()).or_default() +=
            u64::try_from(start.elapsed().as_micros()).unwrap_or(u64::MAX);
    }
}
