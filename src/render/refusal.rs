//! Why a call or a stop is refused, what is missing, and the next step.

use super::next_step::{missing, next_step};
use super::phrases::{self, command, escalation, writable};
use crate::base::text;
use crate::engine::{Position, Progress, SetupChange, Vocabulary};
use crate::policy::Objection;
use crate::run::Status;

const MAX_LISTED: usize = 5;

pub fn of_call(words: Vocabulary, objection: &Objection, progress: &Progress) -> String {
    let position = phrases::position(&progress.position);
    let until_gate_opens = |what: String, advice: &str| not_yet(words, progress, &what, advice);
    match objection {
        Objection::NotWritable { path } => until_gate_opens(format!("Write to {path}"), ""),
        Objection::UnnamedWrite { what, instead } => until_gate_opens(
            format!("`{what}` changes files that it doesn't name, so it"),
            &format!("{instead}\n"),
        ),
        Objection::UnknownEffect { what } => until_gate_opens(
            format!("The effect of `{what}` can't be told beforehand, so it"),
            "Reading and searching still pass.\n",
        ),
        Objection::DeniedCommand { pattern } | Objection::Gated { pattern } => {
            until_gate_opens(format!("`{pattern}`"), "")
        }
        Objection::DeniedTool { name } => until_gate_opens(format!("The tool {name}"), ""),
        Objection::Protected { path } => format!(
            "Write to {path} is not allowed: it is protected in every phase, and {position}.\n\
             Next: leave it as it is. If it has to change, ask the person, who can edit it or type {}.",
            command(words, &progress.position, "pause")
        ),
        Objection::Worktree => format!(
            "Creating or entering a worktree is not allowed: the run is bound to this checkout, and \
             {position}.\nNext: work here. A person can start a game inside a worktree."
        ),
        Objection::InOtherCheckout {
            folder,
            home,
            objection,
        } => match objection.gated_pattern() {
            Some(pattern) => format!(
                "`{pattern}` is not allowed in {folder}: a pass speaks only for the checkout that \
                 earned it, and {position}.\nNext: bring the change to {home}, and check it there."
            ),
            None => format!(
                "{folder} is another checkout of this repository, and is held to the run in \
                 {home}. Only the notes and the checks there count.\n{}",
                of_call(words, objection, progress)
            ),
        },
        Objection::InteractiveShell { what } => format!(
            "`{what}` starts an interactive shell, whose commands no hook would see, so it is not \
             allowed: {position}.\nNext: run each command in a call of its own."
        ),
        Objection::GatedAfterWrite { pattern } => format!(
            "`{pattern}` is not allowed after a command that may change files in the same line or \
             batch: {position}.\nNext: run the rest first, then `phasegate check && {pattern} …`."
        ),
        Objection::CountsAs { name, objection } => {
            let can_stop_short = ["git merge", "git revert", "git cherry-pick"].contains(&&**name);
            let advice = if can_stop_short {
                " With `--no-commit` it would only change the files."
            } else {
                ""
            };
            let refusal = of_call(words, objection, progress);
            format!(
                "`{name}` makes or publishes commits, and is judged as such.{advice}\n{refusal}"
            )
        }
        Objection::AfterCheck { phase } => format!(
            "`phasegate check` may move the run on to {phase}, which doesn't allow the rest of this \
             line: {position}.\nNext: run `phasegate check` in a call of its own."
        ),
        Objection::DiscardsProtected { path } => format!(
            "This would take away the uncommitted changes to {path}, and it is protected in every \
             phase: {position}.\nNext: name the paths that you mean, as in `git stash push -u \
             -- src`."
        ),
        Objection::CommitOmits { paths } => format!(
            "This commit would leave out {}, which it imports and the check ran with: {position}.\n\
             Next: `git add` what is missing, and commit again.",
            text::some_of(paths.iter(), MAX_LISTED)
        ),
        Objection::HoldsProtected { path } => format!(
            "Write to {path} is not allowed: something in it is protected in every phase, as \
             phasegate's state and set-up are, and {position}.\nNext: name the paths that you mean."
        ),
        Objection::PushOmits { paths } => format!(
            "`git push` would publish code that was not tested, because the check ran with \
             uncommitted changes to {}: {position}.\nNext: add and commit them. If they don't belong \
             in it, remove or stash them and run `phasegate check` again.",
            text::some_of(paths.iter(), MAX_LISTED)
        ),
        Objection::PushOfOtherCode { revision } => format!(
            "`git push` would publish code that was not tested, because {} is not what is checked \
             out: {position}.\nNext: push the current branch alone. For another, check it out and \
             run `phasegate check` first.",
            revision.replace("--branches", "one of the branches")
        ),
        Objection::StagedDiffers { paths } => format!(
            "`git commit` would commit code that was not tested, because what is staged of {} is \
             not what is on disk: {position}.\nNext: stage it again with `git add`. To test what is \
             staged, run `git stash --keep-index` and then `phasegate check`.",
            text::some_of(paths.iter(), MAX_LISTED)
        ),
        Objection::AddsUnchecked { paths } => format!(
            "This would commit {}, which no check has counted as code: {position}.\nNext: leave it \
             out, or run `git add` in a call of its own and then `phasegate check`.",
            text::some_of(paths.iter(), MAX_LISTED)
        ),
    }
}

/// `advice` is empty, or a line of its own.
fn not_yet(words: Vocabulary, progress: &Progress, what: &str, advice: &str) -> String {
    let why = match progress.position.status {
        Status::Escalated => format!("{}\n", escalation(progress)),
        _ => missing(progress),
    };
    format!(
        "{what} is not allowed yet: {}.\n{advice}{why}Writable now: {}\nNext: {}",
        phrases::position(&progress.position),
        writable(progress),
        next_step(words, progress)
    )
}

/// What the person is asked about a call of unknown effect.
pub fn question(objection: &Objection, progress: &Progress) -> String {
    let what = match objection {
        Objection::UnknownEffect { what } => what,
        _ => "this call",
    };
    format!(
        "phasegate can't tell what `{what}` changes, and {}. Writable now: {}",
        phrases::position(&progress.position),
        writable(progress)
    )
}

/// The same question, under a host that can't put it to the person.
pub fn cannot_ask(words: Vocabulary, objection: &Objection, progress: &Progress) -> String {
    format!(
        "{}\nThis phase leaves such a call to the person, and this agent's hooks can't ask them.\n\
         Next: tell the person. They can run it themselves, or let it through by typing {} and \
         afterwards {}.",
        question(objection, progress),
        command(words, &progress.position, "pause"),
        command(words, &progress.position, "resume")
    )
}

pub fn of_stop(words: Vocabulary, progress: &Progress) -> String {
    format!(
        "The code has changed and the gate is still shut: {}.\n{}Next: {} If you can't, tell the \
         person what is in the way.",
        phrases::position(&progress.position),
        missing(progress),
        next_step(words, progress)
    )
}

pub fn of_setup_change(change: &SetupChange, is_asked: bool) -> String {
    let what = match change {
        SetupChange::OwnFile(file) => file.clone(),
        SetupChange::HooksIn(file) => format!("phasegate's hooks in {file}"),
        SetupChange::Uninstall => "phasegate's hooks".to_owned(),
    };
    let next = match change {
        _ if is_asked => "",
        SetupChange::Uninstall => "\nNext: the person can run `phasegate uninstall` in a terminal.",
        _ => {
            "\nNext: show the person the change. They can make it, and check it with `phasegate doctor`."
        }
    };
    format!(
        "This changes {what}, and with that what the agent is held to. It is the person's to decide.{next}"
    )
}

pub fn of_settings(words: Vocabulary, file: &str, position: &Position) -> String {
    format!(
        "{file} would now switch phasegate's hooks off, and {}. This session keeps its hooks, but \
         the next one won't have them unless the change is undone. To stop enforcing, a person can \
         type {} or {}.",
        phrases::position(position),
        command(words, position, "pause"),
        command(words, position, "abort")
    )
}
