//! The JSON that Codex takes from a hook.
//!
//! Any key that the event doesn't know voids the whole reply, and then the call runs.

use crate::engine::Reply;
use crate::host::reply_text::Fields;

const EVENTS_WITH_CONTEXT: [&str; 5] = [
    "PreToolUse",
    "PostToolUse",
    "UserPromptSubmit",
    "SessionStart",
    "SubagentStart",
];

pub fn reply(event: &str, reply: &Reply) -> Option<String> {
    let mut top = Fields::default();
    let mut specific = Fields::default();
    let mut context = reply.for_model.clone();
    match (&reply.decision, event) {
        (None, _) => {}
        (Some((_, reason)), "PreToolUse") => {
            specific.set("permissionDecision", "deny");
            specific.set_text("permissionDecisionReason", reason);
        }
        // A block would replace the tool's output, and in code mode abort the rest of the cell.
        (Some((_, reason)), "PostToolUse") => context.push(reason.clone()),
        (Some((_, reason)), _) => {
            top.set("decision", "block");
            top.set_text("reason", reason);
        }
    }
    if EVENTS_WITH_CONTEXT.contains(&event) {
        specific.set_context(&context);
    }
    top.set_specific(event, specific);
    top.set_text("systemMessage", &reply.for_person.join("\n"));
    top.into_json()
}
