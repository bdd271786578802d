//! `init --from skill-manifest.json`: `{"hooks": {"<Event>": {"<matcher>": ["script.sh"]}}}`.

use std::path::Path;

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::SettingsFile;
use crate::base::source::Source;
use crate::base::text;
use crate::host::{SETTINGS, wiring};
use crate::manifest::{CarriedHook, Manifest};
use crate::project::Project;

const SCRIPTS: &str = ".claude/hooks";

#[derive(Deserialize)]
struct SkillManifest {
    hooks: Map<String, Value>,
}

#[derive(Serialize)]
struct Imported {
    hook: Vec<CarriedHook>,
}

/// The `[[hook]]` tables to append to the manifest, for the hooks that it doesn't have yet.
pub fn hooks(
    project: &Project,
    file: &Path,
    config: &Manifest,
    remarks: &mut Vec<String>,
) -> Result<String> {
    let shown = project.shown(file);
    let manifest: SkillManifest = Source::read(file, &shown)?
        .with_context(|| format!("{shown} does not exist"))?
        .parse()?;
    let settings = SettingsFile::read(&project.path().join(SETTINGS), SETTINGS)?.value;
    let mut hook = Vec::new();
    for (event, matchers) in &manifest.hooks {
        let matchers = matchers.as_object().with_context(|| {
            format!("{shown}: hooks.{event} must map matchers to lists of scripts")
        })?;
        for (matcher, entries) in matchers {
            let at = format!("{shown}: hooks.{event}.\"{matcher}\"");
            for entry in entries
                .as_array()
                .with_context(|| format!("{at} must be a list of scripts"))?
            {
                let (script, mut options) = match entry {
                    Value::String(script) => (script.as_str(), Map::new()),
                    Value::Object(options) if let Some(script) = entry["script"].as_str() => {
                        (script, options.clone())
                    }
                    _ => bail!(
                        "{at} has an entry that is neither a script's name nor an object with `script`"
                    ),
                };
                let path = format!("{SCRIPTS}/{script}");
                remarks.extend(
                    (!project.path().join(&path).exists())
                        .then(|| format!("{path} does not exist.")),
                );
                let matcher = Some(matcher.clone()).filter(|matcher| !matcher.is_empty());
                // A hook that the settings already have keeps its spelling, or it would run twice.
                let same_place = |entry: &wiring::Entry| {
                    entry.event == *event
                        && entry.matcher.clone().filter(|matcher| !matcher.is_empty()) == matcher
                };
                let mut spelled = wiring::entries(&settings)
                    .filter(same_place)
                    .filter_map(|entry| entry.hook["command"].as_str().map(str::to_owned));
                let command = match spelled
                    .find(|command| command.trim_end_matches(['"', '\'']).ends_with(&path))
                {
                    Some(command) => command,
                    None if options.contains_key("args") => {
                        format!("${{CLAUDE_PROJECT_DIR}}/{path}")
                    }
                    None => format!("\"$CLAUDE_PROJECT_DIR\"/{}", shlex::try_quote(&path)?),
                };
                options.retain(|key, value| key != "script" && !value.is_null());
                options.shift_insert(0, "command".to_owned(), command.into());
                let carried = CarriedHook {
                    event: event.clone(),
                    matcher,
                    options,
                };
                hook.extend(
                    (!config.hook.contains(&carried) && !hook.contains(&carried))
                        .then_some(carried),
                );
            }
        }
    }
    remarks.push(format!(
        "Imported {} from {shown}.",
        text::count(hook.len(), "hook")
    ));
    Ok(if hook.is_empty() {
        String::new()
    } else {
        format!("\n{}", toml::to_string(&Imported { hook })?)
    })
}
