//! Our hooks as entries of a settings file, and what a settings file does to them.

use serde_json::{Value, json};

use crate::base::text;
use crate::project::Wiring;

/// A teammate without the binary is not troubled.
const COMMAND: &str = "command -v phasegate >/dev/null 2>&1 || exit 0; exec phasegate hook";
const COMMAND_WITH_HINT: &str = r#"command -v phasegate >/dev/null 2>&1 || { echo '{"systemMessage":"The hooks of phasegate are set up here, but it is not on the PATH, so nothing is enforced. Install it, or ignore this."}'; exit 0; }; exec phasegate hook"#;
const PLAIN_COMMAND: &str = "phasegate hook";
pub const STATUS_LINE: &str =
    "command -v phasegate >/dev/null 2>&1 || exit 0; exec phasegate statusline";

pub const PERMISSIONS: [&str; 3] = [
    "Bash(phasegate status:*)",
    "Bash(phasegate check:*)",
    "Bash(phasegate back:*)",
];

/// A check typed as a slash command runs the tests inside this hook.
const PROMPT_TIMEOUT_SECONDS: u32 = 7200;

/// Without these, nothing is enforced.
const VITAL: [&str; 3] = ["PreToolUse", "PostToolUse", "ConfigChange"];
const TOOL_EVENTS: [&str; 3] = ["PreToolUse", "PostToolUse", "PostToolUseFailure"];
const OTHER_EVENTS: [&str; 8] = [
    "PreSkillShellCommand",
    "UserPromptSubmit",
    "UserPromptExpansion",
    "SessionStart",
    "SubagentStart",
    "Stop",
    "Interrupt",
    "ConfigChange",
];

/// One hook, with the event and the matcher that it is listed under.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Entry {
    pub event: String,
    pub matcher: Option<String>,
    pub hook: Value,
}

impl Entry {
    pub fn is_ours(&self) -> bool {
        let is_phasegate = |program: &str| {
            program.rsplit('/').next() == Some("phasegate")
                && !program.contains(char::is_whitespace)
        };
        match self.hook["command"].as_str() {
            Some(COMMAND | COMMAND_WITH_HINT) => true,
            Some(program) if self.hook["args"] == json!(["hook"]) => is_phasegate(program),
            command => command
                .and_then(|command| command.trim().strip_suffix(" hook"))
                .is_some_and(is_phasegate),
        }
    }

    fn takes_every_call(&self) -> bool {
        matches!(self.matcher.as_deref(), None | Some("" | "*" | ".*"))
            && ["if", "async", "asyncRewake", "once"]
                .iter()
                .all(|key| matches!(self.hook[*key], Value::Null | Value::Bool(false)))
            && self.hook["timeout"]
                .as_f64()
                .is_none_or(|seconds| seconds >= 1.0)
    }
}

pub fn ours(fail_closed: bool) -> Vec<Entry> {
    let entry = |event: &str| {
        let hook = match event {
            "PreToolUse" if fail_closed => {
                json!({ "type": "command", "command": PLAIN_COMMAND, "onFailure": "block" })
            }
            "SessionStart" => json!({ "type": "command", "command": COMMAND_WITH_HINT }),
            "UserPromptSubmit" => {
                json!({ "type": "command", "command": COMMAND, "timeout": PROMPT_TIMEOUT_SECONDS })
            }
            _ => json!({ "type": "command", "command": COMMAND }),
        };
        Entry {
            event: event.to_owned(),
            matcher: TOOL_EVENTS.contains(&event).then(|| "*".to_owned()),
            hook,
        }
    };
    TOOL_EVENTS
        .into_iter()
        .chain(OTHER_EVENTS)
        .map(entry)
        .collect()
}

/// Every hook in a settings file.
pub fn entries(settings: &Value) -> impl Iterator<Item = Entry> {
    let events = settings["hooks"].as_object().into_iter().flatten();
    events.flat_map(|(event, groups)| {
        groups
            .as_array()
            .into_iter()
            .flatten()
            .flat_map(move |group| of_group(event, group))
    })
}

pub fn of_group(event: &str, group: &Value) -> impl Iterator<Item = Entry> {
    let hooks = group["hooks"].as_array().into_iter().flatten();
    hooks.map(move |hook| Entry {
        event: event.to_owned(),
        matcher: group["matcher"].as_str().map(str::to_owned),
        hook: hook.clone(),
    })
}

/// Whether the settings switch our plugin on or off, from any marketplace.
pub fn plugin_switch(settings: &Value) -> Option<bool> {
    let plugins = settings["enabledPlugins"].as_object().into_iter().flatten();
    plugins
        .filter(|(name, _)| name.starts_with("phasegate@"))
        .map(|(_, on)| *on != false)
        .max()
}

pub fn read(text: &str) -> Wiring {
    let Ok(mut settings) = serde_json::from_str::<Value>(text) else {
        return Wiring {
            all: (!text.trim().is_empty()).then(|| text::digest(text.as_bytes())),
            ..Wiring::default()
        };
    };
    settings.sort_all_objects();
    let all: Vec<_> = entries(&settings).collect();
    let ours: Vec<_> = all.iter().filter(|entry| entry.is_ours()).collect();
    let (switches_all_off, plugin) = (
        settings["disableAllHooks"] == true,
        plugin_switch(&settings),
    );
    // A PATH without the binary switches our hooks off as surely as removing them does.
    let path = &settings["env"]["PATH"];
    let bears_on_hooks = !all.is_empty() || switches_all_off || plugin.is_some() || !path.is_null();
    Wiring {
        all: bears_on_hooks.then(|| json!([all, switches_all_off, plugin, path]).to_string()),
        ours: if ours.is_empty() && plugin != Some(true) {
            String::new()
        } else {
            json!([ours, plugin]).to_string()
        },
        switches_on: plugin == Some(true)
            || VITAL.iter().all(|event| {
                ours.iter()
                    .any(|entry| entry.event == *event && entry.takes_every_call())
            }),
        switches_all_off: switches_all_off || hides_binary(path),
        switches_plugin_off: plugin == Some(false),
    }
}

fn hides_binary(path: &Value) -> bool {
    path.as_str().is_some_and(|path| {
        !std::env::split_paths(path).any(|folder| {
            folder
                .join("phasegate")
                .with_extension(std::env::consts::EXE_EXTENSION)
                .exists()
        })
    })
}
