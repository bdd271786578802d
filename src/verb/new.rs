use anyhow::{Result, ensure};

use super::{Answer, Args, Context};
use crate::base::source::Source;
use crate::base::{disk, text};
use crate::game::{GameDef, GameFile, Library, Origin};
use crate::project::GAMES_FOLDER;

const TEMPLATE: &str = include_str!("../../games/template/game.toml");
const TEMPLATE_SCENARIOS: &str = include_str!("../../games/template/game.scenarios.toml");

/// Each schema goes beside the games, so that editors need no network.
const SCHEMAS: [(&str, &str); 2] = [
    (
        "game.schema.json",
        include_str!("../../state-schema/game.schema.json"),
    ),
    (
        "scenarios.schema.json",
        include_str!("../../state-schema/scenarios.schema.json"),
    ),
];

pub fn run(context: &Context, args: &Args) -> Result<Answer> {
    context.keep_agent_out_of_run("new")?;
    let (name, folder) = (args.text("name"), context.project.path().join(GAMES_FOLDER));
    ensure!(
        text::is_name(&name),
        "`{name}` can't be a game's name; use letters, digits, `-` and `_`"
    );
    let library = Library::of_project(context.project.path(), crate::project::GAMES_FOLDER);
    let files = [format!("{name}.toml"), format!("{name}.scenarios.toml")];
    let is_taken = library
        .find(&name)
        .is_ok_and(|game| matches!(game.origin, Origin::Project(_)));
    ensure!(
        !is_taken && !files.iter().any(|file| folder.join(file).exists()),
        "{GAMES_FOLDER}/ already has a game `{name}`; nothing was written"
    );
    let (game, scenarios) = match args.word("from") {
        Some(from) => copy(library.find(from)?, &name)?,
        None => (
            TEMPLATE.replace("NAME", &name),
            Some(TEMPLATE_SCENARIOS.replace("NAME", &name)),
        ),
    };
    let mut lines = Vec::new();
    for ((file, content), (schema, schema_text)) in
        files.iter().zip([Some(game), scenarios]).zip(SCHEMAS)
    {
        let Some(content) = content else { continue };
        let body: String = content
            .split_inclusive('\n')
            .filter(|line| !line.starts_with("#:schema"))
            .collect();
        disk::rewrite(&folder.join(schema), schema_text.as_bytes())?;
        disk::rewrite(
            &folder.join(file),
            format!("#:schema ./{schema}\n{body}").as_bytes(),
        )?;
        lines.push(format!("Wrote {GAMES_FOLDER}/{file}"));
    }
    lines.push(format!(
        "Next: edit it, then run `phasegate validate {name}` and `phasegate test {name}`. `phasegate sync --apply` adds its slash command."
    ));
    Ok(Answer::done(lines.join("\n")))
}

/// The game under its new name, with its comments, and its scenarios.
fn copy(from: &GameFile, name: &str) -> Result<(String, Option<String>)> {
    let (Source { text, name: file }, def) = from.get()?;
    let as_toml = if file.to_lowercase().ends_with(".json") {
        toml::to_string(&GameDef {
            schema: None,
            ..def.clone()
        })?
    } else {
        text.clone()
    };
    let mut document: toml_edit::DocumentMut = as_toml.parse()?;
    document["name"] = toml_edit::value(name);
    if name != def.name {
        document.remove("command");
    }
    let renamed = |scenarios: Source| {
        let rename = |text: String, suffix| {
            text.replace(
                &format!("/{}-{suffix}", def.name),
                &format!("/{name}-{suffix}"),
            )
        };
        def.shortcuts
            .iter()
            .map(|shortcut| shortcut.suffix())
            .fold(scenarios.text, rename)
    };
    Ok((document.to_string(), from.scenarios()?.map(renamed)))
}
