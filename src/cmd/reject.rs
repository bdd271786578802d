//! `phasegate reject`: its arguments. The move itself is in `engine/moves/reject.rs`.

use super::context::{Context, prose};
use crate::engine::{Answer, Result, moves};

/// Send the agent back to work, with a comment
#[derive(clap::Args)]
#[command(after_help = "Examples:
  phasegate reject the second approach breaks the public API")]
pub struct Args {
    /// What the agent should change
    #[arg(required = true)]
    comment: Vec<String>,
}

pub fn run(context: &Context, args: Args) -> Result<Answer> {
    context.answer(moves::reject(&context.caller, &prose(&args.comment)))
}
