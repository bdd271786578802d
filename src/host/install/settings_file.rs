//! A settings file, edited in place so that the user's layout survives.

use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use serde_json::{Map, Value, json};

use crate::base::disk;

pub struct SettingsFile {
    text: String,
    pub value: Value,
}

impl SettingsFile {
    /// A missing or blank file has no settings. One that Claude Code couldn't use is an error.
    pub fn read(path: &Path, shown: &str) -> Result<Self> {
        let text = disk::optional(disk::read_exact_text(path))?
            .filter(|text| !text.trim().is_empty())
            .unwrap_or("{\n}\n".to_owned());
        let value: Value = serde_json::from_str(&text)
            .map_err(|error| anyhow!("{shown} is not valid JSON: {error}. Nothing was changed."))?;
        let fault = |what: &str, kind: &str| {
            format!("in {shown}, {what} is not {kind}. Nothing was changed.")
        };
        ensure!(
            value.is_object(),
            fault("the whole, from line 1 column 1,", "an object")
        );
        for key in ["hooks", "permissions"] {
            ensure!(
                value[key].is_object() || value[key].is_null(),
                fault(&format!("`{key}`"), "an object")
            );
        }
        let events = value["hooks"]
            .as_object()
            .into_iter()
            .flatten()
            .map(|(event, groups)| (format!("`hooks.{event}`"), groups));
        for (what, list) in events.chain([(
            "`permissions.allow`".to_owned(),
            &value["permissions"]["allow"],
        )]) {
            ensure!(list.is_array() || list.is_null(), fault(&what, "a list"));
        }
        Ok(Self { text, value })
    }

    /// The text that has `next` for its value; `None` if that leaves nothing in it.
    pub fn with(&self, next: &Value, shown: &str) -> Result<Option<String>> {
        let (Some(old), Some(new)) = (
            self.value.as_object(),
            next.as_object().filter(|keys| !keys.is_empty()),
        ) else {
            return Ok(None);
        };
        let root = CstRootNode::parse(&self.text, &Default::default())?;
        patch(&root.object_value_or_set(), old, new);
        let text = root.to_string();
        ensure!(
            serde_json::from_str::<Value>(&text).is_ok_and(|value| value == *next),
            "{shown} has the same key twice. Nothing was changed."
        );
        Ok(Some(text))
    }
}

fn patch(object: &CstObject, old: &Map<String, Value>, new: &Map<String, Value>) {
    old.keys()
        .filter(|key| !new.contains_key(*key))
        .filter_map(|key| object.get(key))
        .for_each(|property| property.remove());
    for (key, value) in new
        .iter()
        .filter(|(key, value)| old.get(*key) != Some(value))
    {
        let Some(property) = object.get(key) else {
            object.append(key, input(value));
            continue;
        };
        match (&old[key], value) {
            (Value::Object(old), Value::Object(new)) => {
                patch(&property.object_value_or_set(), old, new)
            }
            (Value::Array(old), Value::Array(new)) => {
                let (array, mut wanted) = (property.array_value_or_set(), new.iter().peekable());
                for (element, was) in array.elements().into_iter().zip(old) {
                    if wanted.next_if_eq(&was).is_none() {
                        element.remove();
                    }
                }
                wanted.for_each(|item| drop(array.append(input(item))));
            }
            _ => property.set_value(input(value)),
        }
    }
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(value) => CstInputValue::Bool(*value),
        Value::Number(number) => CstInputValue::Number(json!(number).to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(keys) => CstInputValue::Object(
            keys.iter()
                .map(|(key, value)| (key.clone(), input(value)))
                .collect(),
        ),
    }
}
