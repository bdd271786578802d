//! Our part of a settings file, put in or taken out. The rest, and its order, stays.

use serde_json::{Value, json};

use crate::host::wiring::{self, Entry, PERMISSIONS, STATUS_LINE};

/// Makes `wanted` be there once each, and takes out any other hook that is ours or `stale`.
pub fn hooks(settings: &mut Value, wanted: &[Entry], stale: &[Entry]) {
    let mut missing = wanted.to_vec();
    let mut keeps = |entry: &Entry| match missing.iter().position(|one| one == entry) {
        Some(index) => {
            missing.remove(index);
            true
        }
        None => !entry.is_ours() && !stale.contains(entry),
    };
    let events = settings.get_mut("hooks").and_then(Value::as_object_mut);
    let mut emptied = Vec::new();
    for (event, groups) in events.into_iter().flatten() {
        let Some(groups) = groups.as_array_mut().filter(|groups| !groups.is_empty()) else {
            continue;
        };
        groups.retain_mut(|group| {
            let (kept, dropped): (Vec<_>, Vec<_>) =
                wiring::of_group(event, group).partition(&mut keeps);
            if !dropped.is_empty() {
                group["hooks"] = kept.iter().map(|entry| entry.hook.clone()).collect();
            }
            dropped.is_empty() || !kept.is_empty()
        });
        emptied.extend(groups.is_empty().then(|| event.clone()));
    }
    for Entry {
        event,
        matcher,
        hook,
    } in missing
    {
        push(
            &mut settings["hooks"][event],
            matcher.map_or_else(
                || json!({ "hooks": [hook] }),
                |matcher| json!({ "matcher": matcher, "hooks": [hook] }),
            ),
        );
    }
    for event in emptied {
        drop_if_empty(settings, "hooks", &event);
    }
}

pub fn permissions(settings: &mut Value, wanted: bool) {
    for rule in PERMISSIONS {
        let position = settings["permissions"]["allow"]
            .as_array()
            .and_then(|rules| rules.iter().position(|one| one == rule));
        match position {
            None if wanted => push(&mut settings["permissions"]["allow"], rule.into()),
            Some(position) if !wanted => {
                settings["permissions"]["allow"]
                    .as_array_mut()
                    .map(|rules| rules.remove(position));
                drop_if_empty(settings, "permissions", "allow");
            }
            _ => {}
        }
    }
}

pub fn has_our_status_line(settings: &Value) -> bool {
    matches!(
        settings["statusLine"]["command"].as_str(),
        Some(STATUS_LINE | "phasegate statusline")
    )
}

pub fn status_line(settings: &mut Value, wanted: bool) {
    if wanted {
        settings["statusLine"] = json!({ "type": "command", "command": STATUS_LINE });
    } else if has_our_status_line(settings) {
        settings
            .as_object_mut()
            .map(|keys| keys.shift_remove("statusLine"));
    }
}

fn push(list: &mut Value, item: Value) {
    match list.as_array_mut() {
        Some(items) => items.push(item),
        None => *list = json!([item]),
    }
}

fn drop_if_empty(settings: &mut Value, outer: &str, inner: &str) {
    if settings[outer][inner] == json!([]) {
        settings[outer]
            .as_object_mut()
            .map(|keys| keys.shift_remove(inner));
    }
    if settings[outer] == json!({}) {
        settings
            .as_object_mut()
            .map(|keys| keys.shift_remove(outer));
    }
}
