//! Carries a typed command out.

use anyhow::{Context as _, anyhow};

use super::{reader, tokens};
use crate::base::{platform, process, text};
use crate::cmd::cli::{self, Choice, Chosen};
use crate::cmd::context::Context;
use crate::cmd::hook::Session;
use crate::cmd::slash_param::Param;
use crate::engine::commands::{Command, Target};
use crate::engine::verbs::START;
use crate::engine::{Answer, Caller, Project, Result};
use crate::manifest::CustomCommand;
use crate::render;

pub fn run(session: &Session, caller: &Caller, command: &Command, typed: &str) -> Result<Answer> {
    let (verb, game, typed) = match &command.target {
        Target::Custom(custom) => return run_custom(session, caller.project, custom, typed),
        Target::Start(game) => (START.name, Some(game.as_str()), typed),
        Target::Verb(_) if command.is_start() => {
            let (game, rest) = typed.split_once(char::is_whitespace).unwrap_or((typed, ""));
            (START.name, Some(game), rest)
        }
        Target::Verb(verb) => (verb.name, None, typed),
    };
    let command_line = cli::command();
    let params = Param::all_of(Param::find_verb(&command_line, verb));
    let arguments = match game {
        Some(game) => read_start(caller.project, &params, game, typed)?,
        None => reader::read(&params, None, typed)?,
    };

    let mut argv: Vec<_> = std::iter::once("phasegate")
        .chain(verb.split(' '))
        .map(str::to_owned)
        .collect();
    argv.extend(arguments.options);
    argv.push("--".to_owned());
    argv.extend(arguments.positional);
    let Chosen {
        name,
        choice: Choice::Verb(chosen),
    } = cli::chosen(&command_line.try_get_matches_from(argv)?)?
    else {
        return Err(anyhow!("`{verb}` is no verb").into());
    };
    let context = Context {
        caller: *caller,
        cwd: session.cwd,
        words: session.words,
        is_in_session: true,
        say: &|_| {},
        command_line: cli::command,
    };
    cli::run(&context, &name, chosen)
}

/// Each of the game's vars is a flag too, so the game has to be known before the rest is read.
fn read_start(
    project: &Project,
    params: &[Param],
    game: &str,
    typed: &str,
) -> anyhow::Result<reader::Arguments> {
    let library = project.library();
    let names = library.games().iter().map(|file| &file.name);
    anyhow::ensure!(
        !game.is_empty(),
        "say which game: {}",
        text::join(names, ", ")
    );
    let (_, def) = library.find(game)?.get()?;
    let mut arguments = reader::read(&params[1..], Some(def), typed)?;
    arguments.positional.insert(0, game.to_owned());
    Ok(arguments)
}

fn run_custom(
    session: &Session,
    project: &Project,
    command: &CustomCommand,
    typed: &str,
) -> Result<Answer> {
    // The arguments are the shell's parameters, and never part of its script.
    let mut shell = platform::shell(&command.run);
    shell.arg(&command.name).current_dir(project.path());
    shell.args(tokens::split(typed).into_iter().map(|token| token.value));
    let finished = process::run(shell, None, command.time_limit().unwrap_or_default());
    let finished = finished
        .with_context(|| format!("cannot start {}{}", session.words.sigil, command.name))?;
    Ok(Answer::text(render::custom_command(
        session.words,
        &command.name,
        &finished,
    )))
}
