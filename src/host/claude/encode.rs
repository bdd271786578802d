//! The JSON that Claude Code takes from a hook.
//!
//! A `null` field, or one that the event doesn't take, can void the whole reply.

use crate::engine::{Decision, Reply};
use crate::host::reply_text::Fields;

const EVENTS_WITH_CONTEXT: [&str; 7] = [
    "PreToolUse",
    "PostToolUse",
    "PostToolUseFailure",
    "UserPromptSubmit",
    "UserPromptExpansion",
    "SessionStart",
    "SubagentStart",
];

pub fn reply(event: &str, reply: &Reply) -> Option<String> {
    let mut top = Fields::default();
    let mut specific = Fields::default();
    let mut context = reply.for_model.clone();
    match (&reply.decision, event) {
        (None, _) => {}
        // This event is not known to take a decision.
        (Some((_, reason)), "PostToolUseFailure") => context.push(reason.clone()),
        (Some((decision, reason)), "PreToolUse") => {
            specific.set(
                "permissionDecision",
                if *decision == Decision::Ask {
                    "ask"
                } else {
                    "deny"
                },
            );
            specific.set_text("permissionDecisionReason", reason);
        }
        (Some((decision, reason)), _) => {
            top.set("decision", "block");
            top.set_text("reason", reason);
            if *decision == Decision::Answer {
                specific.set("suppressOriginalPrompt", true);
            }
        }
    }
    if EVENTS_WITH_CONTEXT.contains(&event) {
        specific.set_context(&context);
    }
    top.set_specific(event, specific);
    top.set_text("systemMessage", &reply.for_person.join("\n"));
    top.into_json()
}
