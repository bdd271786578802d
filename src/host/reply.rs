//! The JSON that Claude Code takes from a hook. A `null` field, or one that the event doesn't take, can void all of it.

use serde_json::{Map, Value};

use crate::base::text;
use crate::hook::{Reply, Stance};

/// Past 10,000 UTF-16 units the model gets only a preview of a context.
const MAX_CONTEXT: usize = 9_900;

const TAKE_CONTEXT: [&str; 7] = [
    "PreToolUse",
    "PostToolUse",
    "PostToolUseFailure",
    "UserPromptSubmit",
    "UserPromptExpansion",
    "SessionStart",
    "SubagentStart",
];

/// `None` when there is nothing to say.
pub fn write(event: &str, reply: &Reply) -> Option<String> {
    let (mut top, mut specific) = (Map::new(), Map::new());
    let mut set_specific = |key: &str, value: Value| specific.insert(key.to_owned(), value);
    let mut context = reply.for_model.clone();
    if event == "PostToolUseFailure" {
        // This event is not known to take a decision.
        context.extend(reply.verdict.iter().map(|(_, reason)| reason.clone()));
    } else if let Some((stance, reason)) = &reply.verdict {
        let reason = Value::from(text::printable(reason));
        if event == "PreToolUse" {
            set_specific(
                "permissionDecision",
                if *stance == Stance::Ask {
                    "ask"
                } else {
                    "deny"
                }
                .into(),
            );
            set_specific("permissionDecisionReason", reason);
        } else {
            top.extend([
                ("decision".to_owned(), "block".into()),
                ("reason".to_owned(), reason),
            ]);
        }
        if *stance == Stance::Answer {
            set_specific("suppressOriginalPrompt", true.into());
        }
    }
    if !context.is_empty() && TAKE_CONTEXT.contains(&event) {
        set_specific(
            "additionalContext",
            fit(&text::printable(&context.join("\n\n"))).into(),
        );
    }
    if !specific.is_empty() {
        specific.shift_insert(0, "hookEventName".to_owned(), event.into());
        top.insert("hookSpecificOutput".to_owned(), specific.into());
    }
    if !reply.for_person.is_empty() {
        top.insert(
            "systemMessage".to_owned(),
            text::printable(&reply.for_person.join("\n")).into(),
        );
    }
    (!top.is_empty()).then(|| Value::from(top).to_string())
}

fn fit(context: &str) -> String {
    let mut units = 0;
    let fitting = context.chars().take_while(|c| {
        units += c.len_utf16();
        units <= MAX_CONTEXT
    });
    text::clip(context, fitting.count()).into_owned()
}
