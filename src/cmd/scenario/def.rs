//! A `<game>.scenarios.toml`, and the scripts that it comes to once each scenario has inherited the
//! steps of the one that it comes after.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Component, Path};

use schemars::JsonSchema;
use serde::Deserialize;

use crate::base::scalar::Scalar;
use crate::base::source::Fault;
use crate::base::text;
use crate::run::Status;

/// Steps to play against a game, each with what should come of it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(title = "phasegate scenarios")]
pub struct Scenarios {
    /// The vars of every scenario.
    #[serde(default)]
    vars: BTreeMap<String, Scalar>,
    /// The scratch project's files, by path. They are committed before the game starts.
    #[serde(default)]
    files: BTreeMap<String, String>,
    scenario: Vec<Scenario>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Scenario {
    name: String,
    goal: Option<String>,
    /// Another scenario, whose steps are played first.
    after: Option<String>,
    #[serde(default)]
    vars: BTreeMap<String, Scalar>,
    #[serde(default)]
    files: BTreeMap<String, String>,
    steps: Vec<Step>,
}

/// One of `write`, `run`, `tool`, `person` and `stop`, and what to expect.
#[derive(Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Step {
    /// The agent writes `content` to this file.
    write: Option<String>,
    content: Option<String>,
    /// The agent runs this shell line.
    run: Option<String>,
    /// The agent calls this tool, which does nothing.
    tool: Option<String>,
    /// A person types this prompt or slash command.
    person: Option<String>,
    /// The agent tries to end its turn.
    #[serde(default)]
    stop: bool,
    /// Whether the person says yes, if they are asked about the call.
    #[serde(default)]
    pub answer: bool,
    #[serde(default)]
    pub verdict: Verdict,
    /// How many findings the gate has afterwards.
    pub findings: Option<usize>,
    /// The exit code of `run`.
    pub exit: Option<i32>,
    /// Words that the hook or the command must say.
    pub says: Option<String>,
    /// The phase afterwards.
    pub phase: Option<String>,
    pub status: Option<Status>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    #[default]
    Pass,
    /// The call is refused, or the stop is held.
    Refuse,
    Ask,
    /// It runs, and makes a forbidden change.
    Breach,
}

#[derive(Clone)]
pub enum StepAction {
    Write(String, String),
    Run(String),
    Tool(String),
    Person(String),
    Stop,
}

/// A scenario with all that it inherits.
#[derive(Default)]
pub struct Script {
    pub name: String,
    pub goal: String,
    pub vars: BTreeMap<String, String>,
    pub files: BTreeMap<String, String>,
    pub steps: Vec<(StepAction, Step)>,
}

impl Verdict {
    pub fn word(self) -> &'static str {
        match self {
            Self::Pass => "pass",
            Self::Refuse => "refuse",
            Self::Ask => "ask",
            Self::Breach => "breach",
        }
    }

    /// What `demo` shows after a step.
    pub fn mark(self) -> &'static str {
        match self {
            Self::Pass => "",
            Self::Refuse => "  [refused]",
            Self::Ask => "  [asked]",
            Self::Breach => "  [breach]",
        }
    }
}

impl fmt::Display for StepAction {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Write(path, _) => write!(f, "the agent writes {path}"),
            Self::Run(line) => write!(
                f,
                "the agent runs `{}`",
                text::clip(&text::one_line(line), 100)
            ),
            Self::Tool(name) => write!(f, "the agent calls {name}"),
            Self::Person(prompt) => write!(f, "the person types {prompt}"),
            Self::Stop => write!(f, "the agent stops"),
        }
    }
}

impl Step {
    /// `None` unless the step has exactly one action.
    fn action(&self) -> Option<StepAction> {
        let content = self.content.clone().unwrap_or_default();
        let given = [
            self.write
                .clone()
                .map(|path| StepAction::Write(path, content)),
            self.run.clone().map(StepAction::Run),
            self.tool.clone().map(StepAction::Tool),
            self.person.clone().map(StepAction::Person),
            self.stop.then_some(StepAction::Stop),
        ];
        let mut actions: Vec<_> = given.into_iter().flatten().collect();
        if actions.len() == 1 {
            actions.pop()
        } else {
            None
        }
    }
}

impl Scenarios {
    pub fn scripts(&self) -> Result<Vec<Script>, Fault> {
        (0..self.scenario.len())
            .map(|index| self.script(index))
            .collect()
    }

    fn script(&self, index: usize) -> Result<Script, Fault> {
        let mut script = Script {
            files: self.files.clone(),
            ..Script::default()
        };
        script.add_vars(&self.vars);
        for ancestor in self.ancestry(index)? {
            script.add(ancestor, &self.scenario[ancestor])?;
        }

        let written = script
            .steps
            .iter()
            .filter_map(|(_, step)| step.write.as_ref());
        if let Some(path) = script
            .files
            .keys()
            .chain(written)
            .find(|path| !stays_inside(path))
        {
            let message = format!("`{path}` lies outside the scratch project");
            return Err(Fault::new(format!("scenario/{index}/name"), message));
        }
        Ok(script)
    }

    /// The scenarios whose steps make up this one, in the order in which they are played.
    fn ancestry(&self, index: usize) -> Result<Vec<usize>, Fault> {
        let names = || self.scenario.iter().map(|scenario| scenario.name.as_str());
        let mut chain = vec![index];
        while let Some(name) = &self.scenario[chain[0]].after {
            let at = format!("scenario/{}/after", chain[0]);
            let Some(earlier) = names().position(|other| other == name) else {
                return Err(Fault::new(at, format!("there is no scenario `{name}`"))
                    .help(text::choices(name, names())));
            };
            if chain.contains(&earlier) {
                return Err(Fault::new(
                    at,
                    "these scenarios come after each other in a circle",
                ));
            }
            chain.insert(0, earlier);
        }
        Ok(chain)
    }
}

impl Script {
    fn add(&mut self, index: usize, scenario: &Scenario) -> Result<(), Fault> {
        self.name.clone_from(&scenario.name);
        if let Some(goal) = &scenario.goal {
            self.goal.clone_from(goal);
        }
        self.add_vars(&scenario.vars);
        self.files.extend(scenario.files.clone());
        for (position, step) in scenario.steps.iter().enumerate() {
            let Some(action) = step.action() else {
                let message =
                    "a step needs exactly one of `write`, `run`, `tool`, `person` and `stop`";
                return Err(Fault::new(
                    format!("scenario/{index}/steps/{position}"),
                    message,
                ));
            };
            self.steps.push((action, step.clone()));
        }
        Ok(())
    }

    fn add_vars(&mut self, vars: &BTreeMap<String, Scalar>) {
        for (name, value) in vars {
            self.vars.insert(name.clone(), value.0.clone());
        }
    }
}

fn stays_inside(path: &str) -> bool {
    Path::new(path)
        .components()
        .all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
}
