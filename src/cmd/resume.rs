//! `phasegate resume`. The move itself is in `engine/moves/resume.rs`.

use super::context::Context;
use crate::engine::{Answer, Result, moves};

/// Go on with a paused or escalated run
#[derive(clap::Args)]
#[command(after_help = "Examples:
  phasegate resume")]
pub struct Args {}

pub fn run(context: &Context) -> Result<Answer> {
    context.answer(moves::resume(&context.caller))
}
