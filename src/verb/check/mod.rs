//! `check`: judge the gate, running its commands outside the state's lock, and move on if it holds.

mod attempt;
mod trials;

use std::time::Duration;

use anyhow::Result;
use chrono::Utc;

use super::{Answer, Args, Context, advance};
use crate::game::Next;
use crate::render;
use crate::run::{Event, Repeatable, Run, Status};

/// Each command has a time-out of its own, so the check ahead does end.
const PATIENCE: Duration = Duration::from_secs(24 * 3600);

pub fn run(context: &Context, args: &Args) -> Result<Answer> {
    let (project, asked_at) = (context.project, Utc::now());
    anyhow::ensure!(project.store.exists(), project.no_run());
    let waiting = context.progress("Waiting for another check".to_owned());
    let _turn = project.store.lock_named("check.lock", PATIENCE)?;
    drop(waiting);

    let mut run = context.run()?;
    let valid_for = |run: &Run| format!("{} {}", run.standing(), args.text("to"));
    let is_ours = |last: &Repeatable| {
        last.at > asked_at || last.key.is_some() && last.key == context.event_key
    };
    let answer = match run
        .state
        .internal
        .last_check
        .clone()
        .filter(|last| is_ours(last) && last.valid_for == valid_for(&run))
    {
        Some(last) => {
            run.state.internal.last_check = Some(Repeatable {
                key: None,
                ..last.clone()
            });
            Answer::done(last.text).done_if(last.done)
        }
        None => {
            let answer;
            (run, answer) = check(context, args, run)?;
            let (key, text) = (context.event_key.clone(), answer.text.clone());
            run.state.internal.last_check = Some(Repeatable {
                key,
                valid_for: valid_for(&run),
                at: Utc::now(),
                text,
                done: answer.done,
            });
            answer
        }
    };
    run.save()?;
    if args.has("json") {
        Ok(Answer::json(&run.state.public()?)?.done_if(answer.done))
    } else {
        Ok(answer)
    }
}

fn check(context: &Context, args: &Args, mut run: Run) -> Result<(Run, Answer)> {
    match run.state.status {
        Status::Playing => {}
        Status::Paused | Status::Aborted => return Err(run.not_now()),
        status @ (Status::Finished | Status::Escalated) => {
            let answer = Answer::with_status(&mut run, "")?;
            return Ok((run, answer.done_if(status == Status::Finished)));
        }
    }
    let to = args
        .word("to")
        .map(|typed| advance::way_named(&run, typed))
        .transpose()?
        .or(run.phase().only_next());
    let seen = crate::watch::catch_up(context.project, &mut run)?;
    render::breach::tell(&mut run, seen);

    let (mut run, remarks) = trials::run(context, run, args.has("fresh"))?;
    let answer = match remarks {
        Some(remarks) => conclude(context, &mut run, to, &remarks)?,
        None => Answer::with_status(
            &mut run,
            "The run changed while this check ran, so it doesn't count.",
        )?
        .done_if(false),
    };
    Ok((run, answer))
}

fn conclude(
    context: &Context,
    run: &mut Run,
    to: Option<Next>,
    remarks: &[String],
) -> Result<Answer> {
    let gate = run.evaluate()?;
    let is_attempt = !context.is_person() && attempt::count(run, &gate)?;
    let entry = run.record(Event::Check).by(context.actor, "");
    entry.set_gate(&gate);
    entry.attempt = is_attempt.then_some(true);
    attempt::escalate_at_limit(run)?;
    let headline = match to.filter(|_| gate.passed) {
        Some(to) => [advance::open(run, to)?]
            .into_iter()
            .chain(render::status::criteria(&gate))
            .chain([String::new()])
            .collect(),
        None => remarks
            .iter()
            .map(|remark| format!("{remark}\n"))
            .collect::<Vec<_>>(),
    };
    Ok(Answer::with_status(run, &headline.join("\n"))?.done_if(gate.passed))
}
