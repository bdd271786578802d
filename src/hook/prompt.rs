//! A prompt is submitted: by a person, or by something that the model scheduled, which looks the same.

use anyhow::Result;

use super::{Hook, briefing, command, harness, stash, turn};
use crate::run::Actor;
use crate::verb::slash::Typed;
use crate::{render, watch};

pub fn handle(hook: &mut Hook, text: &str, is_typed: bool) -> Result<()> {
    let ours =
        Typed::from_prompt(text).and_then(|typed| Some((command::find(hook, &typed)?, typed)));
    if let Some((command, typed)) = &ours {
        // A person's command waits for the event that only a person can cause.
        if !command.is_a_persons() {
            command::answer(hook, command, typed, Actor::Person);
        }
        return Ok(());
    }
    if let Some(mut run) = hook.open_run()? {
        let is_active = run.state.status.is_active();
        if is_active {
            let seen = watch::catch_up(hook.project, &mut run)?;
            render::breach::tell(&mut run, seen);
            if is_typed {
                turn::begin(hook, &mut run)
            } else {
                run.start_clock()
            }
        }
        if !briefing::if_changed(hook, &mut run)? && is_active {
            hook.reply
                .for_model
                .push(render::brief::line(&run, &run.glance()?));
        }
        hook.close_run(run)?;
    }
    if is_typed {
        stash::clear(hook.project);
    }
    harness::take_first_baseline(hook)
}
