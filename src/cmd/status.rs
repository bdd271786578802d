//! `phasegate status`: its arguments. The move itself is in `engine/moves/status.rs`.

use serde_json::json;

use super::context::Context;
use crate::engine::{Answer, Result, moves};
use crate::render;
use crate::run::Status;

/// Show where the run stands, running no command
#[derive(clap::Args)]
#[command(after_help = "Examples:
  phasegate status
  phasegate status --json
  phasegate status --require-finished")]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Exit 1 unless the run is finished, and was not ended by `finish` with its gate shut
    #[arg(long)]
    require_finished: bool,
}

pub fn run(context: &Context, args: Args) -> Result<Answer> {
    let Some((report, state)) = moves::status(&context.caller)? else {
        let answer = if args.json {
            Answer::json(&json!({ "version": 1, "game": null, "status": null }))?
        } else {
            Answer::text(render::no_run(context.words))
        };
        return Ok(answer.with_success(!args.require_finished));
    };
    let answer = if args.json {
        Answer::json(&state.public_json()?)?
    } else {
        render::report(context.words, &report)
    };
    // `finish` ends a standing phase whatever its gate says. A skip is a person's word for it.
    let is_standing = report.progress.is_some_and(|it| it.phase.next.is_empty());
    let was_cut_short = is_standing && state.last_gate().is_some_and(|gate| !gate.passed);
    let is_finished = state.status() == Status::Finished && !was_cut_short;
    Ok(answer.with_success(!args.require_finished || is_finished))
}
