//! `phasegate accept`. The move itself is in `engine/moves/accept.rs`.

use super::context::Context;
use crate::engine::{Answer, Result, moves};

/// Keep the changes that were reported as a breach or a finding
#[derive(clap::Args)]
#[command(after_help = "Examples:
  phasegate accept")]
pub struct Args {}

pub fn run(context: &Context) -> Result<Answer> {
    context.answer(moves::accept(&context.caller))
}
