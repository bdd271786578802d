//! A tool call is about to run.
//!
//! The call is read into actions, and those are held against four things in turn: the verbs that
//! only a person may use, the manifest's rules, its change budget, and the run's phase. If nothing
//! objects, the run notes what it will need when the call has ended. What the call does in another
//! project with a run is judged by that run.

use super::context::Context;
use super::{
    briefing, budget_checks, by_default, commits, elsewhere, person_only, pre_images, rule_checks,
    setup_changes, turn, untested,
};
use crate::action::{Action, COMMIT, PUSH};
use crate::base::names::MANIFEST;
use crate::base::text;
use crate::engine::call::{Call, Operation};
use crate::engine::error::Result;
use crate::engine::message::Message;
use crate::engine::moves::default_game::Trigger;
use crate::engine::outcome::Decision;
use crate::engine::transaction::Transaction;
use crate::engine::watch::{self, WatchedCall};
use crate::engine::{advance, findings, held_checkouts};
use crate::gate::Gate;
use crate::policy::{self, Objection, Policy, Verdict};
use crate::run::hook_log;

pub fn handle(context: &mut Context, call: &Call) -> Result<()> {
    context.record.tool = Some(call.tool.clone());
    let Some(actions) = read_actions(context, call)? else {
        return Ok(());
    };
    let objection = elsewhere::objection_to_leaving(context, call)?;
    if let Some(reason) = objection.or_else(|| person_only::objection(context, call, &actions)) {
        context.outcome.decide(Decision::Deny, reason);
        return Ok(());
    }
    let left_here = ask_other_runs(context, call, &actions)?;
    let here = left_here.as_ref().unwrap_or(&actions);

    // Rules may run scripts, so they have their say before the state is locked.
    let mut manifest_objections = Vec::new();
    let manifest_result =
        rule_checks::before(context, call, &actions, &mut manifest_objections).and(
            budget_checks::before(context, call, &actions, &mut manifest_objections),
        );

    let mut transaction = match call.operation {
        Operation::ReadOnly => context.open_run()?,
        _ => by_default::open_run(context, Trigger::Call)?,
    };
    let mut active = transaction
        .as_mut()
        .filter(|transaction| transaction.status().is_active());
    let related = active
        .as_ref()
        .and_then(|transaction| commits::without_unrelated(transaction, here));
    let in_run = related.as_ref().unwrap_or(here);
    let verdict = match &mut active {
        Some(transaction) => judge_in_phase(context, transaction, call, in_run)?,
        None => {
            setup_changes::ask_person(context, call, &actions);
            Verdict::Pass
        }
    };
    for reason in manifest_objections {
        context.outcome.decide(Decision::Deny, reason);
    }
    // A broken manifest mustn't stand in the way of its own repair.
    if let Err(error) = manifest_result
        && !writes_only_manifest(context, &actions)
    {
        if context.is_dry_run {
            return Err(error);
        }
        context.fail(error);
    }

    let will_run = !context.outcome.is_denied() && !context.is_dry_run;
    if will_run && let Some(transaction) = active {
        note_call(context, transaction, call, in_run, &verdict)?;
    }
    if let Some(mut transaction) = transaction.filter(|_| !context.is_dry_run) {
        briefing::if_due(context, &mut transaction)?;
        context.commit(transaction)?;
    }
    if will_run && !call.is_plain_edit() {
        pre_images::save(context.project, call, &actions)?;
    }
    Ok(())
}

/// Lets each other run that the call reaches judge its share. This gives what is left to the event's
/// own project, or `None` if that is the whole call.
pub fn ask_other_runs(
    context: &mut Context,
    call: &Call,
    actions: &[Action],
) -> Result<Option<Vec<Action>>> {
    let reach = elsewhere::reach(context, actions)?;
    for share in &reach.with_own_run {
        context.visit(&share.project, |guest| {
            judge_share(guest, call, &share.actions)
        });
    }
    context.held = reach.held;
    Ok(reach.here)
}

/// The project's rules have no say, since they may run scripts that this session hasn't trusted.
fn judge_share(context: &mut Context, call: &Call, actions: &[Action]) -> Result<()> {
    note_actions(context, actions);
    if let Some(reason) = person_only::objection(context, call, actions) {
        context.outcome.decide(Decision::Deny, reason);
        return Ok(());
    }
    let opened = by_default::open_run(context, Trigger::Call)?;
    let Some(mut transaction) = opened.filter(|it| it.status().is_active()) else {
        return Ok(());
    };
    let related = commits::without_unrelated(&transaction, actions);
    let actions = related.as_deref().unwrap_or(actions);
    let verdict = judge_in_phase(context, &mut transaction, call, actions)?;
    if context.is_dry_run {
        return Ok(());
    }
    if !context.outcome.is_denied() {
        note_call(context, &mut transaction, call, actions, &verdict)?;
    }
    briefing::if_due(context, &mut transaction)?;
    context.commit(transaction)
}

/// `None` if the call is past a limit, and has been refused for that.
fn read_actions(context: &mut Context, call: &Call) -> Result<Option<Vec<Action>>> {
    let mut actions = match call.actions(context.project, context.event.cwd) {
        Ok(actions) => actions,
        Err(limit) if context.project.may_have_live_run() && !context.is_dry_run => {
            context
                .outcome
                .decide(Decision::Deny, Message::TooComplex(limit));
            return Ok(None);
        }
        Err(limit) => return Err(limit.into()),
    };
    // A game's scenarios are scripts, and an audit runs the tests. The agent may have written both.
    for verb in ["test", "audit"] {
        let mut commands = actions.iter().filter_map(Action::command);
        if commands.any(|command| person_only::is_verb(command, verb)) {
            let what = format!("phasegate {verb}");
            actions.push(Action::Unknown { what });
        }
    }
    note_actions(context, &actions);
    Ok(Some(actions))
}

fn note_actions(context: &mut Context, actions: &[Action]) {
    let mut commands = actions.iter().filter_map(Action::command);
    let publishes = commands.any(|command| command.matches(COMMIT) || command.matches(PUSH));
    context.could_write = publishes || actions.iter().any(Action::may_write);
    context.record.target = log_target(context, actions);
    context.trace(|trace| trace.actions = actions.to_vec());
}

/// Holds the call against the phase, and adds any objection to the outcome.
fn judge_in_phase(
    context: &mut Context,
    transaction: &mut Transaction,
    call: &Call,
    actions: &[Action],
) -> Result<Verdict> {
    transaction.tick_clock(false)?;
    if !transaction.run().breaches().is_empty() {
        watch::catch_up(transaction)?;
    }
    let mut verdict = ask_policy(context, transaction, call, actions, false)?;
    // The gate may hold without our having noticed, and the next phase may allow the call.
    if matches!(&verdict, Verdict::Refuse(objection) if objection.depends_on_phase())
        && let Some(opened) = advance::open_auto_gate(transaction, false)?
    {
        transaction.notify(Message::GateOpened(opened));
        verdict = ask_policy(context, transaction, call, actions, false)?;
    }
    if matches!(verdict, Verdict::Refuse(_))
        && ask_about_findings(context, transaction, call, actions)?
    {
        verdict = Verdict::Watch;
    }
    context.trace(|trace| {
        trace.position = Some(transaction.position());
        trace.verdict = Some(verdict.clone());
    });

    match verdict.clone() {
        Verdict::Pass | Verdict::Watch => {}
        Verdict::Ask(objection) => {
            let progress = transaction.progress(Gate::default());
            if context.event.host.capabilities().asks_person {
                context
                    .outcome
                    .decide(Decision::Ask, Message::Question(objection, progress));
            } else {
                context
                    .outcome
                    .decide(Decision::Deny, Message::CannotAsk(objection, progress));
            }
        }
        Verdict::Refuse(objection) => {
            // The refusal lists what the gate is missing, if opening it could help.
            let gate = if objection.depends_on_phase() {
                transaction.evaluate_gate()?
            } else {
                Gate::default()
            };
            let reason = Message::Refusal(objection, transaction.progress(gate));
            context.outcome.decide(Decision::Deny, reason);
        }
    }
    Ok(verdict)
}

/// Puts a gated command to the person, if findings are all that keeps it from running.
fn ask_about_findings(
    context: &mut Context,
    transaction: &mut Transaction,
    call: &Call,
    actions: &[Action],
) -> Result<bool> {
    let gated = policy::matching_pattern(&transaction.run().phase().gated_commands, actions);
    // A check in the same line would fail on the findings, whatever the person says.
    let mut commands = actions.iter().filter_map(Action::command);
    let checks_first = commands.any(|command| person_only::is_verb(command, "check"));
    if gated.is_none() || checks_first || !context.event.host.capabilities().asks_person {
        return Ok(false);
    }
    let gate = transaction.evaluate_gate()?;
    let progress = transaction.progress(gate);
    let lacks_only_acceptance =
        progress.awaits_acceptance() && progress.unmet().all(|(_, result)| result.is_question());
    if !lacks_only_acceptance {
        return Ok(false);
    }
    let if_accepted = ask_policy(context, transaction, call, actions, true)?;
    if matches!(if_accepted, Verdict::Refuse(_)) {
        return Ok(false);
    }
    findings::note_question(transaction, &call.id)?;
    let question = Message::FindingsQuestion(progress);
    context.outcome.decide(Decision::Ask, question);
    Ok(true)
}

fn ask_policy(
    context: &Context,
    transaction: &mut Transaction,
    call: &Call,
    actions: &[Action],
    as_if_gate_holds: bool,
) -> Result<Verdict> {
    let phase = transaction.phase();
    let gated = policy::matching_pattern(&phase.gated_commands, actions);
    if gated.is_some() {
        watch::catch_up(transaction)?;
    }
    let gate_holds = gated.is_some() && (as_if_gate_holds || transaction.evaluate_gate()?.passed);
    let has_unhooked_input = !context.event.host.capabilities().sees_whole_commands;
    let inline_check = commits::inline_check(transaction, actions)?;
    let policy = Policy {
        gate_holds,
        inline_check: inline_check.as_ref(),
        has_unhooked_input,
        ..transaction.policy()
    };
    let mut verdict = policy.judge(actions);
    for share in &context.held {
        verdict = verdict.or_stricter(held_checkouts::judge(transaction, &policy, share));
    }

    let is_let_through = gated.is_some() && !matches!(verdict, Verdict::Refuse(_));
    if is_let_through && let Some(objection) = untested::objection(transaction, actions)? {
        verdict = Verdict::Refuse(objection);
    }
    if is_let_through
        && let Some(pattern) = gated.cloned()
        && turn::take_pending_write(context)
    {
        verdict = verdict.or_stricter(Verdict::Refuse(Objection::GatedAfterWrite { pattern }));
    }
    // The shell reader only predicts. Where writes are restricted, what a line really did is looked
    // at too, so that a gap in the program table costs a breach and is never a way round.
    let elsewhere = context.held.iter().flat_map(|share| &share.actions);
    let mut all_actions = actions.iter().chain(elsewhere);
    let may_write = call.shell_line().is_some() && all_actions.any(Action::may_write);
    if may_write && watch::looks_at_code(transaction) {
        verdict = verdict.or_stricter(Verdict::Watch);
    }
    Ok(verdict)
}

/// Notes what will be needed once the call has run.
fn note_call(
    context: &mut Context,
    transaction: &mut Transaction,
    call: &Call,
    actions: &[Action],
    verdict: &Verdict,
) -> Result<()> {
    // A plain edit is noted when it has landed. Any other call may write and then fail unreported,
    // and a line's `cd` will have moved the folder that its paths start from.
    if !call.is_plain_edit() {
        turn::note_writes(context, transaction, actions)?;
    }
    turn::note_pending_write(context, transaction, actions)?;
    watch::allow_commit(transaction, actions)?;
    if *verdict == Verdict::Pass {
        return Ok(());
    }
    context.record.decision = hook_log::Decision::Watch;
    if actions.iter().any(Action::has_unknown_effect) {
        turn::note_watched_call(context, transaction, false)?;
    }
    let watched = WatchedCall {
        id: &call.id,
        tool: &call.tool,
        session: context.event.session,
        actions,
        held: &context.held,
        capabilities: context.event.host.capabilities(),
    };
    watch::open(transaction, &watched)
}

fn writes_only_manifest(context: &Context, actions: &[Action]) -> bool {
    let manifest = context.project.path().join(MANIFEST);
    let mut written = actions.iter().filter_map(Action::written).peekable();
    written.peek().is_some() && written.all(|path| path == manifest)
}

/// The file that is written, or else the first program that is run.
fn log_target(context: &Context, actions: &[Action]) -> Option<String> {
    let target = match actions.iter().find_map(Action::written) {
        Some(path) => context.project.display(path),
        None => actions.iter().find_map(Action::command)?.program.clone(),
    };
    Some(text::clip(&target, 300).into_owned())
}
