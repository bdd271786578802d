use std::time::Duration;

use anyhow::{Result, anyhow};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Criterion;
use crate::base::globs::Globs;
use crate::base::text;

/// A game with its vars filled in. It has at least one phase, and every index in it is one of its phases.
#[derive(Clone, Debug)]
pub struct Game {
    pub name: String,
    pub notes: Option<String>,
    pub phases: Vec<Phase>,
}

#[derive(Clone, Debug)]
pub struct Phase {
    pub name: String,
    pub brief: String,
    pub write: Globs,
    pub deny_commands: Vec<String>,
    pub deny_tools: Vec<String>,
    pub gated_commands: Vec<String>,
    pub unknown: UnknownCallPolicy,
    pub auto: bool,
    pub next: Vec<Next>,
    pub back: Vec<usize>,
    pub attempts: Option<u32>,
    pub time: Option<Duration>,
    pub stop_holds: u32,
    pub criteria: Vec<Criterion>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Next {
    Phase(usize),
    End,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum UnknownCallPolicy {
    /// It runs, and a forbidden change that it makes is a breach.
    #[default]
    Watch,
    /// The person is asked, and then it is watched.
    Ask,
    Deny,
}

impl Game {
    pub fn name_of(&self, next: Next) -> &str {
        match next {
            Next::Phase(index) => &self.phases[index].name,
            Next::End => "end",
        }
    }

    /// The phase that a person means by a name or a number.
    pub fn phase_named(&self, typed: &str) -> Result<usize> {
        let by_number = typed
            .parse::<usize>()
            .ok()
            .and_then(|n| n.checked_sub(1))
            .filter(|n| *n < self.phases.len());
        self.phases
            .iter()
            .position(|phase| text::same_name(&phase.name, typed))
            .or(by_number)
            .ok_or_else(|| {
                let names = self.phases.iter().map(|phase| phase.name.as_str());
                anyhow!(
                    "{} has no phase `{typed}`; {}",
                    self.name,
                    text::choices(typed, names)
                )
            })
    }
}

impl Phase {
    pub fn restricts_writes(&self) -> bool {
        !self.write.is_everything()
    }

    /// Where the gate leads, if there is no choice to make.
    pub fn only_next(&self) -> Option<Next> {
        (self.next.len() == 1).then(|| self.next[0])
    }

    /// Every criterion, with those inside an `any_of`.
    pub fn all_criteria(&self) -> impl Iterator<Item = &Criterion> {
        self.criteria.iter().flat_map(Criterion::with_parts)
    }
}
