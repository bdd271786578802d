//! What each of Claude Code's tools does.

use std::path::PathBuf;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use crate::hook::{Content, Effect, FileEdit, Replacement};

pub const SHELL: &str = "Bash";

/// Tools that change no file themselves. The calls that a subagent or a workflow makes are hooked one by one.
const HARMLESS: &[&str] = &[
    "AskUserQuestion",
    "BashOutput",
    "CronDelete",
    "CronList",
    "EnterPlanMode",
    "ExitPlanMode",
    "ExitWorktree",
    "Glob",
    "Grep",
    "KillShell",
    "LS",
    "LSP",
    "ListAgents",
    "ListMcpResourcesTool",
    "NotebookRead",
    "PushNotification",
    "Read",
    "ReadMcpResourceTool",
    "ReportFindings",
    "SendMessage",
    "StructuredOutput",
    "TaskCreate",
    "TaskGet",
    "TaskList",
    "TaskOutput",
    "TaskStop",
    "TaskUpdate",
    "TodoRead",
    "TodoWrite",
    "ToolSearch",
    "WebFetch",
    "WebSearch",
    "Workflow",
];

#[derive(Default, Deserialize)]
#[serde(default)]
struct Input {
    #[serde(alias = "notebook_path")]
    file_path: Option<PathBuf>,
    content: Option<String>,
    old_string: Option<String>,
    new_string: Option<String>,
    replace_all: Option<bool>,
    edits: Vec<Input>,
    cell_id: Option<String>,
    new_source: Option<String>,
    edit_mode: Option<String>,
    command: Option<String>,
    run_in_background: Option<bool>,
    isolation: Option<String>,
    prompt: Option<String>,
    skill: Option<String>,
    args: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Response {
    original_file: Option<String>,
    #[serde(rename = "old_source")]
    old_source: Option<String>,
    background_task_id: Option<IgnoredAny>,
}

/// The call's effect, and whether it goes on in the background. An error reads on from "its input".
pub fn read(
    tool: &str,
    input: Option<&RawValue>,
    response: Option<&RawValue>,
) -> Result<(Effect, bool), String> {
    let input = || {
        serde_json::from_str::<Input>(input.map_or("{}", RawValue::get))
            .map_err(|error| format!("can't be read: {error}"))
    };
    let response = || {
        response
            .and_then(|response| serde_json::from_str::<Response>(response.get()).ok())
            .unwrap_or_default()
    };
    let effect = match tool {
        _ if HARMLESS.contains(&tool) => Effect::None,
        "Write" | "Edit" | "MultiEdit" | "NotebookEdit" => {
            let (mut input, response) = (input()?, response());
            let path = input
                .file_path
                .take()
                .filter(|path| !path.as_os_str().is_empty())
                .ok_or("names no file")?;
            Effect::File(FileEdit {
                path,
                content: content(input),
                original: response.old_source.or(response.original_file),
            })
        }
        SHELL | "Monitor" => {
            let input = input()?;
            let goes_on = tool != SHELL
                || input.run_in_background == Some(true)
                || response().background_task_id.is_some();
            let line = input
                .command
                .or((tool != SHELL).then(String::new))
                .ok_or("has no command")?;
            return Ok((Effect::Shell(line), goes_on));
        }
        "EnterWorktree" => Effect::Worktree,
        "Agent" | "Task" if input()?.isolation.as_deref() == Some("worktree") => Effect::Worktree,
        "Agent" | "Task" => Effect::None,
        "CronCreate" | "ScheduleWakeup" => Effect::Prompt(input()?.prompt.unwrap_or_default()),
        "SlashCommand" => Effect::Prompt(input()?.command.unwrap_or_default()),
        "Skill" => {
            let Input { skill, args, .. } = input()?;
            Effect::Prompt(format!(
                "/{} {}",
                skill.unwrap_or_default().trim().trim_start_matches('/'),
                args.unwrap_or_default()
            ))
        }
        _ => Effect::Unknown,
    };
    Ok((effect, false))
}

fn content(input: Input) -> Content {
    let replacement = |input: Input| {
        Some(Replacement {
            new: input.new_string?,
            old: input.old_string.unwrap_or_default(),
            everywhere: input.replace_all == Some(true),
        })
    };
    match input {
        Input {
            content: Some(whole),
            ..
        } => Content::Whole(whole),
        Input {
            new_source: Some(source),
            cell_id,
            edit_mode,
            ..
        } => match edit_mode.as_deref() {
            Some("insert") => Content::Cell { id: None, source },
            Some("delete") => Content::Cell {
                id: cell_id,
                source: String::new(),
            },
            _ => Content::Cell {
                id: cell_id,
                source,
            },
        },
        Input {
            new_string: Some(_),
            ..
        } => Content::Replacements(replacement(input).into_iter().collect()),
        Input { edits, .. } if !edits.is_empty() => {
            Content::Replacements(edits.into_iter().filter_map(replacement).collect())
        }
        _ => Content::Unstated,
    }
}
