//! Describes each of a project's commands for its stub, from clap's own help for the verb.

use super::context::Context;
use super::slash_param::Param;
use crate::base::text;
use crate::engine::commands::{self, Command, Target};
use crate::game::{GameDef, Library};
use crate::host::{Stub, StubFallback};
use crate::manifest::Manifest;

pub fn all(context: &Context, library: &Library, manifest: &Manifest) -> Vec<Stub> {
    let command_line = (context.command_line)();
    let commands = commands::all(library, manifest).into_iter();
    commands
        .map(|command| stub(command, &command_line, library))
        .collect()
}

fn stub(command: Command, command_line: &clap::Command, library: &Library) -> Stub {
    let (description, argument_hint) = match &command.target {
        Target::Verb(verb) => of_verb(command_line, verb.name),
        Target::Start(game) => library
            .defs()
            .find(|def| def.name == *game)
            .map(of_game)
            .unwrap_or_default(),
        Target::Custom(custom) => (
            custom
                .description
                .clone()
                .unwrap_or_else(|| format!("Run {}", custom.name)),
            custom.argument_hint.clone().unwrap_or_default(),
        ),
    };
    let fallback = match command.verb() {
        _ if command.continues() => StubFallback::Continue,
        Some(verb) if !command.is_person_only() => StubFallback::RunVerb(verb.name),
        _ => StubFallback::TellPerson,
    };
    Stub {
        name: command.name,
        description,
        argument_hint,
        fallback,
    }
}

fn of_verb(command_line: &clap::Command, name: &str) -> (String, String) {
    let verb = Param::find_verb(command_line, name);
    let about = verb
        .get_about()
        .map(ToString::to_string)
        .unwrap_or_default();
    (
        about,
        text::join(Param::all_of(verb).iter().map(Param::hint), " "),
    )
}

fn of_game(def: &GameDef) -> (String, String) {
    let description = format!("Start {}: {}", def.name, def.description);
    let mut hint = "[goal]".to_owned();
    for (name, var) in def.vars.iter().filter(|(_, var)| !var.one_of.is_empty()) {
        hint += &format!(" [--{name} {}]", var.one_of.join("|"));
    }
    (description.trim_end_matches([':', ' ']).to_owned(), hint)
}
