//! Finds the mistakes in a rule.
//!
//! [`Rule::form_fault`] is cheap, and runs whenever the manifest is loaded. [`Rule::faults`]
//! compiles the pattern and tries the rule's examples, so it is left to `validate`.

use std::path::Path;

use regex::Regex;

use super::rule::Rule;
use crate::action::Action;
use crate::base::source::Fault;
use crate::base::{globs, platform};

impl Rule {
    /// What is wrong with the keys of the rule, which is at `index` among the manifest's rules.
    pub fn form_fault(&self, index: usize) -> Option<Fault> {
        let id = &self.id;
        if id.is_empty() || id.contains(char::is_whitespace) {
            let message = "a rule's id is one word, since escapes name it";
            return Some(fault(index, "id", message));
        }
        let kinds = [
            self.pattern.is_some(),
            !self.commands.is_empty(),
            self.script.is_some(),
        ];
        let kind_count = kinds.iter().filter(|is_given| **is_given).count();
        if kind_count > 1 || kind_count == 0 && self.files.is_empty() {
            let message = format!(
                "rule `{id}` needs exactly one of `pattern`, `commands` and `script`, or else only \
                 `files`"
            );
            return Some(fault(index, "id", message));
        }
        if self.reads && !self.is_about_paths() {
            let message = "only a rule with nothing but `files` takes this key";
            return Some(fault(index, "reads", message));
        }
        if self.script.is_none() && (self.on.is_some() || self.timeout.is_some()) {
            let key = if self.on.is_some() { "on" } else { "timeout" };
            let message = "only a rule with a `script` takes this key";
            return Some(fault(index, key, message));
        }
        if self.time_limit().is_none() {
            return Some(fault(index, "timeout", "this is not a duration such as 5s"));
        }
        let message = self.files.iter().find_map(|glob| globs::fault(glob))?;
        Some(fault(index, "files", message))
    }

    /// What is wrong with its pattern, its examples or its script. `read` gives the actions of a
    /// shell line.
    pub fn faults(
        &self,
        index: usize,
        root: &Path,
        read: impl Fn(&str) -> Vec<Action>,
    ) -> Vec<Fault> {
        if let Some(script) = &self.script {
            return Vec::from_iter(self.script_fault(index, root, script));
        }
        if self.is_about_paths() {
            return self.example_faults(index, |example| self.guards(example, None));
        }
        let Some(pattern) = &self.pattern else {
            return self.example_faults(index, |example| self.matches_command(&read(example)));
        };
        match Regex::new(pattern) {
            Ok(regex) => self.example_faults(index, |example| {
                example.lines().any(|line| regex.is_match(line))
            }),
            Err(error) => vec![Fault::regex(format!("rule/{index}/pattern"), &error)],
        }
    }

    fn script_fault(&self, index: usize, root: &Path, script: &str) -> Option<Fault> {
        let path = root.join(script);
        let subject = format!("the script {script} of rule `{}`", self.id);
        if !path.exists() {
            let help = "its path starts at the project's root, and takes no arguments";
            return Some(fault(index, "script", format!("{subject} does not exist")).help(help));
        }
        if !platform::is_executable(&path) {
            let help = format!("chmod +x {}", shlex::try_quote(script).unwrap_or_default());
            return Some(fault(index, "script", format!("{subject} is not executable")).help(help));
        }
        None
    }

    fn example_faults(&self, index: usize, is_found: impl Fn(&str) -> bool) -> Vec<Fault> {
        let id = &self.id;
        let mut faults = Vec::new();
        for (position, example) in self.matches.iter().enumerate() {
            if !is_found(example) {
                let message =
                    format!("rule `{id}` doesn't match \"{example}\", against its `matches`");
                faults.push(fault(index, &format!("matches/{position}"), message));
            }
        }
        for (position, example) in self.ignores.iter().enumerate() {
            if is_found(example) {
                let message = format!("rule `{id}` matches \"{example}\", against its `ignores`");
                faults.push(fault(index, &format!("ignores/{position}"), message));
            }
        }
        faults
    }
}

fn fault(index: usize, key: &str, message: impl Into<String>) -> Fault {
    Fault::new(format!("rule/{index}/{key}"), message)
}
