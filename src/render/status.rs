//! Where a run stands, to be read at a glance.

use std::time::Duration;

use super::{breach, escalation, next_step, place, writable};
use crate::base::text;
use crate::gate::Gate;
use crate::run::{Run, Status};

pub fn full(run: &Run, gate: &Gate) -> String {
    let mut lines = vec![format!("{}.", place(run))];
    lines.extend(goal(run));
    let marked = run.game.phases.iter().zip(1..).map(|(phase, number)| {
        let is_current = number == run.state.phase && run.state.status != Status::Finished;
        if is_current {
            format!("[{}]", phase.name)
        } else {
            phase.name.clone()
        }
    });
    lines.push(format!("Phases: {}", text::join(marked, " > ")));
    if !run.state.status.is_over() {
        let standing = if gate.passed { "holds" } else { "shut" };
        lines.push(format!(
            "Gate: {standing}, {} of {} met",
            gate.met(),
            gate.criteria.len()
        ));
        lines.extend(criteria(gate));
        if !run.state.breaches.is_empty() {
            lines.push(format!("  [breach]  {}", breach::list(&run.state.breaches)));
        }
        lines.extend(limits(run));
        lines.extend((run.state.status == Status::Escalated).then(|| escalation(run)));
        lines.push(format!("Writable now: {}", writable(run)));
    }
    lines.push(format!("Next: {}", next_step(run, gate)));
    lines.join("\n")
}

pub fn criteria(gate: &Gate) -> impl Iterator<Item = String> {
    gate.criteria.iter().map(|outcome| {
        format!(
            "  {:9} {}: {}",
            format!("[{}]", outcome.state.word()),
            outcome.description,
            outcome.detail
        )
    })
}

pub(super) fn goal(run: &Run) -> Option<String> {
    (!run.state.goal.is_empty()).then(|| {
        format!(
            "Goal: {}",
            text::clip(&text::one_line(&run.state.goal), 1000)
        )
    })
}

pub(super) fn limits(run: &Run) -> Option<String> {
    let (phase, visit) = (run.phase(), &run.state.internal.visit);
    let worked = text::duration(Duration::from_millis(visit.worked_ms));
    let attempts = phase
        .attempts
        .map(|most| format!("{} of {most} attempts", visit.attempts.len()));
    let time = phase
        .time
        .map(|limit| format!("{worked} of {} working time", text::duration(limit)));
    let used = text::join(attempts.into_iter().chain(time), ", ");
    (!used.is_empty()).then(|| format!("Used: {used}"))
}

/// For a status line: `ulysses 2/4 planning · 1/3 met`.
pub fn short(run: &Run, gate: &Gate) -> String {
    let state = &run.state;
    let mut parts = vec![format!(
        "{} {}/{} {}",
        state.game,
        state.phase,
        run.game.phases.len(),
        state.phase_name
    )];
    parts.push(format!("{}/{} met", gate.met(), gate.criteria.len()));
    match state.status {
        Status::Playing if run.awaits_approval(gate) => parts.push("awaiting approval".to_owned()),
        Status::Playing => {}
        other => parts.push(other.word().to_owned()),
    }
    parts.extend((!state.breaches.is_empty()).then(|| text::count(state.breaches.len(), "breach")));
    parts.join(" · ")
}
