//! `phasegate approve`: its arguments. The move itself is in `engine/moves/approve.rs`.

use super::context::{Context, prose};
use crate::engine::{Answer, Result, moves};

/// Approve the notes and code as they stand
#[derive(clap::Args)]
#[command(after_help = "Examples:
  phasegate approve
  phasegate approve planning tech_lead
  phasegate approve --note keep the old flag working")]
pub struct Args {
    /// The current phase, to be sure of what you approve
    gate: Option<String>,
    /// Whose approval this is, where the gate wants several
    role: Option<String>,
    /// A word for the agent and the report
    #[arg(long, value_name = "TEXT", num_args = 1..)]
    note: Vec<String>,
}

pub fn run(context: &Context, args: Args) -> Result<Answer> {
    context.answer(moves::approve(
        &context.caller,
        args.gate.as_deref(),
        args.role.as_deref(),
        &prose(&args.note),
    ))
}
