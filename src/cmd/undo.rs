//! `phasegate undo`. The move itself is in `engine/moves/undo.rs`.

use super::context::Context;
use crate::engine::{Answer, Result, moves};

/// Put the files of a breach back, and save what they hold as a patch
#[derive(clap::Args)]
#[command(after_help = "Examples:
  phasegate undo")]
pub struct Args {}

pub fn run(context: &Context) -> Result<Answer> {
    context.answer(moves::undo(&context.caller))
}
