//! The manifest's rules and budget, which apply with or without a run.

use anyhow::{Result, ensure};

use super::{Call, Content, Effect, Hook, Stance, call, stash};
use crate::action::{Action, WriteScope};
use crate::base::paths;
use crate::budget::Budget;
use crate::project::Project;
use crate::render;
use crate::rules::{Edit, Rule, RuleResults, RuleTiming, ScriptContext};
use crate::run::log::Hit;

/// Adds to `refusals` what speaks against a call.
pub fn before(
    hook: &mut Hook,
    call: &Call,
    actions: &[Action],
    refusals: &mut Vec<String>,
) -> Result<()> {
    if matches!(
        call.effect,
        Effect::None | Effect::Prompt(_) | Effect::Worktree
    ) {
        return Ok(());
    }
    let (rules, occasion) = (
        &hook.project.config()?.rule,
        ScriptContext {
            root: hook.project.path(),
            event: hook.event.raw,
        },
    );
    let due = || {
        rules
            .iter()
            .filter(|rule| rule.timing() == RuleTiming::Before)
    };
    let mut review = RuleResults::default();
    if let Effect::Shell(line) = &call.effect {
        review.shell_line(due(), line, actions, &occasion);
    } else if let Some(edits) = file_edits(hook, call, actions, due(), false) {
        review.edits(due(), &edits, &occasion);
        if review.refuses() {
            // The edit won't land, so this is the only reply that can carry the milder findings.
            review.edits(
                rules
                    .iter()
                    .filter(|rule| rule.timing() == RuleTiming::After && rule.pattern.is_some()),
                &edits,
                &occasion,
            );
        }
    }
    let told = render::findings::for_model(&review.findings, false);
    if review.refuses() {
        refusals.push(told)
    } else {
        hook.reply
            .for_model
            .extend((!told.is_empty()).then_some(told))
    }
    let recorded = record(hook, review);
    refusals.extend(over_budget(hook, call, actions)?);
    recorded
}

pub fn after(hook: &mut Hook, call: &Call, actions: &[Action]) -> Result<()> {
    if !actions.iter().any(Action::may_write) && !matches!(call.effect, Effect::Shell(_)) {
        return Ok(());
    }
    let (rules, occasion) = (
        &hook.project.config()?.rule,
        ScriptContext {
            root: hook.project.path(),
            event: hook.event.raw,
        },
    );
    let mut review = RuleResults::default();
    match &call.effect {
        _ if rules.is_empty() => {}
        Effect::Shell(line) => {
            review.shell_line(
                rules
                    .iter()
                    .filter(|rule| rule.timing() == RuleTiming::After),
                line,
                actions,
                &occasion,
            );
            review.edits(
                rules
                    .iter()
                    .filter(|rule| rule.pattern.is_some() || !rule.files.is_empty()),
                &stash::edits(hook.project, call, actions),
                &occasion,
            );
        }
        Effect::File(edit) => {
            let is_whole_file = matches!(edit.content, Content::Unstated);
            // Patterns are tried again, since the person can amend an edit, and its start may not have been seen.
            let due = || {
                rules.iter().filter(|rule| {
                    is_whole_file || rule.pattern.is_some() || rule.timing() == RuleTiming::After
                })
            };
            review.edits(
                due(),
                &file_edits(hook, call, actions, due(), true).unwrap_or_default(),
                &occasion,
            );
            let was_counted = |id: &str| {
                !is_whole_file
                    && rules
                        .iter()
                        .any(|rule| rule.id == id && rule.timing() == RuleTiming::Before)
            };
            review
                .findings
                .retain(|finding| !(finding.escaped && was_counted(&finding.rule)));
        }
        _ => {}
    }
    let told = render::findings::for_model(&review.findings, true);
    if review.refuses() {
        hook.reply.decide(Stance::Block, told)
    } else {
        hook.reply
            .for_model
            .extend((!told.is_empty()).then_some(told))
    }
    let recorded = record(hook, review);
    score(hook, call, actions)?;
    recorded
}

/// The file is only read if one of the rules is about it.
fn file_edits<'a>(
    hook: &Hook,
    call: &Call,
    actions: &[Action],
    mut rules: impl Iterator<Item = &'a Rule>,
    landed: bool,
) -> Option<Vec<Edit>> {
    let (Effect::File(edit), (path, _)) =
        (&call.effect, call::written(hook.project, actions).next()?)
    else {
        return None;
    };
    rules
        .any(|rule| rule.applies_to(&path))
        .then(|| edit.edits(&hook.project.path().join(&path), &path, landed))
}

/// Logs a review, and fails if one of its rules did.
fn record(hook: &mut Hook, review: RuleResults) -> Result<()> {
    hook.trace(|| {
        format!(
            "rules that applied: {}",
            crate::base::text::join(review.timings.keys(), ", ")
        )
    });
    for of_rule in review.findings.chunk_by(|a, b| a.rule == b.rule) {
        let escapes = of_rule.iter().filter(|finding| finding.escaped).count() as u64;
        let (rule, severity, blocked) = (
            of_rule[0].rule.clone(),
            of_rule[0].severity,
            of_rule.iter().any(|finding| finding.refuses()),
        );
        hook.record.findings.push(Hit {
            rule,
            severity,
            count: of_rule.len() as u64 - escapes,
            escapes,
            blocked,
        });
    }
    hook.record.rules = review.timings;
    ensure!(review.failures.is_empty(), review.failures.join("\n"));
    Ok(())
}

/// The budget starts from the tree as it is before any work is done.
pub fn take_first_baseline(hook: &Hook) -> Result<()> {
    Budget::open(hook.project)?.map_or(Ok(()), |mut budget| budget.save())
}

fn over_budget(hook: &mut Hook, call: &Call, actions: &[Action]) -> Result<Option<String>> {
    if !actions.iter().any(Action::may_write) {
        return Ok(None);
    }
    let Some(mut budget) = Budget::open(hook.project)? else {
        return Ok(None);
    };
    let mut is_over = budget.is_spent() && costs(hook.project, &budget, call, actions);
    if is_over {
        // The person may have committed or reverted since the last look.
        budget.update()?;
        is_over = budget.is_spent();
    }
    budget.save()?;
    Ok(is_over.then(|| render::budget::spent(&budget)))
}

/// Whether the call could add to the score. Deleting stays open, and so does git: reverting is a way out.
fn costs(project: &Project, budget: &Budget, call: &Call, actions: &[Action]) -> bool {
    let adds_lines = |path: &str| {
        let Effect::File(edit) = &call.effect else {
            return true;
        };
        let edits = edit.edits(&project.path().join(path), path, false);
        edits.is_empty()
            || edits
                .iter()
                .any(|edit| (0..edit.after.lines().count()).any(|line| edit.is_added(line)))
    };
    let mut reverts = false;
    actions.iter().any(|action| match action {
        Action::Command(command) => {
            let verbs = [
                "restore", "checkout", "switch", "reset", "stash", "clean", "mv", "pull", "revert",
            ];
            reverts = command.program == "git"
                && verbs
                    .iter()
                    .any(|verb| command.matches(&format!("git {verb}")));
            false
        }
        Action::UnnamedWrite { within, .. } => {
            !reverts
                && within
                    .as_ref()
                    .is_none_or(|folder| folder.starts_with(project.path()))
        }
        Action::Write {
            path,
            reach: WriteScope::File | WriteScope::Tree,
        } if !reverts => paths::relative(project.path(), path)
            .is_some_and(|path| budget.counts(&path) && adds_lines(&path)),
        _ => false,
    })
}

fn score(hook: &mut Hook, call: &Call, actions: &[Action]) -> Result<()> {
    let may_write = actions.iter().any(Action::may_write);
    if !may_write
        && !actions
            .iter()
            .filter_map(Action::command)
            .any(|command| command.program == "git")
    {
        return Ok(());
    }
    let Some(mut budget) = Budget::open(hook.project)? else {
        return Ok(());
    };
    if matches!(call.effect, Effect::File(_)) {
        call::written(hook.project, actions).try_for_each(|(path, _)| budget.update_file(&path))?;
    } else if may_write || budget.head_has_moved() {
        budget.update()?;
    }
    if let Some(level) = budget.take_warning() {
        let warning = render::budget::warning(&budget, level);
        hook.reply.for_model.push(warning.clone());
        hook.reply.for_person.push(warning);
    }
    budget.save()
}
