//! What judging a gate comes to. These types are stored in `state.json` and in the journal.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A gate as it was last judged.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Gate {
    /// Every criterion is met, and there is no breach.
    pub passed: bool,
    /// The descriptions of what isn't met.
    pub missing: Vec<String>,
    pub criteria: Vec<CriterionResult>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct CriterionResult {
    pub id: String,
    pub description: String,
    pub state: CriterionState,
    pub detail: String,
}

/// In order of how near the criterion is to holding.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum CriterionState {
    Unmet,
    NotRun,
    Stale,
    Met,
}

/// What a gate command did, bound to the snapshot that it started on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Evidence {
    pub passed: bool,
    pub snapshot: String,
    /// The rest of a sentence that starts with the command, such as "failed with exit 1".
    pub result: String,
}

impl Gate {
    pub fn new(criteria: Vec<CriterionResult>, has_breach: bool) -> Self {
        let unmet = criteria.iter().filter(|result| !result.is_met());
        let mut missing: Vec<_> = unmet.map(|result| result.description.clone()).collect();
        if has_breach {
            missing.push("Breach undone or accepted".to_owned());
        }
        Self {
            passed: missing.is_empty(),
            missing,
            criteria,
        }
    }

    pub fn met_count(&self) -> usize {
        self.criteria
            .iter()
            .filter(|result| result.is_met())
            .count()
    }
}

impl CriterionResult {
    pub fn is_met(&self) -> bool {
        self.state == CriterionState::Met
    }
}

impl CriterionState {
    pub fn word(self) -> &'static str {
        match self {
            Self::Unmet => "unmet",
            Self::NotRun => "not run",
            Self::Stale => "stale",
            Self::Met => "met",
        }
    }
}
