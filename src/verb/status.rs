use anyhow::Result;

use super::{Answer, Args, Context};
use crate::run::Status;
use crate::{render, watch};

pub fn run(context: &Context, args: &Args) -> Result<Answer> {
    let must_be_finished = args.has("require-finished");
    let Some(mut run) = context.project.open_run()? else {
        let answer = match args.has("json") {
            true => {
                Answer::json(&serde_json::json!({ "version": 1, "game": null, "status": null }))?
            }
            false => Answer::done(
                "There is no run here. A person can start one: /game-start <game>, or `phasegate start <game>`.",
            ),
        };
        return Ok(answer.done_if(!must_be_finished));
    };
    if !run.state.breaches.is_empty() {
        let seen = watch::catch_up(context.project, &mut run)?;
        render::breach::tell(&mut run, seen);
    }
    // A run that is over keeps its gates as they stood.
    let gate = if run.state.status.is_over() {
        Default::default()
    } else {
        run.evaluate()?
    };
    // What was just judged is only kept for the status line, so a full disk mustn't hide the answer.
    run.save().ok();
    let answer = match args.has("json") {
        true => Answer::json(&run.state.public()?)?,
        false => Answer::done(
            [run.notices.join("\n"), render::status::full(&run, &gate)]
                .join("\n")
                .trim_start(),
        ),
    };
    Ok(answer.done_if(!must_be_finished || run.state.status == Status::Finished))
}
