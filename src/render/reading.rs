//! How a call was read.

use crate::action::{Action, WriteScope};
use crate::base::text;
use crate::project::Project;

pub fn full(project: &Project, action: &Action) -> String {
    match action {
        Action::Command(command) => format!(
            "runs {} {}",
            command.program,
            text::clip(&command.args.join(" "), 200)
        )
        .trim_end()
        .to_owned(),
        Action::UnnamedWrite { what, .. } => format!("writes, target unknown: {what}"),
        Action::Unknown { what } => format!("unknown effect: {what}"),
        Action::Prompt(prompt) => format!("prompts an agent: {}", text::clip(prompt, 200)),
        other => brief(project, other),
    }
}

/// With no arguments, which may hold secrets.
pub fn brief(project: &Project, action: &Action) -> String {
    match action {
        Action::Tool(name) => format!("the tool {name}"),
        Action::Command(command) => format!("runs {}", command.program),
        Action::Write { path, reach } => {
            let shown = Some(project.shown(path))
                .filter(|shown| !shown.is_empty())
                .unwrap_or(".".to_owned());
            match reach {
                WriteScope::File => format!("writes {shown}"),
                WriteScope::Folder => format!("makes the folder {shown}"),
                WriteScope::Tree => format!("writes {shown} and what is below it"),
                WriteScope::Removal => format!("removes {shown}"),
            }
        }
        Action::UnnamedWrite { .. } => "writes, target unknown".to_owned(),
        Action::Unknown { .. } => "unknown effect".to_owned(),
        Action::Patch { .. } => "applies a patch".to_owned(),
        Action::InteractiveShell { .. } => "starts an interactive shell".to_owned(),
        Action::Detach => "leaves something running".to_owned(),
        Action::Worktree => "creates or enters a worktree".to_owned(),
        Action::Prompt(_) => "prompts an agent".to_owned(),
    }
}

/// Enough of a command to know it by, and too little to give a secret away.
pub fn program_of(command: &str) -> String {
    let words = command
        .split_whitespace()
        .take(2)
        .take_while(|word| !word.starts_with('-') && !word.contains('='));
    text::clip(&text::join(words, " "), 80).into_owned()
}
