//! The JSON that a host sends to a hook.
//!
//! The hosts' payloads are much alike, so one struct has the fields of them all, and a payload is
//! parsed once. Unknown fields are ignored, and one of an unexpected type counts as missing.

use std::borrow::Cow;
use std::io::Read;
use std::path::PathBuf;

use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Value;
use serde_json::value::RawValue;
use serde_with::{As, DefaultOnError};

use crate::base::{disk, text};

const MAX_MEGABYTES: u64 = 64;

#[serde_with::apply(
    Option<String> => #[serde(with = "As::<DefaultOnError>")],
    Option<PathBuf> => #[serde(with = "As::<DefaultOnError>")],
    Option<bool> => #[serde(with = "As::<DefaultOnError>")],
    Option<Vec> => #[serde(with = "As::<DefaultOnError>")],
)]
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Payload<'a> {
    pub hook_event_name: String,
    pub session_id: Option<String>,
    #[serde(rename = "sessionId")]
    pub session_id_in_camel_case: Option<String>,
    pub agent_id: Option<String>,
    pub parent_agent_id: Option<String>,
    pub cwd: Option<PathBuf>,
    pub prompt_id: Option<IgnoredAny>,
    pub turn_id: Option<IgnoredAny>,
    pub timestamp: Option<IgnoredAny>,
    pub tool_use_id: Option<String>,
    pub parent_tool_use_id: Option<String>,
    #[serde(alias = "toolName")]
    pub tool_name: Option<String>,
    #[serde(borrow, alias = "toolArgs")]
    pub tool_input: Option<&'a RawValue>,
    #[serde(borrow, alias = "tool_result", alias = "toolResult")]
    pub tool_response: Option<&'a RawValue>,
    #[serde(borrow)]
    pub error: Option<&'a RawValue>,
    #[serde(borrow)]
    pub mcp_context: Option<&'a RawValue>,
    pub prompt: Option<String>,
    pub command_name: Option<String>,
    pub command_args: Option<String>,
    pub command_source: Option<String>,
    pub trigger: Option<String>,
    pub stop_hook_active: Option<bool>,
    pub background_tasks: Option<Vec<IgnoredAny>>,
    pub session_crons: Option<Vec<IgnoredAny>>,
    pub file_path: Option<PathBuf>,
}

impl Payload<'_> {
    /// A subagent may have a session id of its own, but it works in its parent's session.
    pub fn session(&self) -> &str {
        let own = self
            .session_id
            .as_ref()
            .or(self.session_id_in_camel_case.as_ref());
        let id = self.parent_agent_id.as_ref().or(own);
        id.map_or("", String::as_str)
    }

    pub fn prompt(&self) -> &str {
        self.prompt.as_deref().unwrap_or_default()
    }

    pub fn tool(&self) -> Result<&str, String> {
        self.tool_name
            .as_deref()
            .ok_or_else(|| "it has no tool_name".to_owned())
    }

    pub fn input<T: DeserializeOwned>(&self) -> Result<T, String> {
        let json = self.tool_input.map_or("{}", RawValue::get);
        serde_json::from_str(json)
            .map_err(|error| self.input_fault(&format!("can't be read: {error}")))
    }

    /// The values of the keys that hold paths in the hosts' own tools and in common MCP servers.
    pub fn named_files(&self) -> Vec<String> {
        let input: Value = self.input().unwrap_or_default();
        let is_about_files = |key: &str| {
            let key = key.to_lowercase();
            let endings = [
                "path",
                "paths",
                "file",
                "files",
                "glob",
                "include",
                "include_pattern",
            ];
            endings.iter().any(|ending| key.ends_with(ending))
        };
        let mut files = Vec::new();
        for (key, value) in input.as_object().into_iter().flatten() {
            if is_about_files(key) {
                let values = value
                    .as_array()
                    .map_or(std::slice::from_ref(value), Vec::as_slice);
                files.extend(values.iter().filter_map(Value::as_str).map(str::to_owned));
            }
        }
        files
    }

    /// `why` reads on from "its input".
    pub fn input_fault(&self, why: &str) -> String {
        format!(
            "its tool_input for {} {why}",
            self.tool_name.as_deref().unwrap_or_default()
        )
    }

    /// The path that an edit tool's input names.
    pub fn required_path(&self, path: Option<PathBuf>) -> Result<PathBuf, String> {
        path.filter(|path| !path.as_os_str().is_empty())
            .ok_or_else(|| self.input_fault("names no file"))
    }

    /// We can do without a response, so one that can't be read is taken for an empty one.
    pub fn response<T: DeserializeOwned + Default>(&self) -> T {
        let parsed = self
            .tool_response
            .map(|json| serde_json::from_str(json.get()));
        parsed.and_then(Result::ok).unwrap_or_default()
    }

    /// Whether the response has these words, anywhere in it.
    pub fn response_mentions(&self, words: &str) -> bool {
        self.tool_response
            .is_some_and(|json| json.get().contains(words))
    }

    /// Stands in for a call's id, where the host gives none.
    pub fn call_id_from_input(&self) -> String {
        let input = self.tool_input.map_or("", RawValue::get);
        format!(
            "{} {}",
            self.tool_name.as_deref().unwrap_or_default(),
            text::digest(input.as_bytes())
        )
    }
}

/// A payload as it arrived, which may not be JSON at all.
pub struct RawPayload {
    bytes: Vec<u8>,
    /// Why it couldn't be read whole.
    fault: Option<String>,
}

impl RawPayload {
    pub fn read(mut input: impl Read) -> Self {
        let limit = MAX_MEGABYTES << 20;
        let mut bytes = Vec::with_capacity(16 << 10);
        let mut fault = input
            .by_ref()
            .take(limit + 1)
            .read_to_end(&mut bytes)
            .err()
            .map(|error| error.to_string());
        if bytes.len() as u64 > limit {
            // A host takes a pipe that is closed on it for a failure of the hook.
            std::io::copy(&mut input, &mut std::io::sink()).ok();
            fault = Some(format!("it is larger than the limit of {MAX_MEGABYTES} MB"));
        }
        Self { bytes, fault }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The text to parse. It is empty if the payload couldn't be read.
    pub fn text(&self) -> Cow<'_, str> {
        if self.fault.is_some() {
            return Cow::default();
        }
        without_lone_surrogates(disk::as_text(&self.bytes))
    }

    /// `text` is [`Self::text`]. A payload that doesn't parse comes with the cause, and with the few
    /// fields that can still be made out.
    pub fn parse<'a>(&self, text: &'a str) -> (Payload<'a>, Option<String>) {
        let fault = match (&self.fault, serde_json::from_str(text)) {
            (None, Ok(payload)) => return (payload, None),
            (None, Err(error)) => format!("it is not the JSON of an event: {error}"),
            (Some(fault), _) => fault.clone(),
        };
        let salvaged = Payload {
            hook_event_name: self.salvage("hook_event_name").unwrap_or_default(),
            cwd: self.salvage("cwd").map(PathBuf::from),
            tool_name: self.salvage("tool_name"),
            timestamp: self.salvage("timestamp").map(|_| IgnoredAny),
            ..Payload::default()
        };
        (salvaged, Some(fault))
    }

    fn salvage(&self, field: &str) -> Option<String> {
        let key = format!("\"{field}\"");
        let after_key = memchr::memmem::find(&self.bytes, key.as_bytes())? + key.len();
        let value = self.bytes[after_key..]
            .trim_ascii_start()
            .strip_prefix(b":")?;
        serde_json::Deserializer::from_slice(value)
            .into_iter()
            .next()?
            .ok()
    }
}

/// JavaScript writes half of a split emoji as an escape such as `\ud83d`, which serde_json refuses.
fn without_lone_surrogates(mut json: Cow<str>) -> Cow<str> {
    let unit_at =
        |at: usize| u16::from_str_radix(json.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let mut lone = Vec::new();
    let mut next_escape = 0;
    for (at, _) in json.match_indices('\\') {
        if at < next_escape {
            continue;
        }
        next_escape = at + 2;
        match unit_at(at) {
            Some(0xD800..0xDC00) if matches!(unit_at(at + 6), Some(0xDC00..0xE000)) => {
                next_escape = at + 12
            }
            Some(0xD800..0xE000) => lone.push(at),
            _ => {}
        }
    }
    for at in lone {
        json.to_mut().replace_range(at + 2..at + 6, "fffd");
    }
    json
}
