use anyhow::Result;
use serde_json::json;

use super::{Answer, Args, Context};
use crate::base::text;
use crate::game::{GameFile, Library, Origin};
use crate::render::history;

pub fn run(context: &Context, args: &Args) -> Result<Answer> {
    let library = Library::of_project(context.project.path(), crate::project::GAMES_FOLDER);
    let origin = |game: &GameFile| match &game.origin {
        Origin::Bundled { .. } => "bundled".to_owned(),
        Origin::Project(path) => context.project.shown(path),
    };
    if args.has("json") {
        let entry = |game: &GameFile| {
            let def = game.def();
            json!({
                "name": game.name,
                "description": def.map(|def| &def.description),
                "command": def.map(|def| def.start_command()),
                "phases": def.map(|def| def.phase.iter().map(|phase| &phase.name).collect::<Vec<_>>()),
                "source": origin(game),
            })
        };
        return Answer::json(&library.games().iter().map(entry).collect::<Vec<_>>());
    }
    let row = |game: &GameFile| match game.def() {
        Some(def) => {
            vec![
                game.name.clone(),
                format!("/{}", def.start_command()),
                origin(game),
                text::one_line(&def.description),
            ]
        }
        None => {
            vec![
                game.name.clone(),
                String::new(),
                origin(game),
                "can't be loaded: see `phasegate validate`".to_owned(),
            ]
        }
    };
    let header = history::header(&["game", "command", "from", "description"]);
    Ok(Answer::done(history::table(
        [header].into_iter().chain(library.games().iter().map(row)),
    )))
}
