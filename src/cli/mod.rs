//! The command line: clap, and the terminal.

mod command;
#[cfg(test)]
mod generated;
mod terminal;

use std::io::{IsTerminal, Read};
use std::process::ExitCode;

use anyhow::Result;

use crate::host::{self, ClaudeCode};
use crate::project::{Host, Project};
use crate::run::Actor;
use crate::verb::{Answer, Args, Context, Verb};
use command::Chosen;

/// Runs the `phasegate` command line. The exit code is 0 for done, 1 for a closed gate or a finding, 2 for an error.
pub fn main() -> ExitCode {
    let args: Vec<_> = std::env::args_os().collect();
    // These two run hundreds of times an hour, and have no arguments to parse.
    let chosen = match args.as_slice() {
        [_, only] if only == "hook" => Chosen::Hook,
        [_, only] if only == "statusline" => Chosen::StatusLine,
        _ => command::parse(args),
    };
    let answer = match chosen {
        Chosen::Hook => Ok(Answer::data(
            host::hook(std::io::stdin().lock()).unwrap_or_default(),
        )),
        Chosen::StatusLine => {
            let stdin = std::io::stdin();
            Ok(Answer::data(
                host::statusline(
                    stdin
                        .lock()
                        .take(if stdin.is_terminal() { 0 } else { u64::MAX }),
                )
                .unwrap_or_default(),
            ))
        }
        Chosen::Completions(shell) => Ok(Answer::data(command::completions(shell))),
        Chosen::Verb(verb, args) => call(verb, &args),
    };
    match answer {
        Ok(answer) => {
            if answer.is_data {
                terminal::data(&answer.text)
            } else {
                terminal::say(&answer.text)
            }
            ExitCode::from(u8::from(!answer.done))
        }
        Err(error) => {
            terminal::error(&format!("{error:#}"));
            ExitCode::from(2)
        }
    }
}

fn call(verb: &Verb, args: &Args) -> Result<Answer> {
    let cwd = std::env::current_dir()?;
    let project = Project::find(&cwd, &ClaudeCode);
    let is_marked = std::env::var_os(ClaudeCode.marker_variable()).is_some();
    let actor = if is_marked || project.is_below_agent() {
        Actor::Agent
    } else {
        Actor::Person
    };
    verb.call(
        &Context {
            project: &project,
            cwd: &cwd,
            actor,
            event_key: None,
            slash_prefix: "",
            say: &terminal::say,
        },
        args,
    )
}
