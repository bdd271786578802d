//! The JSON that Gemini CLI takes from a hook.
//!
//! It doesn't know Claude Code's `permissionDecision`. Every objection is `"decision": "deny"`.

use crate::engine::Reply;
use crate::host::reply_text::{self, Fields, STOP_MARK};

const EVENTS_WITH_CONTEXT: [&str; 3] = ["SessionStart", "BeforeAgent", "AfterTool"];

pub fn reply(event: &str, reply: &Reply) -> Option<String> {
    let mut context = reply.for_model.clone();
    let mut for_person = reply.for_person.clone();
    let denial = match (&reply.decision, event) {
        (None, _) => None,
        // A denial would replace the tool's output.
        (Some((_, reason)), "AfterTool") => {
            context.push(reason.clone());
            None
        }
        // A `systemMessage` would be shown in place of the answer.
        (Some((_, answer)), "BeforeAgent") => {
            let mut parts = std::mem::take(&mut for_person);
            parts.push(answer.clone());
            Some(reply_text::keep_from_markdown(&parts.join("\n")))
        }
        (Some((_, reason)), "AfterAgent") => Some(format!("{STOP_MARK}{reason}")),
        // The terminal UI shows nothing of a denied call by itself.
        (Some((_, reason)), _) => {
            for_person.push(first_paragraph(reason));
            Some(reason.clone())
        }
    };

    let mut top = Fields::default();
    if let Some(reason) = denial {
        top.set("decision", "deny");
        top.set_text("reason", &reason);
    } else if EVENTS_WITH_CONTEXT.contains(&event) {
        let mut specific = Fields::default();
        specific.set_context(&context);
        top.set_specific(event, specific);
    }
    top.set_text(
        "systemMessage",
        &reply_text::keep_from_markdown(&for_person.join("\n")),
    );
    top.into_json()
}

/// A refusal without the brief that may ride on it, which is for the model alone.
fn first_paragraph(reason: &str) -> String {
    reason.split("\n\n").next().unwrap_or(reason).to_owned()
}
