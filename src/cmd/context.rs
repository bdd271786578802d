//! What a verb gets besides its arguments.

use std::path::Path;

use crate::engine::{Answer, Caller, Project, Report, Result, Vocabulary};
use crate::render;

pub struct Context<'a> {
    pub caller: Caller<'a>,
    pub cwd: &'a Path,
    /// How the person who reads the answer types our commands.
    pub words: Vocabulary,
    /// Whether the verb was typed as a command in an agent's session.
    pub is_in_session: bool,
    /// Shows a line at once, for a verb that takes a while.
    pub say: &'a dyn Fn(&str),
    /// Builds the whole command line, from which stubs take their help.
    pub command_line: fn() -> clap::Command,
}

impl<'a> Context<'a> {
    pub fn project(&self) -> &'a Project {
        self.caller.project
    }

    /// Words what one of the engine's moves has done.
    pub fn answer(&self, report: Result<Report>) -> Result<Answer> {
        Ok(render::report(self.words, &report?))
    }
}

/// The words of an argument that is free text.
pub fn prose(words: &[String]) -> String {
    words.join(" ").trim().to_owned()
}
