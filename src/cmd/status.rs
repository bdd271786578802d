//! `phasegate status`: its arguments. The move itself is in `engine/moves/status.rs`.

use serde_json::json;

use super::context::Context;
use crate::engine::{Answer, Result, moves};
use crate::render;
use crate::run::{Run, Status};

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
    if !args.require_finished {
        return Ok(answer);
    }
    let judged = match state.default_run() {
        Some(_) => context.project().store().last_started_run()?,
        None => Some(state),
    };
    let judged = judged.map(Run::resume).transpose()?;
    Ok(answer.with_success(judged.is_some_and(|run| is_done(&run))))
}

/// `finish` ends a standing phase whatever its gate says. A skip is a person's word for a gate.
fn is_done(run: &Run) -> bool {
    let is_standing = run.phase().next.is_empty();
    let was_cut_short = is_standing && run.last_gate().is_some_and(|gate| !gate.passed);
    run.status() == Status::Finished && !was_cut_short
}
