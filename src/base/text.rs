//! Small operations on text for messages.

use std::borrow::Cow;

/// Text that can't steer a terminal: control characters other than newline and tab are spelled out.
pub fn printable(text: &str) -> Cow<'_, str> {
    let steers = |c: char| c.is_control() && c != '\n' && c != '\t';
    if !text.contains(steers) {
        return text.into();
    }
    let spell = |c: char| {
        if steers(c) {
            c.escape_default().to_string()
        } else {
            c.to_string()
        }
    };
    text.replace("\r\n", "\n")
        .chars()
        .map(spell)
        .collect::<String>()
        .into()
}

/// The first `most` characters, with an ellipsis where some were cut.
pub fn clip(text: &str, most: usize) -> Cow<'_, str> {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", &text[..end]).into(),
        None => text.into(),
    }
}

pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

pub fn indent(text: &str, by: usize) -> String {
    text.lines()
        .map(|line| format!("{:by$}{line}", "").trim_end().to_owned())
        .collect::<Vec<_>>()
        .join("\n")
}

/// `1 file`, `2 files`.
pub fn count(number: usize, noun: &str) -> String {
    let ending = match number {
        1 => "",
        _ if noun.ends_with("ch") || noun.ends_with('x') => "es",
        _ => "s",
    };
    format!("{number} {noun}{ending}")
}

pub fn join<T: AsRef<str>>(items: impl IntoIterator<Item = T>, between: &str) -> String {
    items
        .into_iter()
        .map(|item| item.as_ref().to_owned())
        .collect::<Vec<_>>()
        .join(between)
}

/// `a, b, c and 4 more`.
pub fn some_of<T: AsRef<str>>(items: impl IntoIterator<Item = T>, most: usize) -> String {
    let mut items = items.into_iter();
    let shown = join(items.by_ref().take(most), ", ");
    match items.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

/// Whether two names are the same to a person: `Tech-Lead` and `tech_lead`.
pub fn same_name(a: &str, b: &str) -> bool {
    let fold = |name: &str| name.to_lowercase().replace(['-', ' '], "_");
    fold(a) == fold(b)
}

/// The name that `typed` was most likely meant to be.
pub fn nearest<'a>(typed: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = clip(typed, 100).to_lowercase();
    let scored = names
        .into_iter()
        .map(|name| (strsim::jaro_winkler(&typed, &name.to_lowercase()), name));
    scored
        .filter(|(score, _)| *score > 0.8)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, name)| name)
}

/// What to say after "there is no such name".
pub fn choices<'a>(typed: &str, names: impl IntoIterator<Item = &'a str> + Clone) -> String {
    let all = join(names.clone(), ", ");
    match nearest(typed, names) {
        Some(name) => format!("did you mean `{name}`? The choices are: {all}"),
        None if all.is_empty() => "there are none".to_owned(),
        None => format!("the choices are: {all}"),
    }
}

/// `45s`, `12m 3s`, `2h 5m`.
pub fn duration(time: std::time::Duration) -> String {
    match time.as_secs() {
        0 => format!("{}ms", time.as_millis()),
        seconds @ 1..3600 => {
            humantime::format_duration(std::time::Duration::from_secs(seconds)).to_string()
        }
        seconds => humantime::format_duration(std::time::Duration::from_secs(seconds / 60 * 60))
            .to_string(),
    }
}

/// A short, stable name for some bytes.
pub fn digest(bytes: &[u8]) -> String {
    // blake3 would first ask the processor what it can do, which in a virtual machine costs more than the hashing.
    format!("{:024x}", xxhash_rust::xxh3::xxh3_128(bytes) >> 32)
}

/// Whether `name` can name a file and a slash command.
pub fn is_name(name: &str) -> bool {
    name.len() <= 64
        && name.starts_with(char::is_alphanumeric)
        && name
            .chars()
            .all(|c| c.is_alphanumeric() || matches!(c, '-' | '_'))
}
