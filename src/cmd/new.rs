//! `phasegate new` starts a game of the project's own, from a template or from another game.

use anyhow::ensure;

use super::context::Context;
use crate::base::{disk, text};
use crate::engine::{Answer, Project, Result};
use crate::game::{GameDef, GameFile, Origin};

/// Write a game of your own to .claude/games/
#[derive(clap::Args)]
#[command(after_help = "Examples:
  phasegate new review
  phasegate new hotfix --from ulysses")]
pub struct Args {
    /// The new game's name
    name: String,
    /// Begin with a copy of this game
    #[arg(long, value_name = "GAME")]
    from: Option<String>,
}

pub fn run(context: &Context, args: Args) -> Result<Answer> {
    context.caller.ensure_may_set_up("new")?;
    Ok(Answer::text(write_game(
        context.project(),
        args.name.trim(),
        args.from.as_deref(),
    )?))
}

const TEMPLATE: &str = include_str!("../../games/template/game.toml");
const TEMPLATE_SCENARIOS: &str = include_str!("../../games/template/game.scenarios.toml");

/// A schema's file name and its text. Each goes beside the games, so that editors need no network.
type Schema = (&'static str, &'static str);
const GAME_SCHEMA: Schema = (
    "game.schema.json",
    include_str!("../../state-schema/game.schema.json"),
);
const SCENARIOS_SCHEMA: Schema = (
    "scenarios.schema.json",
    include_str!("../../state-schema/scenarios.schema.json"),
);

fn write_game(project: &Project, name: &str, from: Option<&str>) -> anyhow::Result<String> {
    ensure!(
        text::is_name(name),
        "`{name}` can't be a game's name; use letters, digits, `-` and `_`"
    );
    let folder = project.games_folder();
    let game_file = format!("{folder}/{name}.toml");
    let scenarios_file = format!("{folder}/{name}.scenarios.toml");
    let library = project.library();
    let is_taken = library
        .find(name)
        .is_ok_and(|game| matches!(game.origin, Origin::Project(_)))
        || project.path().join(&game_file).exists()
        || project.path().join(&scenarios_file).exists();
    ensure!(
        !is_taken,
        "{folder}/ already has a game `{name}`; nothing was written"
    );

    let (game, scenarios) = match from {
        Some(from) => renamed_copy(library.find(from)?, name)?,
        None => (
            TEMPLATE.replace("NAME", name),
            Some(TEMPLATE_SCENARIOS.replace("NAME", name)),
        ),
    };
    let mut lines = vec![write_with_schema(project, &game_file, &game, GAME_SCHEMA)?];
    if let Some(scenarios) = scenarios {
        lines.push(write_with_schema(
            project,
            &scenarios_file,
            &scenarios,
            SCENARIOS_SCHEMA,
        )?);
    }
    lines.push(format!(
        "Next: edit it, then run `phasegate validate {name}` and `phasegate test {name}`. \
         `phasegate sync --apply` adds its slash command."
    ));
    Ok(lines.join("\n"))
}

fn write_with_schema(
    project: &Project,
    file: &str,
    text: &str,
    schema: Schema,
) -> anyhow::Result<String> {
    let (schema_name, schema_text) = schema;
    let path = project.path().join(file);
    let body: String = text
        .split_inclusive('\n')
        .filter(|line| !line.starts_with("#:schema"))
        .collect();
    disk::rewrite(&path.with_file_name(schema_name), schema_text.as_bytes())?;
    disk::rewrite(
        &path,
        format!("#:schema ./{schema_name}\n{body}").as_bytes(),
    )?;
    Ok(format!("Wrote {file}"))
}

/// The game under its new name, with its comments, and its scenarios.
fn renamed_copy(from: &GameFile, name: &str) -> anyhow::Result<(String, Option<String>)> {
    let (source, def) = from.get()?;
    let as_toml = if source.name.to_lowercase().ends_with(".json") {
        toml::to_string(&GameDef {
            schema: None,
            ..def.clone()
        })?
    } else {
        source.text.clone()
    };
    let mut document: toml_edit::DocumentMut = as_toml.parse()?;
    document["name"] = toml_edit::value(name);
    if name != def.name {
        document.remove("command");
        document.remove("aliases");
    }

    let mut scenarios = from.scenarios()?.map(|source| source.text);
    if let Some(text) = &mut scenarios {
        for shortcut in &def.shortcuts {
            let suffix = shortcut.suffix();
            *text = text.replace(
                &format!("/{}-{suffix}", def.name),
                &format!("/{name}-{suffix}"),
            );
        }
    }
    Ok((document.to_string(), scenarios))
}
