//! `{{name}}` in a game's strings.

/// One `{{name}}` or `{{name|filter}}`, and where it stands.
pub struct Slot<'a> {
    pub name: &'a str,
    pub filter: Option<&'a str>,
    pub span: std::ops::Range<usize>,
}

pub const FILTERS: [&str; 2] = ["shell", "regex"];

pub fn slots(text: &str) -> impl Iterator<Item = Slot<'_>> {
    let is_word = |c: char| c.is_alphanumeric() || matches!(c, '_' | '-');
    text.match_indices('{').filter_map(move |(start, _)| {
        let rest = text[start..].strip_prefix("{{")?;
        let inside = &rest[..rest.find(|c: char| !is_word(c) && !matches!(c, ' ' | '|'))?];
        rest[inside.len()..].strip_prefix("}}")?;
        let (name, filter) = inside
            .split_once('|')
            .map_or((inside, None), |(name, filter)| (name, Some(filter.trim())));
        let name = Some(name.trim())
            .filter(|name| name.starts_with(char::is_alphabetic) && name.chars().all(is_word))?;
        Some(Slot {
            name,
            filter,
            span: start..start + inside.len() + 4,
        })
    })
}

/// Replaces each slot for which `value` has one. What is put in isn't searched again.
pub fn fill<'v>(text: &str, mut value: impl FnMut(&str) -> Option<&'v str>) -> String {
    let (mut filled, mut done) = (String::new(), 0);
    for slot in slots(text) {
        let Some(value) = value(slot.name) else {
            continue;
        };
        filled.push_str(&text[done..slot.span.start]);
        match slot.filter {
            Some("shell") => filled.push_str(&shlex::try_quote(value).unwrap_or_default()),
            Some("regex") => filled.push_str(&regex::escape(value)),
            _ => filled.push_str(value),
        }
        done = slot.span.end;
    }
    filled + &text[done..]
}

/// The var's name, when `text` is one slot and nothing else.
pub fn sole_var(text: &str) -> Option<&str> {
    slots(text)
        .next()
        .filter(|slot| slot.span == (0..text.len()))
        .map(|slot| slot.name)
}

/// The items of a var that holds a list: split at commas and line ends, but not inside brackets.
pub fn split_list(value: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0_usize;
    let between_items = move |c: char| {
        match c {
            '{' | '[' | '(' => depth += 1,
            '}' | ']' | ')' => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth == 0 && matches!(c, ',' | '\n')
    };
    value
        .split(between_items)
        .map(str::trim)
        .filter(|item| !item.is_empty())
}
