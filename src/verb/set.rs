use std::collections::HashMap;

use anyhow::{Context as _, Result, ensure};

use super::{Answer, Args, Context};
use crate::base::text;
use crate::game::{self, Phase};
use crate::run::Event;

pub fn run(context: &Context, args: &Args) -> Result<Answer> {
    let mut run = context.run()?;
    ensure!(!run.state.status.is_over(), run.not_now());
    let (def, pairs) = (
        &run.state.internal.definition,
        pairs(args.all("var=value"))?,
    );
    let mut vars = run.state.vars.clone();
    pairs
        .iter()
        .try_for_each(|(name, value)| game::assign(def, &mut vars, name, value))?;
    let game = game::playable(def, &vars)?;
    let faults = game::lint(def, &vars, &crate::project::is_protected);
    ensure!(
        faults.is_empty(),
        "nothing was set: {}",
        text::join(faults.iter().map(|fault| &fault.message), "; ")
    );

    // Evidence speaks only for the command that gave it.
    let before = checks(run.phase());
    (run.state.vars, run.game) = (vars, game);
    let after = checks(run.phase());
    run.visit()
        .evidence
        .retain(|id, _| before.get(id) == after.get(id));
    run.state.internal.revision += 1;
    run.record(Event::Set).by(
        context.actor,
        &text::join(pairs.iter().map(|(name, _)| name), ", "),
    );
    let said = |(name, value): &(String, String)| match value.trim() {
        "" => format!("Unset {name}."),
        value => format!("Set {name} = {value}"),
    };
    Answer::with_status(&mut run, &text::join(pairs.iter().map(said), "\n"))
}

fn checks(phase: &Phase) -> HashMap<String, String> {
    phase
        .all_criteria()
        .map(|criterion| (criterion.id.clone(), format!("{:?}", criterion.check)))
        .collect()
}

pub fn pair(typed: &str) -> Result<(String, String)> {
    let (name, value) = typed
        .split_once('=')
        .with_context(|| format!("`{typed}` is not of the form var=value"))?;
    Ok((name.trim().to_owned(), value.to_owned()))
}

/// A word that starts no pair belongs to the value before it, so `test=cargo test --lib` needs no quotes.
fn pairs(words: &[String]) -> Result<Vec<(String, String)>> {
    let mut pairs: Vec<(String, String)> = Vec::new();
    for word in words {
        let starts_pair = word
            .split_once('=')
            .is_some_and(|(name, _)| text::is_name(name) && !name.starts_with('-'));
        match pairs.last_mut() {
            Some((_, value)) if !starts_pair => value.extend([" ", word]),
            _ => pairs.push(pair(word)?),
        }
    }
    Ok(pairs)
}
