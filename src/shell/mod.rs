//! A Bash command line → actions.
//!
//! `syntax` parses the line, and a `Reader` walks the tree as the shell would, with what it knows of folders and
//! variables. Each program is looked up in `table`; those that no row can describe have their code in `programs`.

mod braces;
mod control_flow;
mod dispatch;
mod effects;
mod entry;
mod expand;
mod file_system;
mod glob;
mod limits;
mod options;
mod parameter;
mod program;
mod programs;
mod reader;
mod scope;
mod simple_command;
mod stdin;
mod syntax;
mod table;
#[cfg(test)]
mod tests;
mod value;

use std::path::Path;

use crate::action::Action;
pub use limits::TooComplex;
pub use program::Program;
use reader::Reader;

/// Where a line runs.
pub struct Context<'a> {
    pub cwd: &'a Path,
    pub home: Option<&'a Path>,
    /// The project's own entries, which win over the built-in table.
    pub programs: &'a [Program],
    /// The variables by which an agent's shell is told from a person's. A line that sets one is
    /// reported as running `env NAME=value`.
    pub marker_variables: &'a [&'a str],
}

/// What `line` may do, in order. It looks at the file system, and runs nothing.
pub fn read(line: &str, context: &Context) -> Result<Vec<Action>, TooComplex> {
    if line.len() > limits::MAX_LENGTH {
        return Err(TooComplex::Length);
    }
    let mut reader = Reader::new(context);
    reader.script(line);
    reader.budget.outcome().map(|()| reader.actions)
}
