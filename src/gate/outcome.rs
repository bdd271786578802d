use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A gate as it was last judged.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Gate {
    /// Every criterion is met, and there is no breach.
    pub passed: bool,
    /// The descriptions of what isn't met.
    pub missing: Vec<String>,
    pub criteria: Vec<Outcome>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Outcome {
    pub id: String,
    pub description: String,
    pub state: CriterionState,
    pub detail: String,
}

/// In order of how near it is to holding.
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
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Evidence {
    pub passed: bool,
    pub snapshot: String,
    /// Reads on from the command: "failed with exit 1".
    pub result: String,
}

impl Gate {
    pub fn new(criteria: Vec<Outcome>, breached: bool) -> Self {
        let unmet = criteria
            .iter()
            .filter(|outcome| !outcome.is_met())
            .map(|outcome| outcome.description.clone());
        let missing: Vec<_> = unmet
            .chain(breached.then(|| "Breach undone or accepted".to_owned()))
            .collect();
        Self {
            passed: missing.is_empty(),
            missing,
            criteria,
        }
    }

    pub fn met(&self) -> usize {
        self.criteria
            .iter()
            .filter(|outcome| outcome.is_met())
            .count()
    }
}

impl Outcome {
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
