//! The change budget's verbs.

use anyhow::{Context as _, Result};

use super::{Answer, Args, Context};
use crate::base::{disk, text};
use crate::budget::{Budget, View};
use crate::manifest::MANIFEST;
use crate::render;

fn open<'a>(context: &Context<'a>) -> Result<Budget<'a>> {
    Budget::open(context.project)?
        .context("this project has no change budget; add a [budget] table to phasegate.toml")
}

/// Scores the tree, makes a change, and answers with `headline` and the score.
fn change(
    context: &Context,
    headline: &str,
    change: impl FnOnce(&mut Budget) -> Result<()>,
) -> Result<Answer> {
    let mut budget = open(context)?;
    budget.update()?;
    change(&mut budget)?;
    budget.save()?;
    Ok(Answer::done(format!(
        "{headline} {}",
        render::budget::score(&budget)
    )))
}

pub fn view(context: &Context, args: &Args) -> Result<Answer> {
    const MODES: [(&str, View); 3] = [
        ("tree", View::Tree),
        ("bars", View::Bars),
        ("stat", View::Stat),
    ];
    let mut budget = open(context)?;
    if let Some(typed) = args.word("mode") {
        let mode = MODES.iter().find(|(name, _)| text::same_name(name, typed));
        let choices = || text::choices(typed, MODES.map(|(name, _)| name));
        budget.tally.view = mode
            .with_context(|| format!("there is no mode `{typed}`; {}", choices()))?
            .1;
    }
    budget.update()?;
    budget.save()?;
    Ok(Answer::done(render::budget::view(&budget)))
}

pub fn reset(context: &Context, _: &Args) -> Result<Answer> {
    let attempt = || change(context, "Baseline reset.", |budget| budget.reset());
    // This is the way out of a budget whose own files are broken.
    attempt().or_else(|error| match context.project.config()?.budget.is_some() {
        true => Budget::set_aside(context.project)
            .map_err(|_| error)
            .and_then(|()| attempt()),
        false => Err(error),
    })
}

pub fn pause(context: &Context, _: &Args) -> Result<Answer> {
    set_paused(
        context,
        true,
        "Budget paused: writes are counted, and not stopped.",
    )
}

pub fn resume(context: &Context, _: &Args) -> Result<Answer> {
    set_paused(context, false, "Budget resumed.")
}

fn set_paused(context: &Context, paused: bool, headline: &str) -> Result<Answer> {
    change(context, headline, |budget| {
        budget.tally.paused = paused;
        Ok(())
    })
}

pub fn config(context: &Context, args: &Args) -> Result<Answer> {
    let Some(typed) = args.word("points") else {
        let threshold = open(context)?.threshold;
        return change(context, &format!("The threshold is {threshold}."), |_| {
            Ok(())
        });
    };
    let points = typed.parse().ok().filter(|points: &u32| *points > 0);
    let points = points.with_context(|| {
        format!("`{typed}` can't be the threshold; give a whole number above 0")
    })?;
    change(context, &format!("Threshold set to {points}."), |budget| {
        let path = context.project.path().join(MANIFEST);
        let edited = with_threshold(&disk::read_exact_text(&path)?, points)?;
        budget.threshold = points;
        Ok(disk::rewrite(
            &path,
            disk::saved_like(&disk::read(&path)?, &edited).as_bytes(),
        )?)
    })
}

/// The manifest with a new threshold, and its comments as they were.
fn with_threshold(manifest: &str, points: u32) -> Result<String> {
    let mut document: toml_edit::DocumentMut = manifest.parse()?;
    let (slot, mut value) = (
        &mut document["budget"]["threshold"],
        toml_edit::Value::from(i64::from(points)),
    );
    if let Some(old) = slot.as_value() {
        value.decor_mut().clone_from(old.decor());
    }
    *slot = value.into();
    Ok(document.to_string())
}
