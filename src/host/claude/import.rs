//! `init --from`: turns the hooks of a skill manifest into `[[hook]]` tables.
//!
//! Such a file has the shape `{"hooks": {"<Event>": {"<matcher>": ["script.sh"]}}}`, and its scripts
//! lie in `.claude/hooks/`.

use std::path::Path;

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::files::SETTINGS;
use crate::base::source::Source;
use crate::base::text;
use crate::host::hook_entries::{self, HookEntry};
use crate::host::plan::Plan;
use crate::host::settings_file::Syntax;
use crate::manifest::{CarriedHook, Manifest};

const SCRIPTS: &str = ".claude/hooks";

#[derive(Deserialize)]
struct SkillManifest {
    hooks: Map<String, Value>,
}

#[derive(Serialize)]
struct Tables {
    hook: Vec<CarriedHook>,
}

/// The text to append to the manifest, for the hooks that it doesn't have yet.
pub fn import_hooks(plan: &mut Plan, file: &Path, manifest: &Manifest) -> Result<String> {
    let root = plan.root();
    let name = root.display(file);
    let source = Source::read(file, &name)?.with_context(|| format!("{name} does not exist"))?;
    let skill_manifest: SkillManifest = source.parse()?;
    let settings = plan.read_settings(&root.path().join(SETTINGS), Syntax::Strict)?;
    let present = hook_entries::all_in(&settings.value);

    let mut imported = Vec::new();
    for (event, matchers) in &skill_manifest.hooks {
        let not_a_map = || format!("{name}: hooks.{event} must map matchers to lists of scripts");
        for (matcher, entries) in matchers.as_object().with_context(not_a_map)? {
            let at = format!("{name}: hooks.{event}.\"{matcher}\"");
            for entry in entries
                .as_array()
                .with_context(|| format!("{at} must be a list of scripts"))?
            {
                let (script, options) = script_and_options(entry, &at)?;
                if !root.path().join(&script).exists() {
                    plan.remark(format!("{script} does not exist."));
                }
                let hook = carried_hook(event, matcher, &script, options, &present)?;
                if !manifest.hook.contains(&hook) && !imported.contains(&hook) {
                    imported.push(hook);
                }
            }
        }
    }

    plan.remark(format!(
        "Imported {} from {name}.",
        text::count(imported.len(), "hook")
    ));
    if imported.is_empty() {
        return Ok(String::new());
    }
    Ok(format!(
        "\n{}",
        toml::to_string(&Tables { hook: imported })?
    ))
}

/// The script's path from the root, and the entry's other keys.
fn script_and_options(entry: &Value, at: &str) -> Result<(String, Map<String, Value>)> {
    let Some(script) = entry.as_str().or(entry["script"].as_str()) else {
        bail!("{at} has an entry that is neither a script's name nor an object with `script`");
    };
    let mut options = entry.as_object().cloned().unwrap_or_default();
    options.retain(|key, value| key != "script" && !value.is_null());
    Ok((format!("{SCRIPTS}/{script}"), options))
}

fn carried_hook(
    event: &str,
    matcher: &str,
    script: &str,
    mut options: Map<String, Value>,
    present: &[HookEntry],
) -> Result<CarriedHook> {
    // A hook that the settings have already keeps its spelling, or it would run twice.
    let in_same_place = |entry: &&HookEntry| {
        entry.event == event && entry.matcher.as_deref().unwrap_or_default() == matcher
    };
    let mut spellings = present
        .iter()
        .filter(in_same_place)
        .filter_map(|entry| entry.hook["command"].as_str());
    let command =
        match spellings.find(|command| command.trim_end_matches(['"', '\'']).ends_with(script)) {
            Some(command) => command.to_owned(),
            // With `args` no shell is involved, so nothing needs quoting.
            None if options.contains_key("args") => format!("${{CLAUDE_PROJECT_DIR}}/{script}"),
            None => format!("\"$CLAUDE_PROJECT_DIR\"/{}", shlex::try_quote(script)?),
        };
    options.shift_insert(0, "command".to_owned(), command.into());
    let matcher = (!matcher.is_empty()).then(|| matcher.to_owned());
    Ok(CarriedHook {
        event: event.to_owned(),
        matcher,
        options,
    })
}
