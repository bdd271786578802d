//! A `<game>.scenarios.toml`.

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
    #[serde(default)]
    pub verdict: Verdict,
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
pub enum Deed {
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
    pub steps: Vec<(Deed, Step)>,
}

impl Verdict {
    pub fn word(self) -> &'static str {
        ["pass", "refuse", "ask", "breach"][self as usize]
    }

    pub fn mark(self) -> &'static str {
        ["", "  [refused]", "  [asked]", "  [breach]"][self as usize]
    }
}

impl fmt::Display for Deed {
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
    fn deed(&self) -> Option<Deed> {
        let write = self
            .write
            .clone()
            .map(|path| Deed::Write(path, self.content.clone().unwrap_or_default()));
        let others = [
            self.run.clone().map(Deed::Run),
            self.tool.clone().map(Deed::Tool),
            self.person.clone().map(Deed::Person),
        ];
        let mut deeds = [write, self.stop.then_some(Deed::Stop)]
            .into_iter()
            .chain(others)
            .flatten();
        deeds.next().filter(|_| deeds.next().is_none())
    }
}

impl Scenarios {
    pub fn scripts(&self) -> Result<Vec<Script>, Fault> {
        (0..self.scenario.len())
            .map(|index| self.script(index))
            .collect()
    }

    fn script(&self, index: usize) -> Result<Script, Fault> {
        let mut chain = vec![index];
        while let Some((last, name)) = chain
            .last()
            .and_then(|last| Some((*last, self.scenario[*last].after.as_ref()?)))
        {
            let fault = |message: String| Fault::new(format!("scenario/{last}/after"), message);
            let names = self.scenario.iter().map(|scenario| scenario.name.as_str());
            let earlier = names.clone().position(|other| other == name);
            let earlier = earlier.ok_or_else(|| {
                fault(format!("there is no scenario `{name}`")).help(text::choices(name, names))
            })?;
            if chain.contains(&earlier) {
                return Err(fault(
                    "these scenarios come after each other in a circle".to_owned(),
                ));
            }
            chain.push(earlier);
        }
        let plain = |vars: &BTreeMap<String, Scalar>| {
            vars.clone()
                .into_iter()
                .map(|(name, value)| (name, value.0))
        };
        let mut script = Script {
            vars: plain(&self.vars).collect(),
            files: self.files.clone(),
            ..Script::default()
        };
        for (index, scenario) in chain
            .into_iter()
            .rev()
            .map(|index| (index, &self.scenario[index]))
        {
            script.name.clone_from(&scenario.name);
            script.goal = scenario.goal.clone().unwrap_or(script.goal);
            script.vars.extend(plain(&scenario.vars));
            script.files.extend(scenario.files.clone());
            for (position, step) in scenario.steps.iter().enumerate() {
                let fault = || {
                    Fault::new(
                        format!("scenario/{index}/steps/{position}"),
                        "a step needs exactly one of `write`, `run`, `tool`, `person` and `stop`",
                    )
                };
                script
                    .steps
                    .push((step.deed().ok_or_else(fault)?, step.clone()));
            }
        }
        let written = script
            .steps
            .iter()
            .filter_map(|(_, step)| step.write.as_ref());
        let is_inside = |path: &&String| {
            Path::new(path)
                .components()
                .all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
        };
        match script
            .files
            .keys()
            .chain(written)
            .find(|path| !is_inside(path))
        {
            Some(path) => Err(Fault::new(
                format!("scenario/{index}/name"),
                format!("`{path}` lies outside the scratch project"),
            )),
            None => Ok(script),
        }
    }
}
