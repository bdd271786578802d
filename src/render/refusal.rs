//! Why a call or a stop is refused, what is missing, and the next step.

use super::{missing, next_step, place, slash, writable};
use crate::gate::Gate;
use crate::policy::Objection;
use crate::run::{Run, Status};
use crate::shell::TooComplex;

/// `gate` is only read for an objection that depends on the phase.
pub fn call(run: &Run, gate: &Gate, objection: &Objection) -> String {
    let place = place(run);
    let (what, advice) = match objection {
        Objection::Protected { path } => {
            return format!(
                "Write to {path} is not allowed: it is protected in every phase, and {place}.\nNext: leave it as it is. If it has to change, ask the person, who can edit it or type {}.",
                slash(run, "pause")
            );
        }
        Objection::Worktree => {
            return format!(
                "Creating or entering a worktree is not allowed: the run is bound to this checkout, and {place}.\nNext: work here. A person can start a game inside a worktree."
            );
        }
        Objection::GatedAfterWrite { pattern } => {
            return format!(
                "`{pattern}` is not allowed after a command that may change files in the same line: {place}.\nNext: run the rest first, then `phasegate check`, then `{pattern}` in a call of its own."
            );
        }
        Objection::NotWritable { path } => (format!("Write to {path}"), String::new()),
        Objection::UnnamedWrite { what, instead } => (
            format!("`{what}` changes files that it doesn't name, so it"),
            format!("{instead}\n"),
        ),
        Objection::Unknown { what } => (
            format!("The effect of `{what}` can't be told beforehand, so it"),
            "Reading and searching still pass.\n".to_owned(),
        ),
        Objection::DeniedCommand { pattern } | Objection::Gated { pattern } => {
            (format!("`{pattern}`"), String::new())
        }
        Objection::DeniedTool { name } => (format!("The tool {name}"), String::new()),
    };
    let why = if run.state.status == Status::Escalated {
        format!("{}\n", super::escalation(run))
    } else {
        missing(run, gate)
    };
    format!(
        "{what} is not allowed yet: {place}.\n{advice}{why}Writable now: {}\nNext: {}",
        writable(run),
        next_step(run, gate)
    )
}

pub fn question(run: &Run, objection: &Objection) -> String {
    let what = if let Objection::Unknown { what } = objection {
        what
    } else {
        "this call"
    };
    format!(
        "phasegate can't tell what `{what}` changes, and {}. Writable now: {}",
        place(run),
        writable(run)
    )
}

pub fn stop(run: &Run, gate: &Gate) -> String {
    format!(
        "The code has changed and the gate is still shut: {}.\n{}Next: {} If you can't, tell the person what is in the way.",
        place(run),
        missing(run, gate),
        next_step(run, gate)
    )
}

/// For a verb that rewrites protected files.
pub fn setup(verb: &str) -> String {
    format!(
        "`phasegate {verb}` changes protected files, so the agent can't run it during a run.\nNext: the person can run it in another terminal."
    )
}

pub fn unread(limit: &TooComplex) -> String {
    format!(
        "This call is past a limit, and so can't be judged: {limit}.\nNext: split it into simpler calls, or write files with the edit tools."
    )
}
