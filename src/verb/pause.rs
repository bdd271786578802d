use anyhow::Result;

use super::{Answer, Args, Context};
use crate::report;
use crate::run::{Event, Input};

pub fn run(context: &Context, _: &Args) -> Result<Answer> {
    let mut run = context.caught_up_run()?;
    run.apply(Input::Pause, Event::Pause)?.by(context.actor, "");
    let text = format!(
        "{}. Nothing is enforced until {}.",
        report::place(&run),
        report::slash(&run, "resume")
    );
    Answer::saving(&mut run, text)
}
