//! What the manifest's rules have found.

use std::collections::BTreeSet;

use crate::base::text;
use crate::engine::Vocabulary;
use crate::rules::{Finding, Severity};

/// The most findings in one reply to the model.
const MAX_SHOWN: usize = 30;

/// Whether the model is told of it. The others are only logged.
pub fn is_told(finding: &Finding) -> bool {
    !finding.escaped && finding.severity != Severity::Info
}

/// All of a call's findings, with those that refuse it first. It is empty if none is told.
pub(super) fn for_model(findings: &[Finding], has_landed: bool) -> String {
    let mut told: Vec<_> = findings.iter().filter(|finding| is_told(finding)).collect();
    told.sort_by_key(|finding| !finding.refuses());
    told.dedup_by(|a, b| a.severity != Severity::Diagnostic && is_same_line(a, b));
    let Some(first) = told.first() else {
        return String::new();
    };
    let heading = match (first.refuses(), has_landed) {
        (true, false) => "This call breaks the project's rules, and was refused:",
        (true, true) => {
            "This change has landed and breaks the project's rules. You must fix it now:"
        }
        (false, true) if told.iter().any(|finding| finding.asks()) => {
            "This change has landed, and the project's rules leave it to the person. Ask them now, \
             and take it back unless they agree:"
        }
        (false, _) => "The project's rules have this to say; the call goes through:",
    };

    let (shown, left_out) = told.split_at(told.len().min(MAX_SHOWN));
    let mut lines = vec![heading.to_owned()];
    lines.extend(shown.iter().map(|finding| one_for_model(finding)));
    if !left_out.is_empty() {
        let rules: BTreeSet<_> = left_out.iter().map(|finding| &finding.rule).collect();
        lines.push(format!(
            "and {} more, of {}",
            left_out.len(),
            text::some_of(rules, 50)
        ));
    }
    let can_be_escaped = |finding: &&&Finding| finding.refuses() && finding.is_escapable;
    if let Some(finding) = told.iter().find(can_be_escaped) {
        lines.push(format!(
            "For a real exception, put a comment `allow: {} <reason>` on the line or the one above.",
            finding.rule
        ));
    }
    lines.join("\n")
}

/// What the person is asked, or under a host that can't ask, why the call is refused.
pub(super) fn question(findings: &[Finding], cannot_ask: Option<Vocabulary>) -> String {
    let lines = findings.iter().take(MAX_SHOWN).map(one_for_model);
    let question = format!(
        "A rule leaves this call to the person:\n{}",
        text::join(lines, "\n")
    );
    match cannot_ask {
        None => question,
        Some(words) => format!(
            "{question}\nThis agent's hooks can't ask them, so it was refused.\nNext: tell the person \
             why it is needed. If they type {}game-accept, the same call passes once.",
            words.sigil
        ),
    }
}

/// One finding, as a compiler would print it.
pub fn for_terminal(finding: &Finding) -> String {
    format!(
        "{}[{}] {}",
        location(finding),
        finding.severity.word(),
        advice(finding)
    )
}

fn one_for_model(finding: &Finding) -> String {
    let mark = match finding.severity {
        Severity::Diagnostic => return finding.diagnostic().to_string(),
        Severity::Strict => "[STRICT] ",
        Severity::Nudge => "[nudge] ",
        _ => "",
    };
    format!("{mark}{}{}", location(finding), advice(finding))
}

fn is_same_line(a: &Finding, b: &Finding) -> bool {
    a.rule == b.rule && a.file == b.file && a.cell == b.cell && a.line == b.line
}

/// For example, "src/a.ts:3: ". It is empty for a finding in a command.
fn location(finding: &Finding) -> String {
    let Some(file) = &finding.file else {
        return String::new();
    };
    let line = finding
        .line
        .map(|line| format!(":{line}"))
        .unwrap_or_default();
    let cell = finding
        .cell
        .as_ref()
        .map(|cell| format!(" (cell {cell})"))
        .unwrap_or_default();
    format!("{file}{line}{cell}: ")
}

fn advice(finding: &Finding) -> String {
    let fix = finding
        .fix
        .as_ref()
        .map(|fix| format!(" Fix: `{fix}`"))
        .unwrap_or_default();
    format!("{} ({}){fix}", finding.message, finding.rule)
}
