//! A `[[command]]` table: a project's own slash command, which runs a shell line.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::base::scalar::{self, Scalar};
use crate::base::source::Fault;
use crate::base::text;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);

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

impl CustomCommand {
    /// How long it may run. `None` when `timeout` is not a duration.
    pub fn time_limit(&self) -> Option<Duration> {
        match &self.timeout {
            Some(Scalar(limit)) => scalar::duration(limit),
            None => Some(DEFAULT_TIMEOUT),
        }
    }

    /// What is wrong with the command, which is at `index` among the manifest's commands.
    pub(super) fn fault(&self, index: usize) -> Option<Fault> {
        if !text::is_name(&self.name) {
            let at = format!("command/{index}/name");
            let fault = Fault::new(at, "this can't be a command's name");
            return Some(fault.help("use letters, digits, `-` and `_`"));
        }
        if self.time_limit().is_none() {
            let at = format!("command/{index}/timeout");
            return Some(Fault::new(at, "this is not a duration such as 30s"));
        }
        None
    }
}
