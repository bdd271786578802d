//! `phasegate start`: its arguments. The move itself is in `engine/moves/start.rs`.

use super::context::{Context, prose};
use super::set;
use crate::engine::{Answer, Result, moves};

/// Start a game
#[derive(clap::Args)]
#[command(after_help = "Examples:
  phasegate start ulysses the cart total fails --set stakes=high
  phasegate start verify --set test='make check'")]
pub struct Args {
    /// One of those that `phasegate games` lists
    game: String,
    /// What the run is for, in your own words
    goal: Vec<String>,
    /// Give one of the game's vars a value
    #[arg(long, value_name = "VAR=VALUE")]
    set: Vec<String>,
}

pub fn run(context: &Context, args: Args) -> Result<Answer> {
    let vars = args
        .set
        .iter()
        .map(|typed| set::pair(typed))
        .collect::<anyhow::Result<Vec<_>>>()?;
    context.answer(moves::start(
        &context.caller,
        args.game.trim(),
        &prose(&args.goal),
        &vars,
    ))
}
