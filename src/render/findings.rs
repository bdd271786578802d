//! What the rules found.

use crate::base::text;
use crate::rules::{Finding, Severity};

/// The most findings in one reply to the model.
const MAX_SHOWN: usize = 30;

/// Whether the model is told of it.
pub fn is_told(finding: &Finding) -> bool {
    !finding.escaped && finding.severity != Severity::Info
}

/// `src/a.ts:3: `, or nothing for a command.
fn position(finding: &Finding) -> String {
    let cell = finding
        .cell
        .as_ref()
        .map(|cell| format!(" (cell {cell})"))
        .unwrap_or_default();
    let line = finding
        .line
        .map(|line| format!(":{line}"))
        .unwrap_or_default();
    finding
        .file
        .as_ref()
        .map(|file| format!("{file}{line}{cell}: "))
        .unwrap_or_default()
}

fn fix(finding: &Finding) -> String {
    finding
        .fix
        .as_ref()
        .map(|fix| format!(" Fix: `{fix}`"))
        .unwrap_or_default()
}

/// All of a call's findings, those that refuse it first. `landed` is whether the change has been made.
pub fn for_model(findings: &[Finding], landed: bool) -> String {
    let mut told: Vec<_> = findings.iter().filter(|finding| is_told(finding)).collect();
    told.sort_by_key(|finding| !finding.refuses());
    told.dedup_by(|a, b| {
        a.severity != Severity::Diagnostic
            && (&a.rule, &a.file, &a.cell, a.line) == (&b.rule, &b.file, &b.cell, b.line)
    });
    let one = |finding: &&Finding| {
        let mark = match finding.severity {
            Severity::Diagnostic => return finding.diagnostic().to_string(),
            Severity::Strict => "[STRICT] ",
            Severity::Nudge => "[nudge] ",
            _ => "",
        };
        format!(
            "{mark}{}{} ({}){}",
            position(finding),
            finding.message,
            finding.rule,
            fix(finding)
        )
    };
    let mut lines = vec![match (told.first().map(|first| first.refuses()), landed) {
        (None, _) => return String::new(),
        (Some(true), false) => "This call breaks the project's rules, and was refused:".to_owned(),
        (Some(true), true) => {
            "This change has landed and breaks the project's rules. You must fix it now:".to_owned()
        }
        (Some(false), _) => {
            "The project's rules have this to say; the call goes through:".to_owned()
        }
    }];
    lines.extend(told.iter().take(MAX_SHOWN).map(one));
    if told.len() > MAX_SHOWN {
        let rest: std::collections::BTreeSet<_> = told[MAX_SHOWN..]
            .iter()
            .map(|finding| &finding.rule)
            .collect();
        lines.push(format!(
            "and {} more, of {}",
            told.len() - MAX_SHOWN,
            text::some_of(rest, 50)
        ));
    }
    if let Some(finding) = told
        .iter()
        .find(|finding| finding.refuses() && finding.severity != Severity::Strict)
    {
        lines.push(format!(
            "For a real exception, put a comment `allow: {} <reason>` on the line or the one above.",
            finding.rule
        ));
    }
    lines.join("\n")
}

/// One finding as a compiler would print it.
pub fn for_terminal(finding: &Finding) -> String {
    format!(
        "{}[{}] {} ({}){}",
        position(finding),
        finding.severity.word(),
        finding.message,
        finding.rule,
        fix(finding)
    )
}
