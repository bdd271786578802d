//! A game as its file has it. A run pins this form, so it is also part of the state's format.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::UnknownCallPolicy;
use super::criterion_def::CriterionDef;
use crate::base::scalar::{Scalar, Strings};

/// A workflow: phases, each of which ends in a gate.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(title = "phasegate game")]
pub struct GameDef {
    /// For editors.
    #[serde(rename = "$schema", default, skip_serializing_if = "Option::is_none")]
    pub schema: Option<String>,
    /// The version of this format: 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub version: Option<u32>,
    pub name: String,
    #[serde(default)]
    pub description: String,
    /// A folder that is writable in every phase, and no part of the code.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub notes: Option<String>,
    /// The slash command that starts the game. The default is its name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    /// Verbs that also answer to `/<name>-<verb>`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub shortcuts: Vec<Shortcut>,
    /// How many times a turn the agent is kept from stopping at a shut gate. The default is 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stop_holds: Option<Scalar>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub vars: BTreeMap<String, VarDef>,
    pub phase: Vec<PhaseDef>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Shortcut {
    GateCheck,
    GateStatus,
    Approve,
}

impl Shortcut {
    pub fn suffix(self) -> &'static str {
        match self {
            Self::GateCheck => "gate-check",
            Self::GateStatus => "gate-status",
            Self::Approve => "approve",
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(
    deny_unknown_fields,
    expecting = "a table, such as {{ default = \"medium\" }}"
)]
pub struct VarDef {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub default: Option<Scalar>,
    #[serde(default, skip_serializing_if = "Strings::is_empty")]
    pub one_of: Strings,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PhaseDef {
    pub name: String,
    /// What the model is told on entering. The gate's requirements are added to it.
    #[serde(default)]
    pub brief: String,
    /// Globs that the agent may change; `!glob` excepts. The default is everything.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub write: Option<Strings>,
    /// Commands that are refused, seen through wrappers and global options.
    #[serde(default, skip_serializing_if = "Strings::is_empty")]
    pub deny_commands: Strings,
    /// Globs over tool names.
    #[serde(default, skip_serializing_if = "Strings::is_empty")]
    pub deny_tools: Strings,
    /// Commands that are allowed only while this phase's criteria hold.
    #[serde(default, skip_serializing_if = "Strings::is_empty")]
    pub gated_commands: Strings,
    /// What happens to commands and tools of unknown effect.
    #[serde(default)]
    pub unknown: UnknownCallPolicy,
    /// Whether the gate opens by itself once it holds.
    #[serde(default)]
    pub auto: bool,
    /// Where the gate leads: phases, or `end`. With none, the phase stands until a person finishes the run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub next: Option<Strings>,
    /// Where the agent may retreat.
    #[serde(default, skip_serializing_if = "Strings::is_empty")]
    pub back: Strings,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub limits: Option<LimitsDef>,
    /// Overrides the game's `stop_holds`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stop_holds: Option<Scalar>,
    #[serde(default)]
    pub criteria: Vec<CriterionDef>,
}

/// At either limit the run is escalated to a person.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LimitsDef {
    /// The agent's failed checks, each on changed code.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub attempts: Option<Scalar>,
    /// The agent's working time: a duration such as `2h`, or a share of the var `budget` such as `25%`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub time: Option<Scalar>,
}

impl VarDef {
    /// Whether `false` turns it off. For any other var that is a value, and may be a command.
    pub fn is_switch(&self) -> bool {
        let default = self.default.iter().map(|default| &default.0);
        default
            .chain(self.one_of.iter())
            .any(|value| value == "true" || value == "false")
    }
}

impl GameDef {
    pub fn start_command(&self) -> &str {
        self.command.as_deref().unwrap_or(&self.name)
    }

    pub fn notes_folder(&self) -> Option<&str> {
        self.notes
            .as_deref()
            .map(|notes| notes.trim_start_matches("./").trim_end_matches('/'))
    }

    /// The names of the vars, with those that need no declaring.
    pub fn var_names(&self) -> Vec<&str> {
        let is_share = |phase: &PhaseDef| {
            phase
                .limits
                .iter()
                .flat_map(|limits| &limits.time)
                .any(|time| time.0.ends_with('%'))
        };
        let implied = ["test", "lint"]
            .into_iter()
            .chain(self.phase.iter().any(is_share).then_some("budget"));
        self.vars
            .keys()
            .map(String::as_str)
            .chain(implied.filter(|name| !self.vars.contains_key(*name)))
            .collect()
    }
}
