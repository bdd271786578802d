//! One of our slash commands has been typed.

use anyhow::Result;

use super::{Hook, Stance, briefing, replay, turn};
use crate::run::Actor;
use crate::verb::slash::{self, Command, Typed};
use crate::verb::{Answer, Context};

pub fn handle(hook: &mut Hook, name: &str, args: &str) -> Result<()> {
    let Some(typed) = Typed::new(name, args) else {
        return Ok(());
    };
    let is_set_up = hook.project.has_manifest() || hook.project.store.exists();
    let Some(command) = find(hook, &typed)
        .filter(|command| command.is_a_persons() && (is_set_up || command.is_start()))
    else {
        return Ok(());
    };
    let actor = if hook.project.is_below_agent() {
        Actor::Agent
    } else {
        Actor::Person
    };
    let Some(answer) = answer(hook, &command, &typed, actor) else {
        return Ok(());
    };
    hook.reply.for_model.push(format!(
        "The person's /{name} is done. {}",
        answer.headline()
    ));
    hook.reply.for_person.push(answer.headline().to_owned());
    let Some(mut run) = hook.open_run()? else {
        return Ok(());
    };
    turn::begin(hook, &mut run);
    briefing::full(hook, &mut run)?;
    hook.close_run(run)
}

/// A command of the same name that is the user's own stays theirs.
pub fn find(hook: &mut Hook, typed: &Typed) -> Option<Command> {
    let project = hook.project;
    let command = slash::find(project, typed.name)?;
    let has_no_budget = || project.config().is_ok_and(|config| config.budget.is_none());
    let is_foreign = typed.prefix.is_empty()
        && (project.host.is_foreign_command(project.path(), typed.name)
            || command.is_of_budget() && has_no_budget());
    hook.trace(|| {
        format!(
            "/{} is {}",
            typed.name,
            if is_foreign {
                "somebody else's"
            } else {
                "ours"
            }
        )
    });
    (!is_foreign).then_some(command)
}

/// Carries the command out, and answers it here. Only if its prompt is to go on to the model is the answer given back.
pub fn answer(hook: &mut Hook, command: &Command, typed: &Typed, actor: Actor) -> Option<Answer> {
    let (project, event) = (hook.project, hook.event);
    hook.record.target = Some(format!("/{}", command.name));
    let context = Context {
        project,
        cwd: event.cwd,
        actor,
        event_key: event.key.clone(),
        slash_prefix: typed.prefix,
        say: &|_| {},
    };
    let call = || command.call(&context, typed.rest);
    // Starting and checking see to a second delivery themselves, and the other verbs for anyone change nothing.
    let acts_each_time = command.verb().is_none() || command.is_a_persons() && !command.is_start();
    let answer = match event.key.as_ref().filter(|_| acts_each_time) {
        Some(key) => replay::once(project, key, command.verb().is_none(), call),
        None => call(),
    };
    let text = match answer {
        Ok(answer) if answer.done && command.goes_on() => return Some(answer),
        Ok(answer) => answer.text,
        Err(error) => format!("/{} failed: {error:#}", command.name),
    };
    hook.reply.decide(Stance::Answer, text);
    None
}
