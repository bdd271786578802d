//! Claude Code's payloads, replies, settings and stubs. Only this module knows its field and tool names.

mod doctor;
mod explain;
mod hook;
mod install;
mod payload;
mod reply;
mod scenario;
mod statusline;
mod stubs;
mod table;
mod tools;
mod wiring;

use std::path::{Path, PathBuf};

use crate::base::{disk, platform};
use crate::project::{Host, Wiring};
pub use hook::hook;
#[cfg(test)]
pub use scenario::Scenarios;
pub use statusline::statusline;
pub use table::VERBS;

pub struct ClaudeCode;

const SETTINGS: &str = ".claude/settings.json";
/// The one that also loads when Claude Code starts in a subfolder.
const LOCAL_SETTINGS: &str = ".claude/settings.local.json";

fn user_folder() -> Option<PathBuf> {
    let chosen = std::env::var_os("CLAUDE_CONFIG_DIR").filter(|folder| !folder.is_empty());
    chosen
        .map(PathBuf::from)
        .or_else(|| Some(std::env::home_dir()?.join(".claude")))
}

impl Host for ClaudeCode {
    fn settings_files(&self, root: &Path) -> Vec<PathBuf> {
        let of_user = user_folder().map(|folder| folder.join("settings.json"));
        [root.join(SETTINGS), root.join(LOCAL_SETTINGS)]
            .into_iter()
            .chain(of_user)
            .collect()
    }

    fn wiring(&self, settings: &str) -> Wiring {
        wiring::read(settings)
    }

    fn stub_folders(&self, root: &Path) -> Vec<PathBuf> {
        [root.join(".claude")]
            .into_iter()
            .chain(user_folder())
            .map(|folder| folder.join("commands"))
            .collect()
    }

    fn is_stub(&self, path: &Path) -> bool {
        disk::read_text(path).is_ok_and(|text| stubs::is_ours(&text))
    }

    fn is_foreign_command(&self, root: &Path, name: &str) -> bool {
        let files = |folder: PathBuf| {
            [
                folder.with_file_name("skills").join(name).join("SKILL.md"),
                folder.join(format!("{name}.md")),
            ]
        };
        let first = self
            .stub_folders(root)
            .into_iter()
            .flat_map(files)
            .find_map(|file| disk::read_text(&file).ok());
        first.is_some_and(|text| !stubs::is_ours(&text) || !stubs::is_for_people(&text))
    }

    fn own_files(&self) -> &'static [&'static str] {
        &[
            SETTINGS,
            LOCAL_SETTINGS,
            ".claude/worktrees",
            ".claude/scheduled_tasks.*",
            ".claude/agent-memory*",
        ]
    }

    fn marker_variable(&self) -> &'static str {
        "CLAUDECODE"
    }

    fn agent_sessions_above(&self) -> Vec<String> {
        // The agent's shell gets `…_agent`, and hooks `…_harness`.
        platform::ancestor_environments()
            .iter()
            .filter(|process| {
                process
                    .get("AI_AGENT")
                    .is_some_and(|role| role.ends_with("_agent"))
            })
            .filter_map(|process| process.get("CLAUDE_CODE_SESSION_ID").map(str::to_owned))
            .collect()
    }

    fn edit_event(&self, root: &Path, file: &Path) -> Vec<u8> {
        let (cwd, file) = (root.to_string_lossy(), file.to_string_lossy());
        let event = serde_json::json!({ "hook_event_name": "PostToolUse", "cwd": cwd, "tool_name": "Edit", "tool_input": { "file_path": file } });
        event.to_string().into_bytes()
    }
}
