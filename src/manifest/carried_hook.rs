//! A `[[hook]]` table: another tool's hook, which `sync` writes into the agent's settings.
//!
//! Its keys belong to the agent, so they are passed on without being understood.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::source::Fault;

/// Someone else's hook, carried as it is into the generated settings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct CarriedHook {
    pub event: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub matcher: Option<String>,
    /// `command`, and any other key that the host takes on a hook.
    #[serde(flatten)]
    pub options: serde_json::Map<String, serde_json::Value>,
}

impl CarriedHook {
    /// What is wrong with the hook, which is at `index` among the manifest's hooks.
    pub(super) fn fault(&self, index: usize) -> Option<Fault> {
        // A hook of another `type` than a command needs no `command`.
        if self.options.contains_key("command") || self.options.contains_key("type") {
            return None;
        }
        Some(Fault::new(format!("hook/{index}"), "missing key `command`"))
    }
}
