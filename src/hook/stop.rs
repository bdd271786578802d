//! The agent's turn ends.

use anyhow::Result;

use super::{Hook, Stance, turn};
use crate::run::{Run, Status, Turn};
use crate::{render, watch};

pub fn handle(hook: &mut Hook, again: bool, waiting: bool) -> Result<()> {
    let Some(mut run) = settled(hook)? else {
        return Ok(());
    };
    let mut reason = None;
    if run.state.status == Status::Playing && !waiting && turn::changed_code(hook, &run)? {
        let gate = run.evaluate()?;
        let manifest = hook
            .project
            .config()
            .ok()
            .and_then(|config| config.stop_holds);
        let most = manifest.map_or(run.phase().stop_holds, |count| count.0);
        if !gate.passed
            && !run.awaits_approval(&gate)
            && holds(
                turn::of(hook, &mut run),
                hook.event.key.as_ref(),
                again,
                most,
            )
        {
            reason = Some(render::refusal::stop(&run, &gate));
        }
    }
    if run.tick(reason.is_none())? {
        run.notices.push(format!(
            "{}\nNow {}",
            render::escalation(&run),
            render::choices(&run)
        ));
        reason = None;
    }
    hook.close_run(run)?;
    reason
        .into_iter()
        .for_each(|reason| hook.reply.decide(Stance::Block, reason));
    Ok(())
}

/// The person has cut the turn short. What they do from here on is no part of any call.
pub fn interrupted(hook: &mut Hook) -> Result<()> {
    let Some(mut run) = settled(hook)? else {
        return Ok(());
    };
    run.tick(true)?;
    hook.close_run(run)
}

fn settled(hook: &mut Hook) -> Result<Option<Run>> {
    let Some(mut run) = hook.open_run()?.filter(|run| run.state.status.is_active()) else {
        return Ok(None);
    };
    let seen = watch::catch_up(hook.project, &mut run)?;
    render::breach::tell(&mut run, seen);
    Ok(Some(run))
}

/// Whether to hold this stop. The second delivery of a held stop is held too, and isn't counted.
fn holds(turn: &mut Turn, key: Option<&String>, again: bool, most: u32) -> bool {
    // Repeated stops look alike, so they are only taken for twins once the first is known to have had one.
    if key.is_some() && turn.held.as_ref() == key && (!again || turn.doubled) {
        (turn.held, turn.doubled) = (None, true);
        return true;
    }
    turn.holds = turn.holds.max(u32::from(again));
    let holds = turn.holds < most;
    turn.holds += u32::from(holds);
    turn.held = key.filter(|_| holds).cloned();
    holds
}
