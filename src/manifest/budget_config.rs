//! The `[budget]` table, whose presence turns the change budget on.

use schemars::JsonSchema;
use serde::Deserialize;

use super::count::Count;
use crate::base::scalar::Strings;
use crate::base::source::Fault;

const DEFAULT_THRESHOLD: u32 = 400;

/// Stops writes when too much change is unreviewed.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct BudgetConfig {
    /// Points of change at which writes stop. The default is 400.
    threshold: Option<Count>,
    /// Globs, as in `.gitignore`, of more files that cost nothing.
    pub free: Strings,
}

impl BudgetConfig {
    pub fn threshold(&self) -> u32 {
        self.threshold.map_or(DEFAULT_THRESHOLD, |count| count.0)
    }

    pub(super) fn fault(&self) -> Option<Fault> {
        if self.threshold() > 0 {
            return None;
        }
        let fault = Fault::new("budget/threshold", "the threshold must be above 0");
        Some(fault.help("to have no budget, remove [budget]"))
    }
}
