use anyhow::{Context as _, Result, ensure};

use super::{Answer, Args, Context, advance};
use crate::render;
use crate::run::Event;

pub fn run(context: &Context, args: &Args) -> Result<Answer> {
    let (mut run, reason) = (context.caught_up_run()?, args.text("reason"));
    ensure!(run.state.status.is_active(), run.not_now());
    ensure!(!reason.is_empty(), "a skip needs a reason, for the journal");
    let from = run.state.phase_name.clone();
    let to = match args.word("to") {
        Some(typed) => advance::way_named(&run, typed)?,
        None => *run.phase().next.first().with_context(|| {
            format!(
                "{from} has no phase after it. To end the run, use {}.",
                render::slash(&run, "finish")
            )
        })?,
    };
    // The journal keeps what was missing.
    run.evaluate()?;
    run.go(to, Event::Skip)?.by(context.actor, &reason);
    Answer::with_status(&mut run, &format!("Skipped the gate of {from}."))
}
