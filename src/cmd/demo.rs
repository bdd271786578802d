//! `phasegate demo` plays a game's first scenario, and shows each step as a person would see it.

use anyhow::Context as _;

use super::context::Context;
use super::scenario;
use crate::base::text;
use crate::engine::{Answer, Result};
use crate::game::Library;

/// Watch a whole run on a scratch project
#[derive(clap::Args)]
#[command(after_help = "Examples:
  phasegate demo
  phasegate demo tdd")]
pub struct Args {
    /// The default is ulysses
    game: Option<String>,
}

pub fn run(context: &Context, args: Args) -> Result<Answer> {
    let library = if args.game.is_some() {
        context.project().library()
    } else {
        Library::bundled()
    };
    let game = library.find(args.game.as_deref().unwrap_or("ulysses"))?;
    let first = scenario::scripts(game)?.into_iter().flatten().next();
    let script = first.with_context(|| format!("{} has no scenarios", game.name))?;

    (context.say)(
        "A scripted agent works on a scratch project. Each step goes through `phasegate hook`, as \
         under Claude Code.",
    );
    scenario::play(game, &script, &|action, outcome| {
        (context.say)(&format!("\n> {action}{}", outcome.verdict.mark()));
        let shown = outcome.shown.trim();
        if !shown.is_empty() {
            (context.say)(&text::indent(shown, 4));
        }
    })?;
    Ok(Answer::text(
        "\nThat was the whole run. To use phasegate in a project of your own, run `phasegate init` there.",
    ))
}
