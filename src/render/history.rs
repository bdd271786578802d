//! The journal and the list of runs.

use chrono::{DateTime, Utc};

use crate::base::text;
use crate::run::journal::Entry;
use crate::run::{Actor, Event, State};

pub fn time(at: DateTime<Utc>) -> String {
    at.format("%Y-%m-%d %H:%M:%SZ").to_string()
}

pub fn between(from: DateTime<Utc>, to: DateTime<Utc>) -> String {
    text::duration((to - from).to_std().unwrap_or_default())
}

/// What happened, in a few words.
pub fn describe(entry: &Entry) -> String {
    let to = entry.to.as_deref().unwrap_or_default();
    let what = match entry.event {
        Event::Start => "start".to_owned(),
        Event::Check if entry.passed == Some(true) => "check passed".to_owned(),
        Event::Check => "check failed".to_owned(),
        Event::Gate => format!("gate opened, on to {to}"),
        Event::Approval => "approval".to_owned(),
        Event::Skip => format!("skip to {to}"),
        Event::Back => format!("back to {to}"),
        Event::Breach => "breach".to_owned(),
        Event::Undone => "breach undone".to_owned(),
        Event::Accept => "breach accepted".to_owned(),
        Event::Escalate => "escalated".to_owned(),
        Event::Pause => "paused".to_owned(),
        Event::Resume => "resumed".to_owned(),
        Event::Set => "var set".to_owned(),
        Event::Finish => "finished".to_owned(),
        Event::Abort => "aborted".to_owned(),
        Event::Repair => "state repaired".to_owned(),
    };
    let by = entry.by.map_or("", |actor| {
        if actor == Actor::Person {
            " (a person)"
        } else {
            " (the agent)"
        }
    });
    let unmet = entry
        .criteria
        .iter()
        .filter(|outcome| entry.event == Event::Check && !outcome.is_met());
    let detail = text::join(
        entry
            .note
            .iter()
            .chain(unmet.map(|outcome| &outcome.description)),
        "; ",
    );
    if detail.is_empty() {
        format!("{what}{by}")
    } else {
        format!("{what}{by}: {}", text::one_line(&detail))
    }
}

pub fn journal(entries: &[Entry]) -> String {
    table(entries.iter().map(|entry| {
        vec![
            time(entry.at),
            entry.game.clone(),
            entry.phase.clone(),
            describe(entry),
        ]
    }))
}

pub fn runs(runs: &[State]) -> String {
    let row = |run: &State| {
        let took = run
            .ended_at
            .map_or("-".to_owned(), |end| between(run.started_at, end));
        let goal = text::clip(&text::one_line(&run.goal), 60).into_owned();
        vec![
            run.run_id.clone(),
            run.game.clone(),
            run.status.word().to_owned(),
            run.phase_name.clone(),
            took,
            goal,
        ]
    };
    table(
        [header(&["run", "game", "status", "phase", "took", "goal"])]
            .into_iter()
            .chain(runs.iter().map(row)),
    )
}

pub fn header(names: &[&str]) -> Vec<String> {
    names.iter().map(|name| name.to_uppercase()).collect()
}

/// Rows of cells, in aligned columns.
pub fn table(rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let rows: Vec<_> = rows.into_iter().collect();
    let width = |column: usize| {
        rows.iter()
            .map(|row| row[column].chars().count())
            .max()
            .unwrap_or(0)
            .min(60)
    };
    let widths: Vec<_> = (0..rows.first().map_or(0, Vec::len)).map(width).collect();
    let line = |row: &Vec<String>| {
        text::join(
            row.iter()
                .zip(&widths)
                .map(|(cell, width)| format!("{cell:width$}")),
            "  ",
        )
    };
    text::join(rows.iter().map(|row| line(row).trim_end().to_owned()), "\n")
}
