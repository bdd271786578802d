//! Finds a value of the wrong type in Claude Code's settings.
//!
//! One such value makes Claude Code drop the whole file, hooks included, and a headless session
//! doesn't say so. The table holds the common keys for which `claude doctor` reports that.

use serde_json::Value;

#[derive(Clone, Copy)]
enum Type {
    Boolean,
    Number,
    Text,
    List,
    Object,
    OneOf(&'static [&'static str]),
}

const MODES: &[&str] = &[
    "acceptEdits",
    "auto",
    "bypassPermissions",
    "default",
    "dontAsk",
    "plan",
];

const TYPES: &[(&str, Type)] = &[
    ("agent", Type::Text),
    ("alwaysThinkingEnabled", Type::Boolean),
    ("apiKeyHelper", Type::Text),
    ("autoMemoryEnabled", Type::Boolean),
    ("availableModels", Type::List),
    ("cleanupPeriodDays", Type::Number),
    ("companyAnnouncements", Type::List),
    ("disableAllHooks", Type::Boolean),
    ("enableAllProjectMcpServers", Type::Boolean),
    ("enabledPlugins", Type::Object),
    ("env", Type::Object),
    ("fastMode", Type::Boolean),
    ("fileSuggestion", Type::Object),
    ("includeCoAuthoredBy", Type::Boolean),
    ("includeGitInstructions", Type::Boolean),
    ("language", Type::Text),
    ("model", Type::Text),
    ("outputStyle", Type::Text),
    ("permissions", Type::Object),
    ("permissions.additionalDirectories", Type::List),
    ("permissions.allow", Type::List),
    ("permissions.ask", Type::List),
    ("permissions.defaultMode", Type::OneOf(MODES)),
    ("permissions.deny", Type::List),
    ("plansDirectory", Type::Text),
    ("respectGitignore", Type::Boolean),
    ("sandbox", Type::Object),
    ("sandbox.allowUnsandboxedCommands", Type::Boolean),
    ("sandbox.autoAllowBashIfSandboxed", Type::Boolean),
    ("sandbox.enabled", Type::Boolean),
    ("sandbox.excludedCommands", Type::List),
    ("sandbox.filesystem", Type::Object),
    ("sandbox.network", Type::Object),
    ("spinnerTipsEnabled", Type::Boolean),
    ("statusLine", Type::Object),
    ("worktree", Type::Object),
];

/// A hook of any other event is dropped alone.
const GUARDING_EVENTS: [&str; 2] = ["PreToolUse", "PermissionRequest"];

/// Each fault, such as "`model` must be a string".
pub fn faults(settings: &Value) -> Vec<String> {
    let mut faults = Vec::new();
    let mut check = |key: &str, value: Option<&Value>, wanted: Type| {
        if value.is_some_and(|value| !wanted.admits(value)) {
            faults.push(format!("`{key}` must be {}", wanted.description()));
        }
    };
    for (key, wanted) in TYPES {
        let pointer = format!("/{}", key.replace('.', "/"));
        check(key, settings.pointer(&pointer), *wanted);
    }
    for event in GUARDING_EVENTS {
        for (index, group) in items(&settings["hooks"][event]).enumerate() {
            let key = |name: &str| format!("hooks.{event}.{index}.{name}");
            check(&key("matcher"), group.get("matcher"), Type::Text);
            for (index, hook) in items(&group["hooks"]).enumerate() {
                for (name, wanted) in [("command", Type::Text), ("timeout", Type::Number)] {
                    check(
                        &key(&format!("hooks.{index}.{name}")),
                        hook.get(name),
                        wanted,
                    );
                }
            }
        }
    }
    faults
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

impl Type {
    fn admits(self, value: &Value) -> bool {
        match self {
            Self::Boolean => value.is_boolean(),
            Self::Number => value.is_number(),
            Self::Text => value.is_string(),
            Self::List => value.is_array(),
            Self::Object => value.is_object(),
            Self::OneOf(words) => value.as_str().is_some_and(|word| words.contains(&word)),
        }
    }

    fn description(self) -> String {
        match self {
            Self::Boolean => "true or false".to_owned(),
            Self::Number => "a number".to_owned(),
            Self::Text => "a string".to_owned(),
            Self::List => "an array".to_owned(),
            Self::Object => "an object".to_owned(),
            Self::OneOf(words) => format!("one of {}", words.join(", ")),
        }
    }
}
