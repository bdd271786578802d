//! Finding the root, and `phasegate.toml`.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::globs;
use crate::base::scalar::{Scalar, Strings};
use crate::base::source::{Fault, LoadError, Source};
use crate::rules::Rule;
use crate::shell::Program;

pub use crate::base::names::MANIFEST;

/// The one hand-edited file of a project.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
#[schemars(title = "phasegate.toml")]
pub struct Manifest {
    /// The version of this format: 1.
    pub version: Option<u32>,
    /// The agents that `init` set up, for `sync`, `doctor` and `uninstall`.
    pub agents: Strings,
    /// Values for games' vars, such as `test` and `lint`.
    pub vars: BTreeMap<String, Scalar>,
    /// Globs, as in `.gitignore`, of files that are no part of the code.
    pub ignore: Strings,
    /// Whether tool calls are refused where the binary is missing or crashes.
    pub fail_closed: bool,
    /// Overrides every game's `stop_holds`.
    pub stop_holds: Option<Count>,
    pub rule: Vec<Rule>,
    pub command: Vec<CustomCommand>,
    pub hook: Vec<CarriedHook>,
    pub program: Vec<Program>,
    pub budget: Option<BudgetConfig>,
}

/// A slash command that is answered in the hook with a program's output.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CustomCommand {
    pub name: String,
    pub description: Option<String>,
    pub argument_hint: Option<String>,
    /// A shell line. The command's arguments arrive as "$@".
    pub run: String,
    /// A duration. The default is one minute.
    pub timeout: Option<Scalar>,
}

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

/// Stops writes when too much change is unreviewed.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct BudgetConfig {
    /// Points of change at which writes stop. The default is 400.
    threshold: Option<Count>,
    /// Globs, as in `.gitignore`, of more files that cost nothing.
    pub free: Strings,
}

/// A whole number, which may be written as a string.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(try_from = "Scalar")]
pub struct Count(pub u32);

impl TryFrom<Scalar> for Count {
    type Error = String;

    fn try_from(Scalar(text): Scalar) -> Result<Self, String> {
        text.trim()
            .parse()
            .map(Self)
            .map_err(|_| format!("{text} is not a whole number"))
    }
}

impl BudgetConfig {
    pub fn threshold(&self) -> u32 {
        self.threshold.map_or(400, |count| count.0)
    }
}

impl Manifest {
    pub fn source(root: &Path) -> Result<Option<Source>, LoadError> {
        Source::read(&root.join(MANIFEST), MANIFEST)
    }

    pub fn load(root: &Path) -> Result<Self, LoadError> {
        Self::source(root)?.map_or_else(|| Ok(Self::default()), |source| Self::parse(&source))
    }

    pub fn parse(source: &Source) -> Result<Self, LoadError> {
        let config = source.parse_versioned(|config: &Self| config.version)?;
        match config.form_faults().as_slice() {
            [] => Ok(config),
            faults => Err(source.error(faults)),
        }
    }

    fn form_faults(&self) -> Vec<Fault> {
        let mut faults: Vec<_> = self
            .rule
            .iter()
            .enumerate()
            .filter_map(|(index, rule)| rule.form_fault(index))
            .collect();
        let mut ids = HashSet::new();
        for (index, rule) in self
            .rule
            .iter()
            .enumerate()
            .filter(|(_, rule)| !ids.insert(rule.id.as_str()))
        {
            faults.push(Fault::new(
                format!("rule/{index}/id"),
                format!("another rule has the id `{}`", rule.id),
            ));
        }
        for (index, command) in self.command.iter().enumerate() {
            if !crate::base::text::is_name(&command.name) {
                faults.push(
                    Fault::new(
                        format!("command/{index}/name"),
                        "this can't be a command's name",
                    )
                    .help("use letters, digits, `-` and `_`"),
                );
            } else if command.time_limit().is_none() {
                faults.push(Fault::new(
                    format!("command/{index}/timeout"),
                    "this is not a duration such as 30s",
                ));
            }
        }
        for (index, _) in self.hook.iter().enumerate().filter(|(_, hook)| {
            !["command", "type"]
                .iter()
                .any(|key| hook.options.contains_key(*key))
        }) {
            faults.push(Fault::new(format!("hook/{index}"), "missing key `command`"));
        }
        faults.extend(
            self.ignore
                .iter()
                .filter_map(|glob| Some(Fault::new("ignore", globs::fault(glob)?))),
        );
        if self
            .budget
            .as_ref()
            .is_some_and(|budget| budget.threshold() == 0)
        {
            faults.push(
                Fault::new("budget/threshold", "the threshold must be above 0")
                    .help("to have no budget, remove [budget]"),
            );
        }
        faults
    }
}

impl CustomCommand {
    pub fn time_limit(&self) -> Option<std::time::Duration> {
        crate::base::scalar::duration(self.timeout.as_ref().map_or("1m", |limit| &limit.0))
    }
}
