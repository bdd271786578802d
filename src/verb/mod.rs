//! The verbs. A slash command and its CLI verb are one function, listed once in [`VERBS`].

mod abort;
mod accept;
pub mod advance;
mod approve;
mod args;
mod back;
mod budget;
mod check;
mod context;
mod finish;
mod games;
mod graph;
mod history;
mod lint;
mod new;
mod pause;
mod resume;
mod set;
mod skip;
pub mod slash;
mod start;
mod stats;
mod status;
mod table;
mod validate;

use anyhow::Result;

pub use args::{Args, Kind, Param};
pub use context::{Answer, Context};
pub use table::VERBS;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Who {
    Anyone,
    Person,
    /// The slash command is a person's. On the command line the agent may use it too, as far as the game allows.
    PersonOrGame,
}

pub struct Verb {
    /// As on the command line: one word, or two for `budget reset`.
    pub name: &'static str,
    pub slash: Option<&'static str>,
    pub who: Who,
    /// Whether the slash command's prompt goes on to the model.
    pub goes_on: bool,
    pub about: &'static str,
    pub params: &'static [Param],
    /// What follows `phasegate` in each example.
    pub examples: &'static [&'static str],
    run: fn(&Context, &Args) -> Result<Answer>,
}

impl Verb {
    pub const fn new(
        name: &'static str,
        about: &'static str,
        run: fn(&Context, &Args) -> Result<Answer>,
    ) -> Self {
        Self {
            name,
            slash: None,
            who: Who::Anyone,
            goes_on: false,
            about,
            params: &[],
            examples: &[],
            run,
        }
    }

    pub const fn slash(self, name: &'static str, who: Who) -> Self {
        Self {
            slash: Some(name),
            who,
            ..self
        }
    }

    pub const fn goes_on(self) -> Self {
        Self {
            goes_on: true,
            ..self
        }
    }

    pub const fn params(self, params: &'static [Param]) -> Self {
        Self { params, ..self }
    }

    pub const fn examples(self, examples: &'static [&'static str]) -> Self {
        Self { examples, ..self }
    }

    pub fn call(&self, context: &Context, args: &Args) -> Result<Answer> {
        anyhow::ensure!(
            self.who != Who::Person || context.is_person(),
            self.is_a_persons()
        );
        (self.run)(context, args)
    }

    /// What the agent is told when it reaches for a person's verb.
    pub fn is_a_persons(&self) -> String {
        format!(
            "`phasegate {}` is a person's command, and can't be run from inside an agent's session.\nNext: the person can type /{} there, or run it in another terminal.",
            self.name,
            self.slash.unwrap_or_default()
        )
    }
}
