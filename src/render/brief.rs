//! What the model is told of the run.

use super::{breach, choices, escalation, missing, next_step, place, slash, status, writable};
use crate::base::text;
use crate::game::UnknownCallPolicy;
use crate::gate::{Gate, Outcome};
use crate::run::{Run, Status};

/// The host cuts a context of 10,000 characters down to a preview, so a game's own words get only part of that.
const MAX_OWN_WORDS: usize = 5000;

/// All that a model needs in order to meet the gate at its first try.
pub fn full(run: &Run, gate: &Gate) -> String {
    let mut lines = vec![format!("phasegate: {}.", place(run))];
    match run.state.status {
        Status::Playing => {}
        Status::Escalated => {
            return format!("{}\n{}\nNext: {}", lines[0], escalation(run), choices(run));
        }
        _ => {
            return format!(
                "{} Its rules no longer apply: work as you normally would.",
                lines[0]
            );
        }
    }
    let phase = run.phase();
    lines.extend(status::goal(run));
    lines.extend(
        (!phase.brief.is_empty()).then(|| text::clip(&phase.brief, MAX_OWN_WORDS).into_owned()),
    );
    lines.push(format!("Writable now: {}", writable(run)));
    let unknown = (phase.unknown == UnknownCallPolicy::Deny)
        .then(|| "scripts and other calls of unknown effect".to_owned());
    let refused: Vec<_> = phase
        .deny_commands
        .iter()
        .chain(&phase.deny_tools)
        .chain(&unknown)
        .cloned()
        .collect();
    let back = super::retreats(run);
    for (label, items) in [
        ("Refused", &refused),
        ("Only while the gate holds", &phase.gated_commands),
        ("To retreat", &back),
    ] {
        lines.extend((!items.is_empty()).then(|| format!("{label}: {}", items.join(", "))));
    }
    lines.extend(status::limits(run));
    lines.push(
        if phase.criteria.is_empty() {
            "The gate needs nothing."
        } else {
            "The gate needs:"
        }
        .to_owned(),
    );
    for (criterion, outcome) in phase.criteria.iter().zip(&gate.criteria) {
        let done = if outcome.is_met() { " (met)" } else { "" };
        lines.push(format!(
            "  - {}{done}: {}",
            criterion.description,
            text::clip(
                &crate::render::criterion::requirement(&criterion.check),
                1500
            )
        ));
    }
    if !run.state.breaches.is_empty() {
        lines.push(format!(
            "  - Breach undone or accepted: {}",
            breach::list(&run.state.breaches)
        ));
    }
    if phase
        .criteria
        .iter()
        .any(|criterion| criterion.takes_approval())
        && !run.awaits_approval(gate)
    {
        lines.push(format!(
            "Once the rest holds, stop and ask the person to type {}.",
            slash(run, "approve")
        ));
    }
    lines.push(format!("Next: {}", next_step(run, gate)));
    lines.join("\n")
}

/// The reminder on each prompt.
pub fn line(run: &Run, gate: &Gate) -> String {
    let standing = match run.state.status {
        Status::Escalated => "a person has to decide how it goes on".to_owned(),
        _ if gate.passed => "its gate holds".to_owned(),
        _ => format!("missing: {}", text::some_of(&gate.missing, 8)),
    };
    text::one_line(&format!(
        "phasegate: {}; {standing}. Writable now: {}",
        place(run),
        writable(run)
    ))
}

/// After a write to a file that the gate names: what is wrong with it, or that the notes have done their part.
pub fn after_write(run: &Run, gate: &Gate, faults: &[&Outcome]) -> Option<String> {
    let mut unmet = run
        .phase()
        .criteria
        .iter()
        .zip(&gate.criteria)
        .filter(|(_, outcome)| !outcome.is_met());
    if !faults.is_empty() {
        let faults = faults
            .iter()
            .map(|outcome| format!("{}: {}", outcome.description, outcome.detail));
        Some(format!(
            "phasegate: not yet met. {}",
            text::join(faults, "; ")
        ))
    } else if unmet.all(|(criterion, _)| criterion.takes_approval() || criterion.runs_command()) {
        Some(format!(
            "phasegate: the gate's files are in order.\n{}Next: {}",
            missing(run, gate),
            next_step(run, gate)
        ))
    } else {
        None
    }
}

/// That a gate has just opened.
pub fn opened(run: &Run, from: &str) -> String {
    format!("The gate of {from} opened: {}.", place(run))
}
