//! Builds the engine's [`HookSettings`] for a file, in the ways that several hosts share.

use serde_json::{Value, json};

use super::hook_entries;
use crate::base::text;
use crate::engine::HookSettings;

/// For a file in which any change counts, such as one that doesn't parse.
pub fn of_whole_file(text: &str) -> HookSettings {
    let all = (!text.trim().is_empty()).then(|| text::digest(text.as_bytes()));
    HookSettings {
        all,
        ..HookSettings::default()
    }
}

/// For a JSON settings file. `switches` is the part of it that can switch hooks off.
pub fn of_json(settings: &Value, switches: &Value, switches_all_off: bool) -> HookSettings {
    let all = hook_entries::all_in(settings);
    let ours: Vec<_> = all.iter().filter(|entry| entry.is_ours()).collect();
    let bears_on_hooks = !all.is_empty() || !switches.is_null();
    HookSettings {
        all: bears_on_hooks.then(|| json!([all, switches]).to_string()),
        ours: if ours.is_empty() {
            String::new()
        } else {
            json!(ours).to_string()
        },
        switches_on: !ours.is_empty(),
        switches_all_off,
        switches_plugin_off: false,
    }
}
