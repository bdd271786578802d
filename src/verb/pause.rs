use anyhow::Result;

use super::{Answer, Args, Context};
use crate::render;
use crate::run::{Event, Input};

pub fn run(context: &Context, _: &Args) -> Result<Answer> {
    let mut run = context.caught_up_run()?;
    run.apply(Input::Pause, Event::Pause)?.by(context.actor, "");
    let text = format!(
        "{}. Nothing is enforced until {}.",
        render::place(&run),
        render::slash(&run, "resume")
    );
    Answer::saving(&mut run, text)
}
