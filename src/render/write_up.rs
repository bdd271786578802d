//! A run written up for a pull request, as Markdown or as one HTML page.
//!
//! [`WriteUp`] holds plain text throughout, and each format escapes it as it writes.

use chrono::{DateTime, Utc};

use super::history::{describe, time, time_between};
use crate::base::text;
use crate::gate::CriterionResult;
use crate::run::{Entry, EntryKind, State, Status, journal};

const STYLE: &str = "\
:root{color-scheme:light dark}\
body{font:15px/1.5 system-ui,sans-serif;max-width:62rem;margin:2rem auto;padding:0 1rem;\
overflow-wrap:anywhere}\
h1{margin-bottom:.4rem}h2{font-size:1.15rem;margin:2rem 0 .4rem}p{margin:.2rem 0}\
table{border-collapse:collapse;width:100%}\
th,td{text-align:left;vertical-align:top;padding:.35rem .9rem .35rem 0;\
border-bottom:1px solid #8884}\
td:not(:last-child){overflow-wrap:normal}th{font-size:.85rem;opacity:.7}\
.met{color:#1a9850;font-weight:600}.unmet{color:#d73027;font-weight:600}";

const EVENT_SECTIONS: [(&str, &[EntryKind]); 4] = [
    (
        "Approvals",
        &[EntryKind::Approval, EntryKind::Reject, EntryKind::Amend],
    ),
    ("Skips", &[EntryKind::Skip]),
    (
        "Breaches",
        &[
            EntryKind::Breach,
            EntryKind::Undone,
            EntryKind::Restore,
            EntryKind::Accept,
            EntryKind::Repair,
        ],
    ),
    (
        "Escalations, pauses and changed vars",
        &[
            EntryKind::Escalate,
            EntryKind::Pause,
            EntryKind::Resume,
            EntryKind::Set,
        ],
    ),
];

pub struct WriteUp {
    title: String,
    facts: Vec<(&'static str, String)>,
    sections: Vec<Section>,
}

struct Section {
    title: String,
    columns: &'static [&'static str],
    rows: Vec<Vec<String>>,
}

/// The run's time in one phase.
struct Stay<'a> {
    phase: &'a str,
    until: DateTime<Utc>,
    outcome: String,
    criteria: Vec<CriterionResult>,
}

impl WriteUp {
    pub fn new(state: &State, entries: &[Entry]) -> Self {
        let mut facts = vec![
            ("Goal", state.goal().to_owned()),
            ("Run", state.run_id().to_owned()),
            ("Started", time(state.started_at())),
        ];
        facts.extend(
            state
                .ended_at()
                .map(|end| ("Took", time_between(state.started_at(), end))),
        );
        facts.retain(|(_, value)| !value.is_empty());

        let stays = stays(state, entries);
        let mut sections = vec![timeline(state.started_at(), &stays)];
        for (index, stay) in stays.iter().enumerate() {
            sections.push(gate(index + 1, stay));
        }
        for (title, kinds) in EVENT_SECTIONS {
            sections.push(events(title, kinds, entries));
        }
        sections.push(accepted_findings(entries));
        let title = format!("{} run: {}", state.game_name(), state.status().word());
        Self {
            title,
            facts,
            sections,
        }
    }

    pub fn markdown(&self) -> String {
        let mut page = format!("# {}\n\n", markdown_text(&self.title));
        for (name, value) in &self.facts {
            page += &format!("- **{name}:** {}\n", markdown_text(value));
        }
        for Section {
            title,
            columns,
            rows,
        } in &self.sections
        {
            page += &format!("\n## {}\n\n", markdown_text(title));
            if rows.is_empty() {
                page += "None.\n";
                continue;
            }
            page += &format!(
                "| {} |\n|{}\n",
                columns.join(" | "),
                "---|".repeat(columns.len())
            );
            for cells in rows {
                page += &format!(
                    "| {} |\n",
                    text::join(cells.iter().map(|cell| markdown_text(cell)), " | ")
                );
            }
        }
        page
    }

    pub fn html(&self) -> String {
        let title = html_text(&self.title);
        let mut page = format!(
            "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
             <meta name=\"viewport\" content=\"width=device-width\">\n<title>{title}</title>\n\
             <style>{STYLE}</style>\n<h1>{title}</h1>\n"
        );
        for (name, value) in &self.facts {
            page += &format!("<p><b>{name}:</b> {}</p>\n", html_text(value));
        }
        for Section {
            title,
            columns,
            rows,
        } in &self.sections
        {
            page += &format!("<h2>{}</h2>\n", html_text(title));
            if rows.is_empty() {
                page += "<p>None.</p>\n";
                continue;
            }
            page += &format!("<table>\n<tr><th>{}</th></tr>\n", columns.join("</th><th>"));
            for cells in rows {
                page += &format!(
                    "<tr>{}</tr>\n",
                    text::join(cells.iter().map(|cell| html_cell(cell)), "")
                );
            }
            page += "</table>\n";
        }
        page + "</html>"
    }
}

fn stays<'a>(state: &'a State, entries: &'a [Entry]) -> Vec<Stay<'a>> {
    let mut stays = Vec::new();
    for entry in entries.iter().filter(|entry| entry.to.is_some()) {
        stays.push(Stay {
            phase: &entry.phase,
            until: entry.at,
            outcome: describe(entry),
            criteria: entry.criteria.clone(),
        });
    }
    // The phase that the run is still in has no entry for its end.
    if state.status() != Status::Finished {
        let results = state.last_gate().map_or(&[][..], |gate| &gate.criteria);
        stays.push(Stay {
            phase: state.phase_name(),
            until: state.ended_at().unwrap_or_else(Utc::now),
            outcome: state.status().word().to_owned(),
            criteria: results.iter().map(journal::without_command_lines).collect(),
        });
    }
    stays
}

fn timeline(started: DateTime<Utc>, stays: &[Stay]) -> Section {
    let mut rows = Vec::new();
    let mut entered = started;
    for stay in stays {
        rows.push(vec![
            stay.phase.to_owned(),
            time(entered),
            time_between(entered, stay.until),
            stay.outcome.clone(),
        ]);
        entered = stay.until;
    }
    Section {
        title: "Timeline".to_owned(),
        columns: &["Phase", "Entered", "Took", "Outcome"],
        rows,
    }
}

fn gate(number: usize, stay: &Stay) -> Section {
    let row = |result: &CriterionResult| {
        vec![
            result.description.clone(),
            if result.is_reported() {
                "reported"
            } else {
                result.state.word()
            }
            .to_owned(),
            result.detail.clone(),
        ]
    };
    Section {
        title: format!("Gate {number}: {}", stay.phase),
        columns: &["Criterion", "State", "Evidence"],
        rows: stay.criteria.iter().map(row).collect(),
    }
}

fn events(title: &str, kinds: &[EntryKind], entries: &[Entry]) -> Section {
    let is_chosen = |entry: &&Entry| kinds.contains(&entry.kind) && entry.findings.is_empty();
    let chosen = entries.iter().filter(is_chosen);
    let rows = chosen.map(|entry| vec![time(entry.at), entry.phase.clone(), describe(entry)]);
    Section {
        title: title.to_owned(),
        columns: &["When", "Phase", "What"],
        rows: rows.collect(),
    }
}

fn accepted_findings(entries: &[Entry]) -> Section {
    let mut rows = Vec::new();
    for entry in entries {
        for finding in &entry.findings {
            rows.push(vec![time(entry.at), entry.phase.clone(), finding.clone()]);
        }
    }
    Section {
        title: "Findings that a person accepted".to_owned(),
        columns: &["When", "Phase", "Finding"],
        rows,
    }
}

fn html_cell(cell: &str) -> String {
    match cell {
        "met" | "unmet" => format!("<td class=\"{cell}\">{cell}</td>"),
        other => format!("<td>{}</td>", html_text(other)),
    }
}

fn html_text(words: &str) -> String {
    html_escape::encode_safe(&text::printable(words)).into_owned()
}

/// Text that stays text in a line or a cell, with no tag, link, emphasis or column break.
fn markdown_text(words: &str) -> String {
    let chars: Vec<_> = text::printable(&text::one_line(words)).chars().collect();
    let is_letter = |at: usize| chars.get(at).is_some_and(|c| c.is_alphanumeric());
    let mut escaped = String::new();
    for (at, c) in chars.iter().enumerate() {
        match c {
            // Inside a word an underscore is no emphasis.
            '_' if at > 0 && is_letter(at - 1) && is_letter(at + 1) => escaped.push('_'),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' => escaped.extend(['\\', *c]),
            _ => escaped.push_str(&html_escape::encode_text(&c.to_string())),
        }
    }
    escaped
}
