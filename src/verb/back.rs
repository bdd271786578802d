use anyhow::{Result, ensure};

use super::{Answer, Args, Context};
use crate::base::text;
use crate::game::Next;
use crate::render;
use crate::run::{Event, Status};

pub fn run(context: &Context, args: &Args) -> Result<Answer> {
    let mut run = context.caught_up_run()?;
    ensure!(run.state.status.is_active(), run.not_now());
    let index = run.game.phase_named(&args.text("phase"))?;
    let (name, ways) = (run.game.phases[index].name.clone(), &run.phase().back);
    if context.is_person() {
        ensure!(
            index < run.state.phase || ways.contains(&index),
            "{name} lies ahead: {}. To pass a gate that doesn't hold, use {} <reason>.",
            render::place(&run),
            render::slash(&run, "skip")
        );
    } else {
        ensure!(
            run.state.status == Status::Playing,
            "{}: {}",
            render::place(&run),
            render::choices(&run)
        );
        let allowed = text::join(ways.iter().map(|way| &run.game.phases[*way].name), " or ");
        ensure!(
            ways.contains(&index),
            "from {} the agent may go back to {}. A person can type {} {name}.",
            run.state.phase_name,
            if allowed.is_empty() {
                "no phase"
            } else {
                &allowed
            },
            render::slash(&run, "back")
        );
    }
    run.go(Next::Phase(index), Event::Back)?
        .by(context.actor, &args.text("reason"));
    Answer::with_status(&mut run, &format!("Went back to {name}."))
}
