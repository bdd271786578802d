//! What one of Claude Code's settings files does to hooks.

use serde_json::{Value, json};

use crate::engine::HookSettings;
use crate::host::hook_entries::{self, HookEntry};
use crate::host::hook_settings;

/// Without these, nothing is enforced.
const VITAL_EVENTS: [&str; 3] = ["PreToolUse", "PostToolUse", "ConfigChange"];

pub fn read(text: &str) -> HookSettings {
    let Ok(mut settings) = serde_json::from_str::<Value>(text) else {
        return hook_settings::of_whole_file(text);
    };
    settings.sort_all_objects();
    let all = hook_entries::all_in(&settings);
    let ours: Vec<_> = all.iter().filter(|entry| entry.is_ours()).collect();
    let disables_all = settings["disableAllHooks"] == true;
    let plugin = plugin_switch(&settings);
    // A PATH without the binary switches our hooks off as surely as removing them does.
    let path = &settings["env"]["PATH"];

    let bears_on_hooks = !all.is_empty() || disables_all || plugin.is_some() || !path.is_null();
    let has_ours = !ours.is_empty() || plugin == Some(true);
    let is_hooked = |event: &&str| {
        ours.iter()
            .any(|entry| entry.event == *event && takes_every_call(entry))
    };
    HookSettings {
        // A stored breach holds a hash of this text, so its form must not change.
        all: bears_on_hooks.then(|| json!([all, disables_all, plugin, path]).to_string()),
        ours: if has_ours {
            json!([ours, plugin]).to_string()
        } else {
            String::new()
        },
        switches_on: plugin == Some(true) || VITAL_EVENTS.iter().all(is_hooked),
        switches_all_off: disables_all || path.as_str().is_some_and(lacks_binary),
        switches_plugin_off: plugin == Some(false),
    }
}

/// Whether the settings switch our plugin on or off, from any marketplace.
pub fn plugin_switch(settings: &Value) -> Option<bool> {
    let plugins = settings["enabledPlugins"].as_object().into_iter().flatten();
    let ours = plugins.filter(|(name, _)| name.starts_with("phasegate@"));
    ours.map(|(_, switch)| *switch != false).max()
}

fn takes_every_call(entry: &HookEntry) -> bool {
    let is_unset = |key: &&str| matches!(entry.hook[*key], Value::Null | Value::Bool(false));
    matches!(entry.matcher.as_deref(), None | Some("" | "*" | ".*"))
        && ["if", "async", "asyncRewake", "once"].iter().all(is_unset)
        && entry.hook["timeout"]
            .as_f64()
            .is_none_or(|seconds| seconds >= 1.0)
}

fn lacks_binary(path: &str) -> bool {
    let binary = format!("phasegate{}", std::env::consts::EXE_SUFFIX);
    !std::env::split_paths(path).any(|folder| folder.join(&binary).exists())
}
