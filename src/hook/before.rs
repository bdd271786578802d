//! A tool call is about to run.

use anyhow::Result;

use super::{Call, Effect, Hook, Stance, briefing, guard, harness, stash, turn};
use crate::action::{Action, WriteScope};
use crate::base::paths;
use crate::base::text;
use crate::policy::{self, Objection, Protected, Verdict};
use crate::run::Run;
use crate::run::log::Decision;
use crate::verb::advance;
use crate::{checkout, project, render, watch};

pub fn handle(hook: &mut Hook, call: &Call) -> Result<()> {
    let project = hook.project;
    hook.record.tool = Some(call.tool.clone());
    let mut actions = match call.actions(project, hook.event.cwd) {
        Ok(actions) => actions,
        Err(limit) if project.may_have_live_run() => {
            hook.reply
                .decide(Stance::Deny, render::refusal::unread(&limit));
            return Ok(());
        }
        Err(limit) => return Err(limit.into()),
    };
    guard::widen(&mut actions);
    hook.record.target = target(hook, &actions);
    hook.could_write = actions
        .iter()
        .any(|action| action.may_write() || action.command().is_some_and(guard::publishes));
    hook.trace(|| {
        format!(
            "read as: {}",
            text::some_of(
                actions
                    .iter()
                    .map(|action| render::reading::brief(project, action)),
                50
            )
        )
    });
    if let Some(reason) = guard::reach_for_a_persons_verb(project, &actions) {
        hook.reply.decide(Stance::Deny, reason);
        return Ok(());
    }

    // Rules may run scripts, so they have their say before the state is locked.
    let mut refusals = Vec::new();
    let harness = harness::before(hook, call, &actions, &mut refusals);
    let mut run = hook.open_run()?;
    let mut watched = false;
    match run.as_mut().filter(|run| run.state.status.is_active()) {
        Some(run) => watched = in_run(hook, run, &actions)?,
        None => guard::ask_about_setup(hook, call, &actions),
    }
    refusals
        .into_iter()
        .for_each(|reason| hook.reply.decide(Stance::Deny, reason));
    // A broken manifest mustn't stand in the way of its own repair.
    if let Some(error) = harness
        .err()
        .filter(|_| !guard::writes_only_manifest(project, &actions))
    {
        hook.fail(&error);
    }
    if let Some(mut run) = run {
        if run.state.status.is_active() && !hook.reply.denies() {
            let_run(hook, &mut run, call, &actions, watched)?;
        }
        briefing::if_changed(hook, &mut run)?;
        hook.close_run(run)?;
    }
    if matches!(call.effect, Effect::Shell(_)) && !hook.reply.denies() {
        stash::keep(project, call, &actions)?;
    }
    Ok(())
}

/// Judges the call, and says whether it must be watched if it runs.
fn in_run(hook: &mut Hook, run: &mut Run, actions: &[Action]) -> Result<bool> {
    let protected = hook.project.protected(actions);
    run.tick(false)?;
    if !run.state.breaches.is_empty() {
        let seen = watch::catch_up(hook.project, run)?;
        render::breach::tell(run, seen);
    }
    let mut verdict = judge(hook.project, run, &protected, actions)?;
    if matches!(&verdict, Verdict::Refuse(objection) if objection.depends_on_phase())
        && let Some(opened) = advance::by_itself(hook.project, run, false)?
    {
        run.notices.push(opened);
        verdict = judge(hook.project, run, &protected, actions)?;
    }
    hook.trace(|| format!("verdict: {verdict:?}"));
    match &verdict {
        Verdict::Pass | Verdict::Watch => {}
        Verdict::Ask(objection) => hook
            .reply
            .decide(Stance::Ask, render::refusal::question(run, objection)),
        Verdict::Refuse(objection) => hook.reply.decide(Stance::Deny, refusal(run, objection)?),
    }
    Ok(verdict != Verdict::Pass)
}

pub fn judge(
    project: &project::Project,
    run: &mut Run,
    protected: &Protected,
    actions: &[Action],
) -> Result<Verdict> {
    let is_gated = policy::matching(&run.phase().gated_commands, actions).is_some();
    if is_gated && !run.state.internal.watches.is_empty() {
        let seen = watch::catch_up(project, run)?;
        render::breach::tell(run, seen);
    }
    let gate_holds = is_gated && run.evaluate()?.passed;
    let situation = project::situation(run, protected, gate_holds);
    let verdict = situation.judge(actions);
    if matches!(verdict, Verdict::Refuse(_)) || !run.phase().write.has_exceptions() {
        return Ok(verdict);
    }
    // A writable folder may hold frozen files, which would go with it.
    let removed = actions.iter().filter_map(|action| match action {
        Action::Write {
            path,
            reach: WriteScope::Removal,
        } if path.starts_with(project.path()) && path.is_dir() && !path.is_symlink() => Some(path),
        _ => None,
    });
    let mut files = removed
        .flat_map(|folder| checkout::files_below(folder, None))
        .filter_map(|file| paths::relative(project.path(), &file));
    let frozen = files.find(|file| {
        !situation.may_change(file)
            && !situation.undoable.contains(&file.as_str())
            && run.tree.would_hold(file)
    });
    Ok(frozen.map_or(verdict, |path| {
        Verdict::Refuse(Objection::NotWritable { path })
    }))
}

pub fn refusal(run: &mut Run, objection: &Objection) -> Result<String> {
    let gate = if objection.depends_on_phase() {
        run.evaluate()?
    } else {
        Default::default()
    };
    Ok(render::refusal::call(run, &gate, objection))
}

fn let_run(
    hook: &mut Hook,
    run: &mut Run,
    call: &Call,
    actions: &[Action],
    watched: bool,
) -> Result<()> {
    // Once a line has run, its `cd` has moved the folder that its paths start from.
    if matches!(call.effect, Effect::Shell(_)) {
        turn::note_writes(hook, run, actions);
    }
    if watched {
        hook.record.decision = Decision::Watch;
        turn::note_unknown(hook, run, false);
        let what = actions.iter().find_map(|action| match action {
            Action::Unknown { what } | Action::UnnamedWrite { what, .. } => Some(what),
            _ => None,
        });
        let what = render::reading::program_of(what.unwrap_or(&call.tool));
        let seen = watch::open(
            hook.project,
            run,
            &call.id,
            hook.event.session,
            &what,
            actions,
        )?;
        render::breach::tell(run, seen);
    }
    Ok(())
}

/// For the log: the file written, or else the first program run.
fn target(hook: &Hook, actions: &[Action]) -> Option<String> {
    let written = actions
        .iter()
        .find_map(Action::written)
        .map(|path| hook.project.shown(path));
    let target = written.or_else(|| {
        actions
            .iter()
            .find_map(Action::command)
            .map(|command| command.program.clone())
    });
    target.map(|target| text::clip(&target, 300).into_owned())
}
