//! Checks a project's own entry in the program table, for `phasegate validate`.
//!
//! Besides looking at the keys, it reads each of the entry's examples as a hook would, and compares
//! the result with the list that the example stands in.

use std::path::Path;

use super::context::Context;
use super::program::Program;
use super::reader::read;
use crate::action::Action;

impl Program {
    /// What is wrong with the entry, and each of its examples that doesn't hold.
    pub fn faults(&self) -> Vec<String> {
        let mut faults = Vec::new();
        let program = self.name().split_whitespace().next();
        if program.is_none_or(|program| program.contains('/')) {
            let fault = "`name` must start with a program's bare name, without a folder";
            faults.push(fault.to_owned());
        }
        if !self.write_options.is_empty() && !self.effect.writes() {
            faults.push("`write_options` needs an `effect` that writes".to_owned());
        }
        let option_lists = [
            &self.value_options,
            &self.output_options,
            &self.read_options,
            &self.write_options,
        ];
        for option in option_lists.into_iter().flatten() {
            if !option.starts_with('-') || option.contains(' ') {
                faults.push(format!(
                    "`{option}` is not an option: write it as `-o` or `--output`"
                ));
            }
        }
        let example_lists = [
            ("reads", &self.examples.reads),
            ("writes", &self.examples.writes),
            ("unknown", &self.examples.unknown),
        ];
        for (listed_under, lines) in example_lists {
            for line in lines {
                let found = self.classify_example(line);
                if found != listed_under {
                    faults.push(format!(
                        "`{line}` is listed under `{listed_under}`, but counts as `{found}`"
                    ));
                }
            }
        }
        faults
    }

    /// The name of the list of examples in which `line` belongs.
    fn classify_example(&self, line: &str) -> &'static str {
        let context = Context {
            cwd: Path::new("/project"),
            home: None,
            programs: std::slice::from_ref(self),
            marker_variables: &[],
            git_alias: |_, _| None,
            is_cache_name: |_| false,
        };
        let Ok(actions) = read(line, &context) else {
            return "unknown";
        };
        let is_write =
            |action: &Action| matches!(action, Action::Write { .. } | Action::UnnamedWrite { .. });
        if actions.iter().any(is_write) {
            "writes"
        } else if actions.iter().any(Action::has_unknown_effect) {
            "unknown"
        } else {
            "reads"
        }
    }
}
