use anyhow::{Context as _, Result};

use super::{Answer, Args, Context};
use crate::base::text;
use crate::game::{self, Library};
use crate::render::graph;

pub fn run(context: &Context, args: &Args) -> Result<Answer> {
    let typed = args.word("game");
    let live = context
        .project
        .open_run()?
        .filter(|run| !run.state.status.is_over());
    if let Some(run) =
        live.filter(|run| typed.is_none_or(|typed| text::same_name(typed, &run.state.game)))
    {
        return Ok(Answer::data(graph::mermaid(
            &run.game,
            Some(run.state.phase - 1),
        )));
    }
    let library = Library::of_project(context.project.path(), crate::project::GAMES_FOLDER);
    let (source, def) = library
        .find(typed.context("no game is being played; name one, as in `phasegate graph tdd`")?)?
        .get()?;
    let vars = game::choose(def, &Default::default(), &[])?;
    let game = game::outline(def, &vars).map_err(|faults| source.error(&faults))?;
    Ok(Answer::data(graph::mermaid(&game, None)))
}
