//! A run written up for a pull request, as Markdown or as one HTML page.

use html_escape::encode_safe as escape;

use super::history::{between, describe, time};
use crate::base::text;
use crate::gate::Outcome;
use crate::run::journal::Entry;
use crate::run::{Event, State, Status};

const STYLE: &str = "\
:root{color-scheme:light dark}\
body{font:15px/1.5 system-ui,sans-serif;max-width:62rem;margin:2rem auto;padding:0 1rem;overflow-wrap:anywhere}\
h1{margin-bottom:.4rem}h2{font-size:1.15rem;margin:2rem 0 .4rem}p{margin:.2rem 0}\
table{border-collapse:collapse;width:100%}\
th,td{text-align:left;vertical-align:top;padding:.35rem .9rem .35rem 0;border-bottom:1px solid #8884}\
td:not(:last-child){overflow-wrap:normal}th{font-size:.85rem;opacity:.7}\
.met{color:#1a9850;font-weight:600}.unmet{color:#d73027;font-weight:600}";

/// Plain text throughout: each format escapes it as it writes.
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

impl WriteUp {
    pub fn new(state: &State, entries: &[Entry]) -> Self {
        let mut facts = vec![
            ("Goal", state.goal.clone()),
            ("Run", state.run_id.clone()),
            ("Started", time(state.started_at)),
        ];
        facts.extend(
            state
                .ended_at
                .map(|end| ("Took", between(state.started_at, end))),
        );
        facts.retain(|(_, value)| !value.is_empty());
        let (mut timeline, mut gates, mut entered) = (Vec::new(), Vec::new(), state.started_at);
        let mut stay = |phase: &str, until, left: String, criteria: &[Outcome]| {
            timeline.push(vec![
                phase.to_owned(),
                time(entered),
                between(entered, until),
                left,
            ]);
            entered = until;
            let row = |outcome: &Outcome| {
                vec![
                    outcome.description.clone(),
                    outcome.state.word().to_owned(),
                    outcome.detail.clone(),
                ]
            };
            let title = format!("Gate {}: {phase}", timeline.len());
            gates.push(Section {
                title,
                columns: &["Criterion", "State", "Evidence"],
                rows: criteria.iter().map(row).collect(),
            });
        };
        for entry in entries.iter().filter(|entry| entry.to.is_some()) {
            stay(&entry.phase, entry.at, describe(entry), &entry.criteria);
        }
        if state.status != Status::Finished {
            let criteria = state
                .gates
                .get(&state.phase_name)
                .map_or(&[][..], |gate| &gate.criteria);
            stay(
                &state.phase_name,
                state.ended_at.unwrap_or_else(chrono::Utc::now),
                state.status.word().to_owned(),
                criteria,
            );
        }
        let events = |title: &str, kinds: &[Event]| {
            let chosen = entries.iter().filter(|entry| kinds.contains(&entry.event));
            let rows = chosen
                .map(|entry| vec![time(entry.at), entry.phase.clone(), describe(entry)])
                .collect();
            Section {
                title: title.to_owned(),
                columns: &["When", "Phase", "What"],
                rows,
            }
        };
        let mut sections = vec![Section {
            title: "Timeline".to_owned(),
            columns: &["Phase", "Entered", "Took", "Outcome"],
            rows: timeline,
        }];
        sections.extend(gates);
        sections.extend([
            events("Approvals", &[Event::Approval]),
            events("Skips", &[Event::Skip]),
            events(
                "Breaches",
                &[Event::Breach, Event::Undone, Event::Accept, Event::Repair],
            ),
            events(
                "Escalations, pauses and changed vars",
                &[Event::Escalate, Event::Pause, Event::Resume, Event::Set],
            ),
        ]);
        Self {
            title: format!("{} run: {}", state.game, state.status.word()),
            facts,
            sections,
        }
    }

    pub fn markdown(&self) -> String {
        let row = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
        let mut page = format!("# {}\n\n", markdown_text(&self.title));
        page.extend(
            self.facts
                .iter()
                .map(|(name, value)| format!("- **{name}:** {}\n", markdown_text(value))),
        );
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
            page.extend(
                rows.iter()
                    .map(|cells| row(cells.iter().map(|cell| markdown_text(cell)).collect())),
            );
        }
        page
    }

    pub fn html(&self) -> String {
        let title = escape(&self.title);
        let mut page = format!(
            "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n<meta name=\"viewport\" content=\"width=device-width\">\n<title>{title}</title>\n<style>{STYLE}</style>\n<h1>{title}</h1>\n"
        );
        page.extend(
            self.facts
                .iter()
                .map(|(name, value)| format!("<p><b>{name}:</b> {}</p>\n", escape(value))),
        );
        let cell = |cell: &String| match cell.as_str() {
            "met" | "unmet" => format!("<td class=\"{cell}\">{cell}</td>"),
            other => format!("<td>{}</td>", escape(other)),
        };
        for Section {
            title,
            columns,
            rows,
        } in &self.sections
        {
            page += &format!("<h2>{}</h2>\n", escape(title));
            if rows.is_empty() {
                page += "<p>None.</p>\n";
                continue;
            }
            page += &format!("<table>\n<tr><th>{}</th></tr>\n", columns.join("</th><th>"));
            page.extend(
                rows.iter().map(|cells| {
                    format!("<tr>{}</tr>\n", cells.iter().map(cell).collect::<String>())
                }),
            );
            page += "</table>\n";
        }
        page + "</html>"
    }
}

/// Text that stays text in a line or a cell: no tag, link, emphasis or column break.
fn markdown_text(words: &str) -> String {
    let words: Vec<_> = text::one_line(words).chars().collect();
    let inside_word = |at: usize| {
        at > 0
            && words[at - 1].is_alphanumeric()
            && words.get(at + 1).is_some_and(|c| c.is_alphanumeric())
    };
    let spell = |(at, c): (usize, &char)| match c {
        '_' if inside_word(at) => c.to_string(),
        '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' => format!("\\{c}"),
        _ => html_escape::encode_text(&c.to_string()).into_owned(),
    };
    words.iter().enumerate().map(spell).collect()
}
