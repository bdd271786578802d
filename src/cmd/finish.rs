//! `phasegate finish`. The move itself is in `engine/moves/finish.rs`.

use super::context::Context;
use crate::engine::{Answer, Result, moves};

/// End a run that is in a standing phase
#[derive(clap::Args)]
#[command(after_help = "Examples:
  phasegate finish")]
pub struct Args {}

pub fn run(context: &Context) -> Result<Answer> {
    context.answer(moves::finish(&context.caller))
}
