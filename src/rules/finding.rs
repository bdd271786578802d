//! One violation of a rule: where it is, what to say about it, and its fix.
//!
//! A finding is serialized as it is for `lint --json`, and as an LSP diagnostic for the model.

use std::ops::Range;

use serde::Serialize;
use serde_json::{Value, json};

use super::rule::{Rule, Severity};

const LSP_ERROR: u8 = 1;
const LSP_WARNING: u8 = 2;

#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    pub rule: String,
    pub severity: Severity,
    pub message: String,
    pub file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cell: Option<String>,
    /// The line's number, from 1.
    pub line: Option<usize>,
    /// The columns count UTF-16 units from 0, as LSP does.
    pub columns: Range<usize>,
    pub fix: Option<String>,
    /// Whether an `allow:` comment excuses it.
    pub escaped: bool,
    /// Where the match stands in the whole text.
    #[serde(skip)]
    pub bytes: Range<usize>,
    #[serde(skip)]
    blocking: bool,
    /// Whether an `allow:` comment could excuse it.
    #[serde(skip)]
    pub is_escapable: bool,
}

impl Finding {
    pub(super) fn new(rule: &Rule, escaped: bool) -> Self {
        let message = match &rule.message {
            Some(message) => message.clone(),
            None => format!("This breaks the rule {}.", rule.id),
        };
        let is_escapable =
            !matches!(rule.severity, Severity::Strict | Severity::Ask) && !rule.is_about_paths();
        Self {
            is_escapable,
            rule: rule.id.clone(),
            severity: rule.severity,
            message,
            file: None,
            cell: None,
            line: None,
            columns: 0..0,
            fix: None,
            escaped: escaped && is_escapable,
            bytes: 0..0,
            blocking: rule.refuses(),
        }
    }

    pub fn refuses(&self) -> bool {
        self.blocking && !self.escaped
    }

    pub fn asks(&self) -> bool {
        self.severity == Severity::Ask
    }

    /// An LSP `Diagnostic`, with its file and its fix (a `TextEdit`) in `data`.
    pub fn diagnostic(&self) -> Value {
        let line = self.line.unwrap_or(1) - 1;
        let range = json!({
            "start": { "line": line, "character": self.columns.start },
            "end": { "line": line, "character": self.columns.end },
        });
        let mut data = json!({ "file": self.file });
        if let Some(cell) = &self.cell {
            data["cell"] = json!(cell);
        }
        if let Some(fix) = &self.fix {
            data["fix"] = json!({ "range": range, "newText": fix });
        }
        let severity = if self.blocking {
            LSP_ERROR
        } else {
            LSP_WARNING
        };
        json!({
            "range": range,
            "severity": severity,
            "code": self.rule,
            "source": "phasegate",
            "message": self.message,
            "data": data,
        })
    }
}

/// `text` with the findings' fixes, and how many were applied. Of two that overlap, the first wins.
pub fn apply_fixes(text: &str, findings: &[Finding]) -> (String, usize) {
    let mut in_order: Vec<_> = findings.iter().filter(|finding| !finding.escaped).collect();
    in_order.sort_by_key(|finding| finding.bytes.start);
    let mut fixed = String::new();
    let mut copied_to = 0;
    let mut applied = 0;
    for finding in in_order {
        if let Some(fix) = &finding.fix
            && finding.bytes.start >= copied_to
        {
            fixed.push_str(&text[copied_to..finding.bytes.start]);
            fixed.push_str(fix);
            copied_to = finding.bytes.end;
            applied += 1;
        }
    }
    fixed.push_str(&text[copied_to..]);
    (fixed, applied)
}
