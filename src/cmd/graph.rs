//! `phasegate graph` draws a game. For the one being played, it marks the current phase.

use anyhow::Context as _;

use super::context::Context;
use crate::base::text;
use crate::engine::{Answer, Result};
use crate::game::{self, Vars};
use crate::render::graph;

/// Print a game as a Mermaid flowchart
#[derive(clap::Args)]
#[command(after_help = "Examples:
  phasegate graph tdd")]
pub struct Args {
    /// The default is the game being played
    game: Option<String>,
}

pub fn run(context: &Context, args: Args) -> Result<Answer> {
    let typed = args.game.as_deref();
    let live = context
        .project()
        .store()
        .peek()?
        .filter(|state| !state.status().is_over());
    if let Some(state) = live
        && typed.is_none_or(|typed| text::same_name(typed, state.game_name()))
    {
        let game = game::playable(&state.game().def()?, state.vars())?;
        return Ok(Answer::data(graph::mermaid(
            &game,
            Some(state.phase_index()),
        )));
    }

    let name = typed.context("no game is being played; name one, as in `phasegate graph tdd`")?;
    let library = context.project().library();
    let (source, def) = library.find(name)?.get()?;
    let vars = game::choose(def, &Vars::new(), &[])?;
    let game = game::outline(def, &vars).map_err(|faults| source.error(&faults))?;
    Ok(Answer::data(graph::mermaid(&game, None)))
}
