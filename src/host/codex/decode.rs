//! Codex's payloads, as the engine's events.

use super::tools;
use crate::engine::{CallEnd, EventKind, Sender, TypedCommand};
use crate::host::payload::Payload;

/// How bash, dash and zsh say that they have no `phasegate`. A login shell may reset the PATH.
const NOT_FOUND: [&str; 3] = [
    "phasegate: command not found",
    "phasegate: not found",
    "command not found: phasegate",
];

pub fn event(payload: &Payload) -> Result<Option<EventKind>, String> {
    Ok(Some(match payload.hook_event_name.as_str() {
        "PreToolUse" => EventKind::BeforeCall(tools::call(payload)?),
        "PostToolUse" => {
            let call = tools::call(payload)?;
            let runs_us = call
                .shell_line()
                .is_some_and(|line| line.contains("phasegate"));
            let lacked_binary = runs_us
                && NOT_FOUND
                    .iter()
                    .any(|words| payload.response_mentions(words));
            EventKind::AfterCall(
                call,
                CallEnd {
                    lacked_binary,
                    ..CallEnd::default()
                },
            )
        }
        // A subagent's first message is the model's own. The terminal UI lets no unknown slash
        // command through, but `codex exec` does.
        "UserPromptSubmit" => EventKind::Prompt {
            command: TypedCommand::parse(payload.prompt(), &['$', '/']),
            sender: if payload.agent_id.is_some() {
                Sender::Agent
            } else {
                Sender::Person
            },
        },
        "SessionStart" | "SubagentStart" => EventKind::SessionStart,
        "Stop" => EventKind::Stop {
            was_held: payload.stop_hook_active == Some(true),
            is_waiting: false,
        },
        "Interrupt" => EventKind::Interrupt,
        _ => return Ok(None),
    }))
}
