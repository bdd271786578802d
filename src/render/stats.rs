//! What the hooks and rules have cost and caught.

use std::time::Duration;

use super::history::{header, table};
use crate::base::text;
use crate::stats::{ENOUGH_SESSIONS, Stats, Timing};

pub fn full(stats: &Stats) -> String {
    if stats.events.is_empty() && stats.phases.is_empty() {
        return "No hook has been logged in that time. If one should have been, try `phasegate doctor`.".to_owned();
    }
    let timing = |timing: &Timing| {
        [
            timing.count.to_string(),
            format!("{:.2}", timing.p50_ms),
            format!("{:.2}", timing.p95_ms),
        ]
    };
    let events = stats.events.iter().map(|(event, of_event)| {
        [event.clone()]
            .into_iter()
            .chain(timing(of_event))
            .collect()
    });
    let rules = stats.rules.iter().map(|(id, rule)| {
        let counts = [rule.findings, rule.blocks, rule.escapes].map(|count| count.to_string());
        [id.clone(), rule.severity.to_owned()]
            .into_iter()
            .chain(counts)
            .chain(timing(&rule.timing))
            .collect()
    });
    let severities = stats
        .severities
        .iter()
        .map(|(severity, count)| vec![(*severity).to_owned(), count.to_string()]);
    let phases = stats.phases.iter().map(|(name, phase)| {
        let time = text::duration(Duration::from_secs(phase.seconds.unsigned_abs()));
        vec![
            name.clone(),
            time,
            phase.refusals.to_string(),
            phase.attempts.to_string(),
        ]
    });
    let parts = [
        Some(format!(
            "{} logged.",
            text::count(stats.sessions, "session")
        )),
        section(&["event", "calls", "P50 ms", "P95 ms"], events),
        section(
            &[
                "rule", "severity", "findings", "blocks", "escapes", "calls", "P50 ms", "P95 ms",
            ],
            rules,
        ),
        section(&["severity", "findings"], severities),
        section(&["phase", "time", "refusals", "attempts"], phases),
        advice(stats),
    ];
    text::join(parts.into_iter().flatten(), "\n\n")
}

fn section(names: &[&str], rows: impl ExactSizeIterator<Item = Vec<String>>) -> Option<String> {
    (rows.len() > 0).then(|| table([header(names)].into_iter().chain(rows)))
}

fn advice(stats: &Stats) -> Option<String> {
    let prune = stats
        .prune
        .iter()
        .map(|rule| format!("\n  prune {rule}: it never fired"));
    let soften = stats
        .soften
        .iter()
        .map(|rule| format!("\n  soften {rule}: it blocks more than three times a session"));
    let advice: String = soften.chain(prune).collect();
    let caveat = if stats.preliminary {
        format!(" (preliminary: fewer than {ENOUGH_SESSIONS} sessions)")
    } else {
        String::new()
    };
    (!advice.is_empty()).then(|| format!("Advice{caveat}:{advice}"))
}
