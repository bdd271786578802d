//! `phasegate abort`. The move itself is in `engine/moves/abort.rs`.

use super::context::Context;
use crate::engine::{Answer, Result, moves};

/// End the run, whatever state it is in
#[derive(clap::Args)]
#[command(after_help = "Examples:
  phasegate abort")]
pub struct Args {}

pub fn run(context: &Context) -> Result<Answer> {
    context.answer(moves::abort(&context.caller))
}
