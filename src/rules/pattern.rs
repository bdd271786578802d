//! Pattern rules, and the comments that escape a rule.

use anyhow::Result;
use regex::Regex;

use super::{Edit, Finding, Rule, prefilter};

/// The most findings of one rule in one file.
const MAX_FINDINGS: usize = 10_000;

pub fn find(rule: &Rule, edit: &Edit) -> Result<Vec<Finding>> {
    let pattern = rule.pattern.as_deref().unwrap_or_default();
    if !prefilter::could_match(pattern, &edit.after, &edit.folded)? {
        return Ok(Vec::new());
    }
    let regex = match rule.compiled.get() {
        Some(regex) => regex,
        None => Regex::new(pattern).map(|regex| rule.compiled.get_or_init(|| regex))?,
    };
    let (mut findings, mut above, mut offset) = (Vec::new(), "", 0);
    for (number, whole) in edit.after.split_inclusive('\n').enumerate() {
        let line = whole.trim_end_matches(['\n', '\r']);
        if findings.len() < MAX_FINDINGS && regex.is_match(line) && edit.is_added(number) {
            let own_escape =
                escape_at(line, &rule.id).filter(|_| rule.severity != super::Severity::Strict);
            // An escape beside a match is spent on that line.
            let escape_above =
                escape_at(above, &rule.id).is_some_and(|at| !regex.is_match(&above[..at]));
            let (mut counted, mut column) = (0, 0);
            for groups in regex.captures_iter(line).take(MAX_FINDINGS) {
                let found = groups.get_match();
                // A reason may well quote what it excuses.
                if own_escape.is_some_and(|at| found.start() >= at) {
                    break;
                }
                column += line[counted..found.start()].encode_utf16().count();
                counted = found.start();
                let mut finding = Finding::new(rule, own_escape.is_some() || escape_above);
                (finding.file, finding.cell, finding.line) =
                    (Some(edit.path.clone()), edit.cell.clone(), Some(number + 1));
                finding.columns = column..column + found.as_str().encode_utf16().count();
                finding.bytes = offset + found.start()..offset + found.end();
                finding.fix = rule.fix.as_ref().map(|fix| expand(fix, &groups));
                findings.push(finding);
            }
        }
        (above, offset) = (line, offset + whole.len());
    }
    Ok(findings)
}

/// With no groups in the pattern, a `$` in the fix is just that.
fn expand(fix: &str, groups: &regex::Captures) -> String {
    if groups.len() == 1 {
        return fix.to_owned();
    }
    let mut expanded = String::new();
    groups.expand(fix, &mut expanded);
    expanded
}

/// Where `allow: <id> <reason>` starts in the line. What closes a comment is no reason.
pub fn escape_at(line: &str, id: &str) -> Option<usize> {
    line.to_ascii_lowercase()
        .match_indices("allow:")
        .map(|(at, _)| at)
        .take(20)
        .find(|at| {
            let rest = line[at + "allow:".len()..].trim_start();
            let reason = rest
                .get(..id.len())
                .filter(|named| named.eq_ignore_ascii_case(id))
                .map(|_| &rest[id.len()..]);
            let reason = reason.filter(|reason| {
                reason.starts_with(|c: char| c.is_whitespace() || matches!(c, ':' | ','))
            });
            let in_comment = |reason: &str| {
                ["*/", "-->"]
                    .iter()
                    .fold(reason, |text, end| text.split(end).next().unwrap_or(text))
                    .to_owned()
            };
            !line[..*at].ends_with(char::is_alphanumeric)
                && reason.is_some_and(|reason| in_comment(reason).contains(char::is_alphanumeric))
        })
}
