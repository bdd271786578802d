//! The JSON that Copilot CLI takes from a hook.
//!
//! Every field is at the top level: inside `hookSpecificOutput` a context is dropped. It shows no
//! `systemMessage`, so the person sees only refusals and answers.

use crate::engine::{Decision, Reply};
use crate::host::reply_text::{self, Fields, STOP_MARK};

pub fn reply(event: &str, reply: &Reply) -> Option<String> {
    let mut top = Fields::default();
    let mut context = reply.for_model.clone();
    match (&reply.decision, event) {
        (None, _) => {}
        (Some((decision, reason)), "PreToolUse") => {
            top.set(
                "permissionDecision",
                if *decision == Decision::Ask {
                    "ask"
                } else {
                    "deny"
                },
            );
            top.set_text("permissionDecisionReason", reason);
        }
        (Some((_, answer)), "UserPromptSubmit") => {
            top.set("decision", "block");
            top.set_text("reason", &reply_text::keep_from_markdown(answer));
        }
        (Some((_, reason)), "Stop") => {
            top.set("decision", "block");
            top.set_text("reason", &format!("{STOP_MARK}{reason}"));
        }
        // After a call, a block would replace the tool's output.
        (Some((_, reason)), _) => context.push(reason.clone()),
    }
    if event != "Stop" {
        top.set_context(&context);
    }
    top.into_json()
}
