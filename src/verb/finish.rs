use anyhow::{Result, ensure};

use super::{Answer, Args, Context};
use crate::game::Next;
use crate::render;
use crate::run::Event;

pub fn run(context: &Context, _: &Args) -> Result<Answer> {
    let mut run = context.caught_up_run()?;
    ensure!(!run.state.status.is_over(), run.not_now());
    ensure!(
        run.phase().next.is_empty(),
        "{}, which ends by its gate. Use {} to go through it, {} <reason> to pass it, or {} to give up.",
        render::place(&run),
        render::slash(&run, "gate-check"),
        render::slash(&run, "skip"),
        render::slash(&run, "abort")
    );
    let gate = run.evaluate()?;
    run.go(Next::End, Event::Finish)?.by(context.actor, "");
    let unmet = if gate.passed {
        String::new()
    } else {
        format!(" Not met at the end: {}.", gate.missing.join(", "))
    };
    let text = format!("{}.{unmet}", render::place(&run));
    Answer::saving(&mut run, text)
}
