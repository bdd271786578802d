//! What the model is told of the run.

use super::next_step::{missing, next_step};
use super::phrases::{command, escalation, escalation_choices, position, retreats, writable};
use super::{breach, criterion, proof, status};
use crate::base::text;
use crate::engine::{GateOpened, Progress, Vocabulary};
use crate::game::UnknownCallPolicy;
use crate::gate::CriterionResult;
use crate::run::Status;

/// Hosts cut a hook's context at about 10,000 characters, so a game's own words get half of that.
const MAX_GAME_BRIEF: usize = 5000;
const MAX_REQUIREMENT: usize = 1500;

/// All that a model needs in order to meet the gate at its first try.
pub fn full(words: Vocabulary, progress: &Progress) -> String {
    let heading = format!("phasegate: {}.", position(&progress.position));
    match progress.position.status {
        Status::Playing => {}
        Status::Escalated => {
            let choices = escalation_choices(words, &progress.position);
            return format!("{heading}\n{}\nNext: {choices}", escalation(progress));
        }
        _ => return format!("{heading} Its rules no longer apply: work as you normally would."),
    }

    let mut lines = vec![heading];
    lines.extend(status::goal(progress));
    if !progress.phase.brief.is_empty() {
        lines.push(text::clip(&progress.phase.brief, MAX_GAME_BRIEF).into_owned());
    }
    lines.extend(permissions(progress));
    lines.extend(status::limits(progress));
    lines.extend(requirements(words, progress));
    lines.push(format!("Next: {}", next_step(words, progress)));
    lines.join("\n")
}

fn permissions(progress: &Progress) -> Vec<String> {
    let phase = &progress.phase;
    let mut refused = [phase.deny_commands.as_slice(), &phase.deny_tools].concat();
    if phase.unknown == UnknownCallPolicy::Deny {
        refused.push("scripts and other calls of unknown effect".to_owned());
    }
    let lists = [
        ("Refused", &refused),
        ("Only while the gate holds", &phase.gated_commands),
        ("To retreat", &retreats(progress)),
    ];

    let mut lines = vec![format!("Writable now: {}", writable(progress))];
    for (label, items) in lists {
        if !items.is_empty() {
            lines.push(format!("{label}: {}", items.join(", ")));
        }
    }
    lines
}

fn requirements(words: Vocabulary, progress: &Progress) -> Vec<String> {
    let criteria = &progress.phase.criteria;
    let heading = if criteria.is_empty() {
        "The gate needs nothing."
    } else {
        "The gate needs:"
    };
    let mut lines = vec![heading.to_owned()];
    for (criterion, result) in criteria.iter().zip(&progress.gate.criteria) {
        let met = match result.is_met() {
            true => " (met)",
            false if !criterion.enforce.is_required() => " (only reported)",
            false => "",
        };
        let requirement = criterion::requirement(&criterion.check);
        let requirement = text::clip(&requirement, MAX_REQUIREMENT);
        lines.push(format!("  - {}{met}: {requirement}", criterion.description));
    }
    if !progress.breaches.is_empty() {
        lines.push(format!(
            "  - Breach undone or accepted: {}",
            breach::list(&progress.breaches)
        ));
    }
    if criteria.iter().any(|criterion| criterion.takes_approval()) && !progress.awaits_approval() {
        let approve = command(words, &progress.position, "approve");
        lines.push(format!(
            "Once the rest holds, stop and ask the person to type {approve}."
        ));
    }
    lines
}

/// The line that goes with each prompt.
pub fn reminder(progress: &Progress) -> String {
    let gate = match progress.position.status {
        Status::Escalated => "a person has to decide how it goes on".to_owned(),
        _ if progress.gate.passed => "its gate holds".to_owned(),
        _ => format!("missing: {}", text::some_of(&progress.gate.missing, 8)),
    };
    let position = position(&progress.position);
    text::one_line(&format!(
        "phasegate: {position}; {gate}. Writable now: {}",
        writable(progress)
    ))
}

pub fn notes_fall_short(results: &[CriterionResult]) -> String {
    let shortfalls = results
        .iter()
        .map(|result| format!("{}: {}", result.description, result.detail));
    format!("phasegate: not yet met. {}", text::join(shortfalls, "; "))
}

pub fn notes_in_order(words: Vocabulary, progress: &Progress) -> String {
    format!(
        "phasegate: the gate's files are in order.\n{}Next: {}",
        missing(progress),
        next_step(words, progress)
    )
}

/// With a line on each criterion that was only reported.
pub fn gate_opened(opened: &GateOpened) -> String {
    let mut text = only_gate_opened(opened);
    for result in &opened.reported {
        text += &format!("\nNot met, and only reported: {}", proof::result(result, 2));
    }
    text
}

pub fn only_gate_opened(opened: &GateOpened) -> String {
    format!(
        "The gate of {} opened: {}.",
        opened.from,
        position(&opened.position)
    )
}
