//! Applies a rule's regular expression to the lines that an edit adds.
//!
//! The steps are ordered by cost: the prefilter, then compiling the regex, and the diff only for a
//! line that matches.

use anyhow::Result;
use regex::{Captures, Regex};

use super::edit::Edit;
use super::finding::Finding;
use super::rule::{Rule, Severity};
use super::{escape, prefilter};

/// A rule stops looking in a file once it has this many findings there.
const MAX_FINDINGS: usize = 10_000;

/// One line of the new text, without its ending.
struct Line<'a> {
    text: &'a str,
    above: &'a str,
    /// The line's number, from 0.
    index: usize,
    /// The byte at which it starts in the whole text.
    offset: usize,
}

pub fn find(rule: &Rule, edit: &Edit) -> Result<Vec<Finding>> {
    let pattern = rule.pattern.as_deref().unwrap_or_default();
    if !prefilter::could_match(pattern, &edit.after, &edit.lowercase)? {
        return Ok(Vec::new());
    }
    let regex = rule.regex()?;
    let mut findings = Vec::new();
    let mut above = "";
    let mut offset = 0;
    for (index, with_ending) in edit.after.split_inclusive('\n').enumerate() {
        if findings.len() >= MAX_FINDINGS {
            break;
        }
        let text = with_ending.trim_end_matches(['\n', '\r']);
        if regex.is_match(text) && edit.is_added(index) {
            let line = Line {
                text,
                above,
                index,
                offset,
            };
            findings.extend(find_in_line(rule, regex, edit, &line));
        }
        above = text;
        offset += with_ending.len();
    }
    Ok(findings)
}

fn find_in_line(rule: &Rule, regex: &Regex, edit: &Edit, line: &Line) -> Vec<Finding> {
    let own_escape = match rule.severity {
        Severity::Strict => None,
        _ => escape::find(line.text, &rule.id),
    };
    let is_escaped = own_escape.is_some() || escapes_next_line(rule, regex, line.above);
    let mut findings = Vec::new();
    // The column is carried from match to match, so that a long line is measured only once.
    let mut column = 0;
    let mut measured_to = 0;
    for groups in regex.captures_iter(line.text).take(MAX_FINDINGS) {
        let found = groups.get_match();
        // The reason of an escape may quote what it excuses, which is no further finding.
        if own_escape.is_some_and(|start| found.start() >= start) {
            break;
        }
        column += line.text[measured_to..found.start()].encode_utf16().count();
        measured_to = found.start();

        let mut finding = Finding::new(rule, is_escaped);
        finding.file = Some(edit.path.clone());
        finding.cell = edit.cell.clone();
        finding.line = Some(line.index + 1);
        finding.columns = column..column + found.as_str().encode_utf16().count();
        finding.bytes = line.offset + found.start()..line.offset + found.end();
        finding.fix = rule.fix.as_ref().map(|fix| expand_fix(fix, &groups));
        findings.push(finding);
    }
    findings
}

/// An escape covers one line: its own if that has a match, and otherwise the next.
fn escapes_next_line(rule: &Rule, regex: &Regex, line: &str) -> bool {
    escape::find(line, &rule.id).is_some_and(|start| !regex.is_match(&line[..start]))
}

/// Fills the groups into a fix. When the pattern has no groups, a `$` in the fix is plain text.
fn expand_fix(fix: &str, groups: &Captures) -> String {
    if groups.len() == 1 {
        return fix.to_owned();
    }
    let mut expanded = String::new();
    groups.expand(fix, &mut expanded);
    expanded
}
