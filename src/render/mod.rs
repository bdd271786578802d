//! Text for people and for the model.

pub mod breach;
pub mod brief;
pub mod budget;
pub mod criterion;
pub mod findings;
pub mod graph;
pub mod history;
pub mod reading;
pub mod refusal;
pub mod stats;
pub mod status;
pub mod write_up;

use crate::base::text;
use crate::game::{Check, Shortcut};
use crate::gate::{CriterionState, Gate};
use crate::run::{Run, Status};

/// `ulysses is in phase 1 of 4, reconnaissance`.
pub fn place(run: &Run) -> String {
    let (state, phases) = (&run.state, run.game.phases.len());
    let status = match state.status {
        Status::Finished => return format!("{} is finished", state.game),
        Status::Aborted => "was aborted",
        Status::Playing => "is",
        Status::Escalated => "is escalated",
        Status::Paused => "is paused",
    };
    format!(
        "{} {status} in phase {} of {phases}, {}",
        state.game, state.phase, state.phase_name
    )
}

/// The slash command for a verb such as `resume`, as it is typed in this run.
pub fn slash(run: &Run, verb: &str) -> String {
    let internal = &run.state.internal;
    let own = internal
        .definition
        .shortcuts
        .iter()
        .any(|shortcut| shortcut.suffix() == verb);
    format!(
        "/{}{}-{verb}",
        internal.slash_prefix,
        if own { &run.state.game } else { "game" }
    )
}

pub fn writable(run: &Run) -> String {
    let notes = run.game.notes.as_ref().map(|notes| format!("{notes}/**"));
    let write = &run.phase().write;
    match notes {
        _ if !run.state.status.is_active() => "anything".to_owned(),
        _ if run.state.status == Status::Escalated || write.is_empty() => {
            notes.unwrap_or("nothing".to_owned())
        }
        Some(notes) if !write.matches(&notes) => format!("{notes}, {write}"),
        _ => write.to_string(),
    }
}

/// The list of what keeps the gate shut, with the cause of each.
pub fn missing(run: &Run, gate: &Gate) -> String {
    let unmet = gate.criteria.iter().filter(|outcome| !outcome.is_met());
    let unmet = unmet.map(|outcome| format!("  - {}: {}\n", outcome.description, outcome.detail));
    let breaches = &run.state.breaches;
    let breach = (!breaches.is_empty()).then(|| {
        format!(
            "  - Breach undone or accepted: {}\n",
            breach::list(breaches)
        )
    });
    let list: String = unmet.chain(breach).collect();
    if list.is_empty() {
        list
    } else {
        format!("Missing:\n{list}")
    }
}

/// What to do now, in a sentence or two.
pub fn next_step(run: &Run, gate: &Gate) -> String {
    let phase = run.phase();
    let check = format!(
        "`phasegate check` (a person: {})",
        slash(run, Shortcut::GateCheck.suffix())
    );
    let unmet = || {
        phase
            .criteria
            .iter()
            .zip(&gate.criteria)
            .filter(|(_, outcome)| !outcome.is_met())
    };
    let only_unchecked = unmet().all(|(criterion, outcome)| {
        criterion.takes_approval()
            || criterion.runs_command() && outcome.state != CriterionState::Unmet
    });
    match run.state.status {
        Status::Finished | Status::Aborted => {
            format!(
                "nothing is enforced. A person can start another run: {}.",
                slash(run, "start")
            )
        }
        Status::Paused => format!(
            "nothing is enforced until a person types {}.",
            slash(run, "resume")
        ),
        Status::Escalated => choices(run),
        _ if !run.state.breaches.is_empty() => breach::remedy(run),
        _ if run.awaits_approval(gate) => {
            format!(
                "stop, and ask the person to review the work and type {}. The agent can't approve.",
                slash(run, "approve")
            )
        }
        _ if gate.passed => match phase.next.as_slice() {
            [] => format!(
                "carry on. This phase stands until a person types {}.",
                slash(run, "finish")
            ),
            [_] => format!("run {check} to move on."),
            several => {
                let options = several
                    .iter()
                    .map(|next| format!("`phasegate check --to {}`", run.game.name_of(*next)));
                format!("choose where to go: {}.", text::join(options, " or "))
            }
        },
        _ if only_unchecked => format!("run {check}, which runs the gate's commands."),
        _ if phase.auto
            && unmet().all(|(criterion, _)| matches!(criterion.check, Check::File { .. })) =>
        {
            format!("write what is missing, and the gate opens by itself. To check: {check}.")
        }
        _ if !phase.back.is_empty()
            && unmet().any(|(criterion, outcome)| {
                criterion.runs_command() && outcome.state == CriterionState::Unmet
            }) =>
        {
            format!(
                "see to what is missing, then run {check}. If that can't be done in this phase: {}.",
                retreats(run).join(" or ")
            )
        }
        _ => format!("see to what is missing, then run {check}."),
    }
}

/// The commands by which the agent may go back.
fn retreats(run: &Run) -> Vec<String> {
    run.phase()
        .back
        .iter()
        .map(|index| format!("`phasegate back {} <reason>`", run.game.phases[*index].name))
        .collect()
}

/// Why the run is escalated, what was tried, and what the person can do.
pub fn escalation(run: &Run) -> String {
    let visit = &run.state.internal.visit;
    let tried: String = visit
        .attempts
        .iter()
        .zip(1..)
        .map(|(attempt, n)| format!("\n  {n}. {attempt}"))
        .collect();
    let why = visit.escalation.as_deref().unwrap_or("it reached a limit");
    let tried = if tried.is_empty() {
        tried
    } else {
        format!(" What was tried:{tried}")
    };
    format!(
        "Phase {} is escalated to a person: {why}.{tried}",
        run.state.phase_name
    )
}

pub fn choices(run: &Run) -> String {
    format!(
        "the agent may only read and write notes, and should stop and report. A person can type {} for a fresh allowance, {} <phase> to go back, or {}.",
        slash(run, "resume"),
        slash(run, "back"),
        slash(run, "abort")
    )
}
