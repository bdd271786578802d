//! Tells a section's real text from what a template left in it.
//!
//! A placeholder is a note to write it later, such as `TODO`, or words in brackets: `[goal]`,
//! `<goal>`, `{{goal}}`. Bracketed placeholders are first replaced by a mark, since one may be
//! wrapped over several lines. The section then has real text if any line holds more than marks,
//! bullets and labels for marks.

use super::title::list_item;

/// Stands where a bracketed placeholder was. It is Unicode's object replacement character.
const MARK: char = '\u{fffc}';

const BRACKETS: [(char, char); 3] = [('[', ']'), ('<', '>'), ('{', '}')];

/// In `Expected result: [value]` the label is the template's too. More words are a sentence.
const MAX_LABEL_WORDS: usize = 3;

/// A line that says nothing else is a placeholder.
const PROMISES: [&str; 14] = [
    "todo",
    "to do",
    "tbd",
    "tba",
    "fixme",
    "xxx",
    "wip",
    "placeholder",
    "coming soon",
    "fill in",
    "to be written",
    "to be determined",
    "to be decided",
    "to be filled in",
];

/// A line that starts with one of these is a placeholder, whatever follows.
const OPENINGS: [&str; 5] = ["TODO:", "TODO -", "TBD:", "TBD -", "Lorem ipsum"];

pub fn has_real_text(section: &str) -> bool {
    let mut text = section.replace("&nbsp;", " ");
    for (open, close) in BRACKETS {
        text = mark_placeholders(&text, open, close);
    }
    text.lines().any(is_real_line)
}

fn mark_placeholders(text: &str, open: char, close: char) -> String {
    let mut parts = text.split(open);
    let mut marked = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        match part.split_once(close) {
            Some((inside, after)) if is_placeholder(inside) => {
                marked.push(MARK);
                marked.push_str(after);
            }
            _ => {
                marked.push(open);
                marked.push_str(part);
            }
        }
    }
    marked
}

/// Brackets also hold real content: numbers, JSON, an address, a tag with attributes.
fn is_placeholder(inside: &str) -> bool {
    let is_data = inside.trim_start().starts_with(['"', '\'']) || inside.contains("=\"");
    let is_address = inside.contains("://") && !inside.contains(' ');
    inside.contains(char::is_alphabetic) && !is_data && !is_address && !inside.contains("\n\n")
}

fn is_real_line(line: &str) -> bool {
    let line = line.trim();
    if is_empty_item(line) {
        return false;
    }
    let content = match line.split_once(':') {
        Some((label, value)) if value.contains(MARK) && is_short_label(label) => value,
        _ if line.contains(MARK) => list_item(line).unwrap_or(line),
        _ => line,
    };
    let core = content.trim_matches(|c: char| !c.is_alphanumeric());
    let is_promise = PROMISES.iter().any(|it| core.eq_ignore_ascii_case(it))
        || OPENINGS.iter().any(|it| core.starts_with(it));
    !core.is_empty() && !is_promise
}

/// Whether the line is a list item's number with nothing after it, such as `1.`.
fn is_empty_item(line: &str) -> bool {
    matches!(line.as_bytes(), [b'0'..=b'9', b'.'])
}

fn is_short_label(label: &str) -> bool {
    let words = label
        .split_whitespace()
        .filter(|word| word.contains(char::is_alphabetic));
    words.count() <= MAX_LABEL_WORDS
}
