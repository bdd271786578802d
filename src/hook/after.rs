//! A tool call has run, or failed.

use anyhow::Result;

use super::{Call, Effect, Hook, briefing, call, harness, turn};
use crate::action::Action;
use crate::game::{Check, Criterion};
use crate::run::{Run, Status};
use crate::verb::advance;
use crate::{render, watch};

pub fn handle(hook: &mut Hook, call: &Call, failed: bool, goes_on: bool) -> Result<()> {
    hook.record.tool = Some(call.tool.clone());
    // A shell line that failed may have written first. An edit that failed has not.
    let did_nothing = failed && matches!(call.effect, Effect::File(_));
    let actions = if did_nothing {
        Vec::new()
    } else {
        call.actions(hook.project, hook.event.cwd)
            .unwrap_or_default()
    };
    hook.record.target = call::written(hook.project, &actions)
        .next()
        .map(|(path, _)| path);
    if let Some(mut run) = hook.open_run()? {
        if run.state.status.is_active() {
            in_run(hook, &mut run, call, &actions, goes_on)?;
        }
        briefing::if_changed(hook, &mut run)?;
        hook.close_run(run)?;
    }
    harness::after(hook, call, &actions)
}

fn in_run(
    hook: &mut Hook,
    run: &mut Run,
    call: &Call,
    actions: &[Action],
    goes_on: bool,
) -> Result<()> {
    let (project, had_breaches) = (hook.project, !run.state.breaches.is_empty());
    let was_watched = run
        .state
        .internal
        .watches
        .iter()
        .any(|watch| watch.call == call.id);
    if was_watched {
        turn::note_unknown(hook, run, true);
        let seen = watch::close(project, run, &call.id, goes_on)?;
        render::breach::tell(run, seen);
    }
    if had_breaches {
        let seen = watch::catch_up(project, run)?;
        render::breach::tell(run, seen);
    }
    let is_edit = matches!(call.effect, Effect::File(_));
    if is_edit {
        turn::note_writes(hook, run, actions);
    }
    run.tick(false)?;

    let written: Vec<_> = call::written(project, actions)
        .map(|(path, _)| path)
        .collect();
    let is_named = |criterion: &Criterion| written.iter().any(|path| criterion.names(path));
    let names_one = run.phase().criteria.iter().any(is_named);
    let may_have_opened = names_one
        || had_breaches
        || !is_edit && actions.iter().any(|action| action.written().is_some());
    if may_have_opened && let Some(opened) = advance::by_itself(project, run, true)? {
        run.notices.push(opened);
    } else if run.state.status == Status::Playing && !run.has_moved() {
        // Only a note's content is worth a word: judging a change to the code would take a walk.
        let is_note = |criterion: &Criterion| {
            matches!(criterion.check, Check::File { .. }) && is_named(criterion)
        };
        if run.phase().criteria.iter().any(is_note) {
            let gate = if run.might_pass()? {
                run.evaluate()?
            } else {
                run.glance()?
            };
            let judged = run.phase().criteria.iter().zip(&gate.criteria);
            let faults =
                judged.filter(|(criterion, outcome)| is_note(criterion) && !outcome.is_met());
            let faults: Vec<_> = faults.map(|(_, outcome)| outcome).collect();
            hook.reply
                .for_model
                .extend(render::brief::after_write(run, &gate, &faults));
        }
    }
    Ok(())
}
