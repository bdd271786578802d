//! Slash commands: which there are, and what each does.

mod own;
mod reader;

use anyhow::Result;

use super::table::START;
use super::{Answer, Context, Param, VERBS, Verb, Who};
use crate::base::text;
use crate::game::{GameDef, Library};
use crate::manifest::{CustomCommand, Manifest};
use crate::project::Project;
pub use reader::Typed;

pub struct Command {
    pub name: String,
    pub about: String,
    pub hint: String,
    pub target: Target,
}

pub enum Target {
    Verb(&'static Verb),
    /// Starts the game of this name.
    Start(String),
    Own(CustomCommand),
}

/// Every command of a project. Of two with one name, the first counts.
pub fn all(library: &Library, config: &Manifest) -> Vec<Command> {
    let mut commands: Vec<_> = VERBS
        .iter()
        .filter_map(|verb| Some(Command::of_verb(verb.slash?, verb)))
        .collect();
    commands.retain(|command| config.budget.is_some() || !command.is_of_budget());
    commands.extend(library.defs().flat_map(of_game));
    commands.extend(config.command.iter().map(|own| {
        Command {
            name: own.name.clone(),
            about: own
                .description
                .clone()
                .unwrap_or_else(|| format!("Run {}", own.name)),
            hint: own.argument_hint.clone().unwrap_or_default(),
            target: Target::Own(own.clone()),
        }
    }));
    let mut names = std::collections::HashSet::new();
    commands.retain(|command| {
        text::is_name(&command.name) && names.insert(command.name.to_lowercase())
    });
    commands
}

pub fn of_verb(name: &str) -> Option<Command> {
    VERBS.iter().find_map(|verb| {
        Some(Command::of_verb(
            verb.slash
                .filter(|slash| slash.eq_ignore_ascii_case(name))?,
            verb,
        ))
    })
}

/// A broken manifest or game mustn't take `abort` with it, so the table is tried first.
pub fn find(project: &Project, name: &str) -> Option<Command> {
    of_verb(name).or_else(|| {
        let (library, no_config) = (
            Library::of_project(project.path(), crate::project::GAMES_FOLDER),
            Manifest::default(),
        );
        let named = |commands: Vec<Command>| {
            commands
                .into_iter()
                .find(|command| command.name.to_lowercase() == name.to_lowercase())
        };
        // A game that doesn't load still answers, with its error, and a run keeps the commands that it began with.
        let of_broken = || {
            let broken = library.games().iter().filter(|file| file.def().is_none());
            let mut commands: Vec<_> = broken
                .map(|file| Command::starting(&file.name, &file.name, String::new(), String::new()))
                .collect();
            if !commands.is_empty() {
                commands.extend(Library::bundled().defs().flat_map(of_game));
            }
            named(commands)
        };
        let of_run = || named(of_game(&project.store.peek().ok()??.internal.definition));
        named(all(&library, project.config().unwrap_or(&no_config)))
            .or_else(of_broken)
            .or_else(of_run)
    })
}

fn of_game(def: &GameDef) -> Vec<Command> {
    let options = def.vars.iter().filter(|(_, var)| !var.one_of.is_empty());
    let hint = options
        .map(|(name, var)| format!(" [--{name} {}]", var.one_of.join("|")))
        .collect::<String>();
    let about = format!("Start {}: {}", def.name, def.description)
        .trim_end_matches([':', ' '])
        .to_owned();
    let shortcuts = def.shortcuts.iter().filter_map(|shortcut| {
        let general = of_verb(&format!("game-{}", shortcut.suffix()))?;
        Some(Command {
            name: format!("{}-{}", def.name, shortcut.suffix()),
            ..general
        })
    });
    [Command::starting(
        def.start_command(),
        &def.name,
        about,
        format!("[goal]{hint}"),
    )]
    .into_iter()
    .chain(shortcuts)
    .collect()
}

impl Command {
    fn of_verb(name: &str, verb: &'static Verb) -> Self {
        let hint = text::join(verb.params.iter().map(Param::hint), " ");
        Self {
            name: name.to_owned(),
            about: verb.about.to_owned(),
            hint,
            target: Target::Verb(verb),
        }
    }

    fn starting(name: &str, game: &str, about: String, hint: String) -> Self {
        Self {
            name: name.to_owned(),
            about,
            hint,
            target: Target::Start(game.to_owned()),
        }
    }

    pub fn verb(&self) -> Option<&'static Verb> {
        match self.target {
            Target::Verb(verb) => Some(verb),
            Target::Start(_) => Some(&START),
            Target::Own(_) => None,
        }
    }

    pub fn is_a_persons(&self) -> bool {
        self.verb().is_some_and(|verb| verb.who != Who::Anyone)
    }

    pub fn goes_on(&self) -> bool {
        self.verb().is_some_and(|verb| verb.goes_on)
    }

    pub fn is_of_budget(&self) -> bool {
        self.verb()
            .is_some_and(|verb| verb.name.starts_with("budget"))
    }

    pub fn is_start(&self) -> bool {
        self.verb().is_some_and(|verb| verb.name == START.name)
    }

    pub fn call(&self, context: &Context, typed: &str) -> Result<Answer> {
        let (game, rest) = match &self.target {
            Target::Own(command) => return own::run(context.project, command, typed),
            Target::Verb(verb) if !self.is_start() => {
                return verb.call(context, &reader::read(verb.params, None, typed)?);
            }
            Target::Verb(_) => typed
                .trim()
                .split_once(char::is_whitespace)
                .unwrap_or((typed.trim(), "")),
            Target::Start(game) => (game.as_str(), typed),
        };
        let library = Library::of_project(context.project.path(), crate::project::GAMES_FOLDER);
        anyhow::ensure!(
            !game.is_empty(),
            "say which game: {}",
            text::join(library.games().iter().map(|file| &file.name), ", ")
        );
        let mut args = reader::read(&START.params[1..], Some(library.find(game)?.get()?.1), rest)?;
        args.add("game", game);
        START.call(context, &args)
    }
}
