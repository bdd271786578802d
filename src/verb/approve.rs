use anyhow::{Result, bail, ensure};

use super::{Answer, Args, Context, advance};
use crate::base::text;
use crate::game::Check;
use crate::render;
use crate::run::{Event, Run, Status};

/// A criterion's id, and the role that it names.
type Wanted = (String, Option<String>);

pub fn run(context: &Context, args: &Args) -> Result<Answer> {
    let mut run = context.caught_up_run()?;
    ensure!(run.state.status == Status::Playing, run.not_now());
    let chosen = choose(&run, args)?;
    let gate = run.evaluate()?;
    if !gate.passed && !run.awaits_approval(&gate) {
        let answer = Answer::with_status(
            &mut run,
            "Not approved: the gate's other criteria have to hold first.",
        )?;
        return Ok(answer.done_if(false));
    }
    let snapshot = run.tree.keep()?;
    let role = args
        .word("role")
        .or(chosen[0].1.as_deref())
        .unwrap_or_default()
        .to_owned();
    run.visit()
        .approvals
        .extend(chosen.into_iter().map(|(id, _)| (id, snapshot.clone())));
    run.record(Event::Approval).by(context.actor, &role);
    run.state.internal.revision += 1;
    let mut headline = format!("Approved {}.", run.state.phase_name);
    if let (true, Some(to)) = (run.evaluate()?.passed, run.phase().only_next()) {
        headline = format!("{headline} {}", advance::open(&mut run, to)?);
    }
    Answer::with_status(&mut run, &headline)
}

/// The approvals that the arguments stand for: at least one.
fn choose(run: &Run, args: &Args) -> Result<Vec<Wanted>> {
    let wanted = run
        .phase()
        .all_criteria()
        .filter_map(|criterion| match &criterion.check {
            Check::Approval { role } => Some((criterion.id.clone(), role.clone())),
            _ => None,
        });
    let mut wanted: Vec<Wanted> = wanted.collect();
    let mut roles: Vec<_> = wanted.iter().filter_map(|(_, role)| role.clone()).collect();
    roles.sort();
    roles.dedup();
    let is_role = |typed: &str| roles.iter().any(|role| text::same_name(role, typed));
    let (gate, role) = match (args.word("gate"), args.word("role")) {
        (Some(only), None) if is_role(only) && run.game.phase_named(only).is_err() => {
            (None, Some(only))
        }
        given => given,
    };
    if let Some(gate) = gate {
        ensure!(
            run.game.phase_named(gate)? + 1 == run.state.phase,
            "`{gate}` is not the current gate: {}",
            render::place(run)
        );
    }
    ensure!(
        !wanted.is_empty(),
        "the gate of {} needs no approval. To pass it as it is, use {} <reason>.",
        run.state.phase_name,
        render::slash(run, "skip")
    );
    match role {
        Some(typed) if is_role(typed) => wanted.retain(|(_, role)| {
            role.as_ref()
                .is_some_and(|role| text::same_name(role, typed))
        }),
        Some(typed) => {
            wanted.retain(|(_, role)| role.is_none());
            ensure!(
                !wanted.is_empty(),
                "this gate wants no approval by `{typed}`; {}",
                text::choices(typed, roles.iter().map(String::as_str))
            );
        }
        None if roles.len() > 1 && wanted.iter().any(|(_, role)| role.is_none()) => {
            wanted.retain(|(_, role)| role.is_none())
        }
        None if roles.len() > 1 => bail!(
            "this gate names several roles ({}). Say whose approval this is: {} {} {}",
            roles.join(", "),
            render::slash(run, "approve"),
            run.state.phase_name,
            roles[0]
        ),
        None => {}
    }
    Ok(wanted)
}
