//! `phasegate pause`. The move itself is in `engine/moves/pause.rs`.

use super::context::Context;
use crate::engine::{Answer, Result, moves};

/// Enforce nothing until the run is resumed
#[derive(clap::Args)]
#[command(after_help = "Examples:
  phasegate pause")]
pub struct Args {}

pub fn run(context: &Context) -> Result<Answer> {
    context.answer(moves::pause(&context.caller))
}
