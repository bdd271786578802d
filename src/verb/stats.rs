use anyhow::{Context as _, Result};
use chrono::{DateTime, NaiveDate, Utc};

use super::{Answer, Args, Context};
use crate::base::scalar;
use crate::render;
use crate::run::{journal, log};
use crate::stats::Stats;

pub fn run(context: &Context, args: &Args) -> Result<Answer> {
    let since = args
        .word("since")
        .map(moment)
        .transpose()?
        .unwrap_or(DateTime::<Utc>::MIN_UTC);
    let (store, rules) = (&context.project.store, &context.project.config()?.rule);
    let stats = Stats::of(
        rules,
        log::read(store),
        journal::read(store),
        since,
        Utc::now(),
    );
    if args.has("json") {
        Answer::json(&stats)
    } else {
        Ok(Answer::done(render::stats::full(&stats)))
    }
}

fn moment(typed: &str) -> Result<DateTime<Utc>> {
    let day = || {
        Some(
            typed
                .parse::<NaiveDate>()
                .ok()?
                .and_hms_opt(0, 0, 0)?
                .and_utc(),
        )
    };
    let ago = || Some(Utc::now() - scalar::duration(typed)?);
    let moment = typed.parse().ok().or_else(day).or_else(ago);
    moment.with_context(|| {
        format!("`{typed}` is neither a span such as 7d, of at most a year, nor a date such as 2026-01-31")
    })
}
