//! `phasegate skip`: its arguments. The move itself is in `engine/moves/skip.rs`.

use super::context::{Context, prose};
use crate::engine::{Answer, Result, moves};

/// Pass a gate that doesn't hold
#[derive(clap::Args)]
#[command(after_help = "Examples:
  phasegate skip the cause is known from last week")]
pub struct Args {
    /// Why, for the journal
    #[arg(required = true)]
    reason: Vec<String>,
    /// Where to go, when the phase has several ways on
    #[arg(long, value_name = "PHASE")]
    to: Option<String>,
}

pub fn run(context: &Context, args: Args) -> Result<Answer> {
    context.answer(moves::skip(
        &context.caller,
        &prose(&args.reason),
        args.to.as_deref(),
    ))
}
