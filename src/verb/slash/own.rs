//! A `[[command]]` of the manifest.

use anyhow::{Context, Result};

use super::reader;
use crate::base::process;
use crate::base::{platform, text};
use crate::manifest::CustomCommand;
use crate::project::Project;
use crate::verb::Answer;

/// The host shows an answer of this many characters whole.
const MAX_SHOWN: usize = 19_000;

pub fn run(project: &Project, command: &CustomCommand, typed: &str) -> Result<Answer> {
    // The arguments are the shell's parameters, and never part of its script.
    let mut shell = platform::shell(&command.run);
    shell
        .arg(&command.name)
        .args(reader::words(typed))
        .current_dir(project.path());
    let finished = process::run(shell, None, command.time_limit().unwrap_or_default())
        .with_context(|| format!("cannot start /{}", command.name))?;
    let output = text::clip(finished.output.trim_end(), MAX_SHOWN);
    Ok(Answer::done(
        match (finished.exit.is_success(), output.is_empty()) {
            (true, true) => format!("/{} printed nothing.", command.name),
            (true, false) => output.into_owned(),
            (false, _) => format!("{output}\n/{} {}.", command.name, finished.exit)
                .trim_start()
                .to_owned(),
        },
    ))
}
