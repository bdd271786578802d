use anyhow::{Result, ensure};

use super::{Answer, Args, Context, advance};
use crate::run::Event;
use crate::{render, watch};

pub fn run(context: &Context, _: &Args) -> Result<Answer> {
    let mut run = context.run()?;
    ensure!(!run.state.status.is_over(), run.not_now());
    watch::catch_up(context.project, &mut run)?;
    let accepted = render::breach::list(&std::mem::take(&mut run.state.breaches));
    if accepted.is_empty() {
        run.save()?;
        anyhow::bail!("there is no breach to accept: {}", render::place(&run));
    }
    run.record(Event::Accept).by(context.actor, &accepted);
    run.state.internal.revision += 1;
    let opened = advance::by_itself(context.project, &mut run, true)?.unwrap_or_default();
    Answer::with_status(
        &mut run,
        format!("Accepted: {accepted}. {opened}").trim_end(),
    )
}
