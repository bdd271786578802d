//! `phasegate diff`: its arguments. The comparison itself is in `engine/moves/diff.rs`.

use std::io::IsTerminal;

use super::context::Context;
use crate::base::text;
use crate::engine::moves::{self, Moment};
use crate::engine::{Answer, Result};
use crate::render;

/// Show how the code has changed, new files included
#[derive(clap::Args)]
#[command(after_help = "Examples:
  phasegate diff
  phasegate diff --since approval
  phasegate diff --since phase --stat")]
pub struct Args {
    /// What to compare with: the start of the run or of the phase, or the last approval
    #[arg(long, value_name = "WHEN", default_value = "run", ignore_case = true)]
    since: Since,
    /// Only count the changed lines of each file
    #[arg(long)]
    stat: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Since {
    Run,
    Phase,
    Approval,
}

pub fn run(context: &Context, args: Args) -> Result<Answer> {
    let moment = match args.since {
        Since::Run => Moment::RunStart,
        Since::Phase => Moment::PhaseStart,
        Since::Approval => Moment::LastApproval,
    };
    let changes = moves::diff(&context.caller, moment)?;
    if args.stat {
        return Ok(Answer::text(render::diff::stat(&changes)));
    }
    // A pipe gets the bytes as they are, so that the patch applies. A screen gets no escapes.
    if context.is_in_session || std::io::stdout().is_terminal() {
        let shown = render::diff::shown(&changes, context.is_in_session);
        return Ok(Answer::text(text::printable(&shown)));
    }
    Ok(Answer::data(render::diff::unified(&changes)))
}
