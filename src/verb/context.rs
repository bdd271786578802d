//! Who calls a verb and where, and what the verb answers.

use std::io::IsTerminal;
use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::project::Project;
use crate::run::{Actor, Run};
use crate::{render, watch};

pub struct Context<'a> {
    pub project: &'a Project,
    pub cwd: &'a Path,
    pub actor: Actor,
    /// The same for both deliveries of a slash command.
    pub event_key: Option<String>,
    /// What stood between the slash and the command's name.
    pub slash_prefix: &'a str,
    /// Shows a line at once, for a verb that takes a while.
    pub say: &'a dyn Fn(&str),
}

#[derive(Clone, Debug)]
pub struct Answer {
    pub text: String,
    /// False for a closed gate or a finding.
    pub done: bool,
    /// Whether the text is for a program, and so must reach it unchanged.
    pub is_data: bool,
}

impl Context<'_> {
    pub fn is_person(&self) -> bool {
        self.actor == Actor::Person
    }

    pub fn run(&self) -> Result<Run> {
        let mut run = self.project.run()?;
        run.event_key.clone_from(&self.event_key);
        Ok(run)
    }

    /// The run, with all that its watches have seen taken in.
    pub fn caught_up_run(&self) -> Result<Run> {
        let mut run = self.run()?;
        let seen = watch::catch_up(self.project, &mut run)?;
        render::breach::tell(&mut run, seen);
        Ok(run)
    }

    /// For the verbs that change protected files.
    pub fn keep_agent_out_of_run(&self, verb: &str) -> Result<()> {
        anyhow::ensure!(
            self.is_person() || !self.project.may_have_live_run(),
            render::refusal::setup(verb)
        );
        Ok(())
    }

    /// A spinner on a terminal, until it is dropped.
    pub fn progress(&self, message: String) -> ProgressBar {
        if !std::io::stderr().is_terminal() {
            return ProgressBar::hidden();
        }
        let style = ProgressStyle::with_template("{spinner} {wide_msg} {elapsed}");
        let spinner = ProgressBar::new_spinner()
            .with_style(style.unwrap_or_else(|_| ProgressStyle::default_spinner()))
            .with_message(crate::base::text::printable(&message).into_owned())
            .with_finish(ProgressFinish::AndClear);
        spinner.tick();
        spinner.enable_steady_tick(Duration::from_millis(100));
        spinner
    }
}

impl Answer {
    pub fn done(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            done: true,
            is_data: false,
        }
    }

    pub fn data(text: String) -> Self {
        Self {
            is_data: true,
            ..Self::done(text)
        }
    }

    pub fn json(value: &impl serde::Serialize) -> Result<Self> {
        Ok(Self::data(serde_json::to_string_pretty(value)?))
    }

    pub fn done_if(self, done: bool) -> Self {
        Self { done, ..self }
    }

    /// What was done, without the report that follows it.
    pub fn headline(&self) -> &str {
        self.text.split("\n\n").next().unwrap_or_default()
    }

    /// Stores the run, and answers with its notices and `text`.
    pub fn saving(run: &mut Run, text: impl Into<String>) -> Result<Self> {
        run.save()?;
        let mut parts = std::mem::take(&mut run.notices);
        parts.push(text.into());
        Ok(Self::done(parts.join("\n")))
    }

    /// Like [`Self::saving`], with a report of where the run now stands.
    pub fn with_status(run: &mut Run, headline: &str) -> Result<Self> {
        let gate = run.evaluate()?;
        let status = render::status::full(run, &gate);
        Self::saving(
            run,
            format!("{}\n\n{status}", headline.trim_end()).trim_start(),
        )
    }
}
