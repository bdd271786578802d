use std::path::{Path, PathBuf};

use super::Call;

pub struct Event<'a> {
    /// The host's name for it, for the log.
    pub name: &'a str,
    pub session: &'a str,
    /// The subagent that it comes from.
    pub agent: Option<&'a str>,
    pub cwd: &'a Path,
    /// The same for both deliveries of one event, where the host gives enough to tell.
    pub key: Option<String>,
    /// As it arrived, for script rules.
    pub raw: &'a [u8],
    pub kind: Kind,
}

pub enum Kind {
    Before(Call),
    After {
        call: Call,
        failed: bool,
        /// Whether it is still running, in the background.
        goes_on: bool,
    },
    Prompt {
        text: String,
        /// False for what the host itself sends in mid-work, such as a background task's result.
        is_typed: bool,
    },
    /// A slash command that a person is known to have typed.
    Command {
        name: String,
        args: String,
    },
    /// A session or a subagent begins, or has lost its context.
    SessionStart,
    Stop {
        /// Whether this turn's stop has been held before.
        again: bool,
        /// Whether background work will wake the agent.
        waiting: bool,
    },
    Interrupt,
    SettingsChange {
        file: PathBuf,
        as_plugin: bool,
    },
    Unreadable {
        cause: String,
        is_call: bool,
    },
}
