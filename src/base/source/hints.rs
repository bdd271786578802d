//! Names the cause of a syntax error in text that looks right to whoever wrote it.
//!
//! A parser only says what it expected. No hint quotes the text, so a hint may go in the journal.

use anyhow::{Result, anyhow};
use serde_json::Value;

use super::span;

/// Strict JSON, or an error with its line and its likely cause.
pub fn parse_json(text: &str) -> Result<Value> {
    serde_json::from_str(text).map_err(|error| {
        match for_json(text, span::of_json_error(text, &error).start) {
            Some(hint) => anyhow!("{error} ({hint})"),
            None => error.into(),
        }
    })
}

pub(super) fn for_json(text: &str, error_at: usize) -> Option<String> {
    let rest = text.get(error_at..)?;
    let starts_with_any = |marks: &[&str]| marks.iter().any(|mark| rest.starts_with(mark));
    if starts_with_any(&["//", "/*", "#"]) {
        Some("JSON has no comments".to_owned())
    } else if starts_with_any(&["NaN", "Infinity"]) {
        Some("JSON has no NaN or Infinity".to_owned())
    } else {
        for_pasted_text(text, error_at)
    }
}

/// Text from a page or a chat may have a fence, special spaces or curly quotes.
pub(super) fn for_pasted_text(text: &str, error_at: usize) -> Option<String> {
    let line_start = text.get(..error_at)?.rfind('\n').map_or(0, |end| end + 1);
    let line = text[line_start..].lines().next()?;
    let hint = if line.starts_with("```") {
        "remove the lines of the Markdown fence"
    } else if line.contains(|c: char| c.is_whitespace() && !c.is_ascii()) {
        "this line has a no-break or other special space; type a plain one in its place"
    } else if line.contains(['“', '”', '‘', '’']) {
        "this line has curly quotes; a string needs straight ones around it"
    } else {
        return None;
    };
    Some(hint.to_owned())
}
