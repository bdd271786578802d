use anyhow::Result;

use super::{Answer, Args, Context};
use crate::run::{Event, Input, Status};

pub fn run(context: &Context, _: &Args) -> Result<Answer> {
    let mut run = context.run()?;
    let was_escalated = run.state.status == Status::Escalated;
    run.apply(Input::Resume, Event::Resume)?
        .by(context.actor, "");
    if was_escalated {
        let visit = run.visit();
        (visit.attempts, visit.worked_ms, visit.escalation) = (Vec::new(), 0, None);
    }
    Answer::with_status(
        &mut run,
        if was_escalated {
            "Resumed, with a fresh allowance."
        } else {
            "Resumed."
        },
    )
}
