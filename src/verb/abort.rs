use anyhow::{Result, ensure};

use super::{Answer, Args, Context};
use crate::render;
use crate::run::{Event, Input};

/// A person can always get out: a state that can't be read or stored is moved aside.
pub fn run(context: &Context, _: &Args) -> Result<Answer> {
    let project = context.project;
    let cause = match project.open_run() {
        Ok(None) => return Err(project.no_run()),
        Ok(Some(mut run)) => {
            ensure!(!run.state.status.is_over(), run.not_now());
            run.apply(Input::Abort, Event::Abort)?.by(context.actor, "");
            let text = format!(
                "{}. Nothing is enforced any more, and no file was changed.",
                render::place(&run)
            );
            match Answer::saving(&mut run, text) {
                Ok(answer) => return Ok(answer),
                Err(cause) => cause,
            }
        }
        Err(cause) => cause,
    };
    let kept = project.store.set_aside()?.ok_or(cause)?;
    Ok(Answer::done(format!(
        "The run is aborted. Its state could not be used, and is kept as {kept}."
    )))
}
