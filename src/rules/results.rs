//! Applies rules to one call, and collects what they find.
//!
//! A rule that can't do its job, such as a script that times out, is recorded as a failure and the
//! other rules still run. Each rule is timed for `stats`.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Instant;

use anyhow::Result;

use super::edit::Edit;
use super::finding::Finding;
use super::rule::Rule;
use super::script::{self, ScriptContext};
use super::{escape, pattern};
use crate::action::Action;

/// What the rules found in one call.
#[derive(Default)]
pub struct RuleResults {
    pub findings: Vec<Finding>,
    /// Microseconds spent on each rule that applied.
    pub timings: BTreeMap<String, u64>,
    /// Rules that could not do their job, and why.
    pub failures: Vec<String>,
}

impl RuleResults {
    pub fn refuses(&self) -> bool {
        self.findings.iter().any(Finding::refuses)
    }

    /// Applies pattern and script rules to the edits of the files that they cover.
    pub fn edits<'a>(
        &mut self,
        rules: impl IntoIterator<Item = &'a Rule>,
        edits: &[Edit],
        context: &ScriptContext,
    ) {
        for rule in rules {
            for edit in edits.iter().filter(|edit| rule.applies_to(&edit.path)) {
                self.apply(rule, || match &rule.script {
                    Some(script) => script::run(rule, script, Some(edit), context),
                    None => pattern::find(rule, edit),
                });
            }
        }
    }

    /// Applies rules to what was added to a file. `old` is the name and the text that it had. To a
    /// rule that didn't cover that name, all of the file is new.
    pub fn changed_file<'a>(
        &mut self,
        rules: impl IntoIterator<Item = &'a Rule>,
        old: Option<(&str, &str)>,
        name: &str,
        text: &str,
        context: &ScriptContext,
    ) {
        let knew_it = |rule: &&Rule| old.is_some_and(|(old_name, _)| rule.applies_to(old_name));
        let (knowing, others): (Vec<_>, Vec<_>) = rules.into_iter().partition(knew_it);
        let old_text = old.map_or("", |(_, text)| text);
        for (rules, before) in [(knowing, old_text), (others, "")] {
            if !rules.is_empty() {
                let edits = Edit::of_file(name, before.to_owned(), text.to_owned());
                self.edits(rules, &edits, context);
            }
        }
    }

    /// Applies `commands` rules, and script rules without `files`, to a shell line.
    pub fn shell_line<'a>(
        &mut self,
        rules: impl IntoIterator<Item = &'a Rule>,
        line: &str,
        actions: &[Action],
        context: &ScriptContext,
    ) {
        for rule in rules {
            match &rule.script {
                Some(script) if rule.files.is_empty() => {
                    self.apply(rule, || script::run(rule, script, None, context));
                }
                None if !rule.commands.is_empty() => {
                    self.apply(rule, || Ok(find_command(rule, line, actions)));
                }
                _ => {}
            }
        }
    }

    /// Applies a rule about paths to the files that a call touches, each from the root or in full.
    pub fn paths(&mut self, rule: &Rule, names: &[String], home: Option<&Path>) {
        let finding = |name: &String| {
            let mut finding = Finding::new(rule, false);
            finding.file = Some(name.clone());
            finding
        };
        let guarded = names.iter().filter(|name| rule.guards(name, home));
        self.apply(rule, || Ok(guarded.map(finding).collect()));
    }

    /// Runs one rule, and records its outcome and its time.
    fn apply(&mut self, rule: &Rule, find: impl FnOnce() -> Result<Vec<Finding>>) {
        let start = Instant::now();
        match find() {
            Ok(findings) => self.findings.extend(findings),
            Err(error) => {
                let failure = format!("rule `{}` could not be applied: {error:#}", rule.id);
                self.failures.push(failure);
            }
        }
        let micros = u64::try_from(start.elapsed().as_micros()).unwrap_or(u64::MAX);
        *self.timings.entry(rule.id.clone()).or_default() += micros;
    }
}

fn find_command(rule: &Rule, line: &str, actions: &[Action]) -> Vec<Finding> {
    if !rule.matches_command(actions) {
        return Vec::new();
    }
    let is_escaped = line
        .lines()
        .any(|part| escape::find(part, &rule.id).is_some());
    vec![Finding::new(rule, is_escaped)]
}
