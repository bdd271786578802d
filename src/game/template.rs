//! The `{{name}}` slots in a game's strings, which stand for the values of vars.
//!
//! `{{name|shell}}` quotes the value for a shell, and `{{name|regex}}` escapes it for a pattern.
//! Braces around anything else are left alone, since commands use them for their own purposes.

/// One `{{name}}` or `{{name|filter}}`, and where it stands.
pub struct Slot<'a> {
    pub name: &'a str,
    pub filter: Option<&'a str>,
    pub span: std::ops::Range<usize>,
}

pub const FILTERS: [&str; 2] = ["shell", "regex"];

pub fn slots(text: &str) -> impl Iterator<Item = Slot<'_>> {
    text.match_indices('{')
        .filter_map(|(start, _)| slot_at(text, start))
}

/// The slot that starts at byte `start`, if one does.
fn slot_at(text: &str, start: usize) -> Option<Slot<'_>> {
    let is_word = |c: char| c.is_alphanumeric() || matches!(c, '_' | '-');
    let rest = text[start..].strip_prefix("{{")?;
    let length = rest.find(|c: char| !is_word(c) && !matches!(c, ' ' | '|'))?;
    let (inside, after) = rest.split_at(length);
    if !after.starts_with("}}") {
        return None;
    }
    let (name, filter) = match inside.split_once('|') {
        Some((name, filter)) => (name.trim(), Some(filter.trim())),
        None => (inside.trim(), None),
    };
    if !name.starts_with(char::is_alphabetic) || !name.chars().all(is_word) {
        return None;
    }
    let end = start + "{{".len() + length + "}}".len();
    Some(Slot {
        name,
        filter,
        span: start..end,
    })
}

/// Replaces each slot for which `value_of` has a value. What is put in isn't searched again.
pub fn fill<'v>(text: &str, mut value_of: impl FnMut(&str) -> Option<&'v str>) -> String {
    let mut filled = String::new();
    let mut copied_to = 0;
    for slot in slots(text) {
        let Some(value) = value_of(slot.name) else {
            continue;
        };
        filled.push_str(&text[copied_to..slot.span.start]);
        match slot.filter {
            Some("shell") => filled.push_str(&shlex::try_quote(value).unwrap_or_default()),
            Some("regex") => filled.push_str(&regex::escape(value)),
            _ => filled.push_str(value),
        }
        copied_to = slot.span.end;
    }
    filled + &text[copied_to..]
}

/// The var's name, when `text` is one slot and nothing else.
pub fn sole_var(text: &str) -> Option<&str> {
    let slot = slot_at(text, 0)?;
    (slot.span.end == text.len()).then_some(slot.name)
}

/// The items of a var that holds a list. Commas and line ends separate them, outside brackets.
pub fn split_list(value: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0_usize;
    let is_separator = move |c: char| {
        match c {
            '{' | '[' | '(' => depth += 1,
            '}' | ']' | ')' => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth == 0 && matches!(c, ',' | '\n')
    };
    value
        .split(is_separator)
        .map(str::trim)
        .filter(|item| !item.is_empty())
}
