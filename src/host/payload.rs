//! The JSON that Claude Code sends to a hook. Fields and events that we don't know are ignored.

use std::borrow::Cow;
use std::path::PathBuf;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;
use serde_with::{As, DefaultOnError};

use super::tools;
use crate::hook::{Call, Kind};

/// The sources of a slash command that only a person's typing reaches.
const OUR_SOURCES: [&str; 4] = ["projectSettings", "userSettings", "localSettings", "plugin"];

/// A field that has another type than we expect, as it may in an event that we don't know, counts as missing.
#[serde_with::apply(Option<String> => #[serde(with = "As::<DefaultOnError>")], Option<PathBuf> => #[serde(with = "As::<DefaultOnError>")], Option<bool> => #[serde(with = "As::<DefaultOnError>")], Option<Vec> => #[serde(with = "As::<DefaultOnError>")])]
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Payload<'a> {
    pub hook_event_name: String,
    pub session_id: Option<String>,
    pub agent_id: Option<String>,
    pub cwd: Option<PathBuf>,
    prompt_id: Option<IgnoredAny>,
    tool_use_id: Option<String>,
    tool_name: Option<String>,
    #[serde(borrow)]
    tool_input: Option<&'a RawValue>,
    #[serde(borrow)]
    tool_response: Option<&'a RawValue>,
    prompt: Option<String>,
    command_name: Option<String>,
    command_args: Option<String>,
    command_source: Option<String>,
    stop_hook_active: Option<bool>,
    background_tasks: Option<Vec<IgnoredAny>>,
    session_crons: Option<Vec<IgnoredAny>>,
    file_path: Option<PathBuf>,
}

impl Payload<'_> {
    /// Whether another event can't have the very same bytes, so that a repeat must be a second delivery.
    pub fn is_unique(&self) -> bool {
        self.tool_use_id.is_some() || self.prompt_id.is_some()
    }

    /// `None` for an event that is none of our business.
    pub fn kind(&self) -> Result<Option<Kind>, String> {
        Ok(Some(match self.hook_event_name.as_str() {
            "" => return Err("it has no hook_event_name".to_owned()),
            "PreToolUse" | "PreSkillShellCommand" => Kind::Before(self.call()?.0),
            name @ ("PostToolUse" | "PostToolUseFailure") => {
                let (call, goes_on) = self.call()?;
                Kind::After {
                    call,
                    failed: name != "PostToolUse",
                    goes_on,
                }
            }
            "UserPromptSubmit" => {
                let text = self.prompt.clone().unwrap_or_default();
                let is_typed = !["<task-notification", "<agent-message"]
                    .iter()
                    .any(|tag| text.trim_start().starts_with(tag));
                Kind::Prompt { text, is_typed }
            }
            "UserPromptExpansion"
                if self
                    .command_source
                    .as_deref()
                    .is_none_or(|source| OUR_SOURCES.contains(&source)) =>
            {
                let prompt = self
                    .prompt
                    .as_deref()
                    .unwrap_or_default()
                    .trim()
                    .trim_start_matches('/');
                let (name, args) = prompt
                    .split_once(char::is_whitespace)
                    .unwrap_or((prompt, ""));
                let or = |given: &Option<String>, typed: &str| {
                    given.clone().unwrap_or_else(|| typed.to_owned())
                };
                Kind::Command {
                    name: or(&self.command_name, name),
                    args: or(&self.command_args, args),
                }
            }
            "SessionStart" | "SubagentStart" => Kind::SessionStart,
            "Stop" => Kind::Stop {
                again: self.stop_hook_active == Some(true),
                waiting: [&self.background_tasks, &self.session_crons]
                    .into_iter()
                    .flatten()
                    .any(|list| !list.is_empty()),
            },
            "Interrupt" => Kind::Interrupt,
            "ConfigChange" if let Some(file) = self.file_path.clone() => Kind::SettingsChange {
                file,
                as_plugin: std::env::var_os("CLAUDE_PLUGIN_ROOT").is_some(),
            },
            _ => return Ok(None),
        }))
    }

    fn call(&self) -> Result<(Call, bool), String> {
        let tool = self.tool_name.clone().ok_or("it has no tool_name")?;
        let (effect, goes_on) = tools::read(&tool, self.tool_input, self.tool_response)
            .map_err(|why| format!("its tool_input for {tool} {why}"))?;
        // A skill's inline command has the id of the Skill call, and a suffix. It gets no event of its own afterwards.
        let id = match self
            .tool_use_id
            .as_deref()
            .and_then(|id| id.split(':').next())
        {
            Some(id) => id.to_owned(),
            None => {
                format!(
                    "{tool} {}",
                    crate::base::text::digest(self.tool_input.map_or("", RawValue::get).as_bytes())
                )
            }
        };
        Ok((Call { id, tool, effect }, goes_on))
    }
}

/// A string field of a payload that doesn't parse, if its start can be made out.
pub fn sniff(bytes: &[u8], field: &str) -> Option<String> {
    let key = format!("\"{field}\"");
    let rest = bytes[memchr::memmem::find(bytes, key.as_bytes())? + key.len()..]
        .trim_ascii_start()
        .strip_prefix(b":")?;
    serde_json::Deserializer::from_slice(rest)
        .into_iter()
        .next()?
        .ok()
}

/// JavaScript writes half of a split emoji as an escape such as `\ud83d`, which is no Unicode text to a JSON parser.
pub fn without_lone_surrogates(json: &str) -> Cow<'_, str> {
    let unit = |at: usize| u16::from_str_radix(json.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let (mut mended, mut next) = (Cow::Borrowed(json), 0);
    for at in memchr::memchr_iter(b'\\', json.as_bytes()) {
        if at >= next {
            next = at + 2;
            match unit(at) {
                Some(0xD800..0xDC00) if matches!(unit(at + 6), Some(0xDC00..0xE000)) => {
                    next = at + 12
                }
                Some(0xD800..0xE000) => mended.to_mut().replace_range(at + 2..at + 6, "fffd"),
                _ => {}
            }
        }
    }
    mended
}
