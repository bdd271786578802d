//! The case files, judged as in a phase that may write only its notes and may not commit or push.

use std::path::Path;

use serde::Deserialize;

use super::Project;
use crate::action::{Action, WriteScope};

const FILES: [&str; 2] = [
    include_str!("../../../tests/cases/shell.jsonl"),
    include_str!("../../../tests/cases/shell-more.jsonl"),
];

#[derive(Deserialize)]
pub struct Case {
    pub command: String,
    pub expect: String,
}

pub fn all() -> Vec<Case> {
    FILES
        .iter()
        .flat_map(|file| file.lines())
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

impl Project {
    pub fn refuses(&self, actions: &[Action]) -> bool {
        let is_code = |path: &Path| {
            path.starts_with(&self.root) && !path.starts_with(self.root.join(".ulysses-protocol"))
        };
        let holds_code = |path: &Path| is_code(path) || self.root.starts_with(path);
        actions.iter().any(|action| match action {
            Action::Command(command) => {
                command.matches("git commit") || command.matches("git push")
            }
            Action::Write {
                path,
                reach: WriteScope::File | WriteScope::Folder,
            } => is_code(path),
            Action::Write { path, .. } => holds_code(path),
            Action::UnnamedWrite { within, .. } => within.as_deref().is_none_or(holds_code),
            other => *other == Action::Worktree,
        })
    }
}

#[test]
fn every_case_gets_its_verdict() {
    let project = Project::new();
    let is_wrong = |case: &Case| {
        let actions = project.read(&case.command).unwrap();
        match (case.expect.as_str(), project.refuses(&actions)) {
            ("pass", false) | ("refuse" | "catch", true) => false,
            ("catch", false) => !actions.iter().any(Action::has_unknown_effect),
            _ => true,
        }
    };
    let describe = |case: Case| {
        format!(
            "{}: {}\n  {}",
            case.expect,
            case.command,
            project.effects(&case.command)
        )
    };
    let wrong: Vec<String> = all().into_iter().filter(is_wrong).map(describe).collect();
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

/// A line that doesn't parse is of unknown effect, and so would pass for the wrong reason.
#[test]
fn every_passing_case_parses() {
    let project = Project::new();
    for case in all().iter().filter(|case| case.expect == "pass") {
        let actions = project.read(&case.command).unwrap();
        for action in actions {
            if let Action::Unknown { what } = action {
                assert!(!what.contains("doesn't parse"), "{}", case.command);
            }
        }
    }
}
