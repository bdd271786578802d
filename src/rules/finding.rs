use std::ops::Range;

use serde::Serialize;
use serde_json::{Value, json};

use super::{Rule, Severity};

#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    pub rule: String,
    pub severity: Severity,
    pub message: String,
    pub file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cell: Option<String>,
    /// From 1.
    pub line: Option<usize>,
    /// From 0, in UTF-16 units, as LSP counts.
    pub columns: Range<usize>,
    pub fix: Option<String>,
    pub escaped: bool,
    /// Where the match stands in the whole text.
    #[serde(skip)]
    pub bytes: Range<usize>,
    #[serde(skip)]
    blocking: bool,
}

impl Finding {
    pub(super) fn new(rule: &Rule, escaped: bool) -> Self {
        Self {
            rule: rule.id.clone(),
            severity: rule.severity,
            message: rule
                .message
                .clone()
                .unwrap_or_else(|| format!("This breaks the rule {}.", rule.id)),
            file: None,
            cell: None,
            line: None,
            columns: 0..0,
            fix: None,
            escaped: escaped && rule.severity != Severity::Strict,
            bytes: 0..0,
            blocking: rule.refuses(),
        }
    }

    pub fn refuses(&self) -> bool {
        self.blocking && !self.escaped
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
        let severity = if self.blocking { 1 } else { 2 };
        json!({ "range": range, "severity": severity, "code": self.rule, "source": "phasegate", "message": self.message, "data": data })
    }
}

/// `text` with the findings' fixes, and how many went in. Of two that overlap, the first wins.
pub fn apply_fixes(text: &str, findings: &[Finding]) -> (String, usize) {
    let mut fixes: Vec<_> = findings
        .iter()
        .filter(|found| !found.escaped)
        .filter_map(|found| Some((&found.bytes, found.fix.as_ref()?)))
        .collect();
    fixes.sort_by_key(|(bytes, _)| bytes.start);
    let (mut fixed, mut done, mut applied) = (String::new(), 0, 0);
    for (bytes, fix) in fixes {
        if bytes.start >= done {
            fixed.extend([&text[done..bytes.start], fix]);
            (done, applied) = (bytes.end, applied + 1);
        }
    }
    (fixed + &text[done..], applied)
}
