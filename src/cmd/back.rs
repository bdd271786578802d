//! `phasegate back`: its arguments. The move itself is in `engine/moves/back.rs`.

use super::context::{Context, prose};
use crate::engine::{Answer, Result, moves};

/// Return to an earlier phase
#[derive(clap::Args)]
#[command(after_help = "Examples:
  phasegate back planning the first approach breaks refunds
  phasegate back planning --restore")]
pub struct Args {
    /// The phase to return to
    phase: String,
    /// Why, for the journal
    reason: Vec<String>,
    /// Also put the code back as it was when that phase was last left. Only a person may
    #[arg(long)]
    restore: bool,
}

pub fn run(context: &Context, args: Args) -> Result<Answer> {
    context.answer(moves::back(
        &context.caller,
        args.phase.trim(),
        &prose(&args.reason),
        args.restore,
    ))
}
