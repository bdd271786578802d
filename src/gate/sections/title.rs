//! Recognises a line that may start a section.
//!
//! This is looser than Markdown on purpose. A model may title a section with a heading that lacks
//! its space, an HTML heading, a bold line, a `Label:` or a list item, with the text on the same
//! line or below it.

use super::lines::{Line, LineKind};

// These levels follow the six of headings. A list item's indent is added to its level.
const BOLD: usize = 7;
const LABEL: usize = 8;
const LIST_ITEM: usize = 9;

/// A longer label or underlined line is prose.
const MAX_NAME_BYTES: usize = 60;

pub struct Title<'a> {
    /// A section ends at the next title whose level is the same or smaller.
    pub level: usize,
    pub name: &'a str,
    /// What follows the colon or dash on the same line.
    pub rest: &'a str,
}

impl<'a> Title<'a> {
    pub fn parse(line: Line<'a>) -> Option<Self> {
        let unquoted = line
            .text
            .trim_start_matches(|c: char| c.is_whitespace() || c == '>');
        let text = unquoted.trim_end();
        if let Some((level, heading)) = heading(text, line.kind) {
            return Some(Self::of_heading(level, heading));
        }
        let Some(item) = list_item(text) else {
            return Self::of_label(text, BOLD, LABEL);
        };
        let level = LIST_ITEM + line.text.len() - line.text.trim_start().len();
        Self::of_label(item, level, level)
    }

    /// A line that is a name and nothing else.
    pub fn bare(name: &'a str) -> Self {
        Self {
            level: LABEL,
            name,
            rest: "",
        }
    }

    fn of_heading(level: usize, text: &'a str) -> Self {
        let (name, rest) = split_label(text).unwrap_or((text, ""));
        // In "Step 2: Root cause" the name comes last.
        if is_numbering(name) {
            return Self {
                level,
                name: rest,
                rest: "",
            };
        }
        Self { level, name, rest }
    }

    fn of_label(text: &'a str, bold_level: usize, plain_level: usize) -> Option<Self> {
        let is_emoji = |c: char| !c.is_alphanumeric() && !c.is_ascii();
        let text = text.trim_start_matches(is_emoji).trim_start();
        let Some((bold, after)) = leading_bold(text) else {
            let (name, rest) = split_label(text)?;
            let title = Self {
                level: plain_level,
                name,
                rest,
            };
            return (name.len() <= MAX_NAME_BYTES).then_some(title);
        };
        let (name, rest) = match split_label(text) {
            // In `**Cause:** text` the bold ends after the colon.
            Some((name, rest)) if rest.len() == after.len() + "**".len() => (name, after),
            Some(parts) => parts,
            None if after.is_empty() || bold.ends_with(['.', '?']) => (bold, after),
            // The bold words only begin a sentence.
            None => return None,
        };
        Some(Self {
            level: bold_level,
            name,
            rest,
        })
    }

    /// Whether it is a heading or a bold line, which starts a section whatever it says.
    pub fn is_prominent(&self) -> bool {
        self.level <= BOLD
    }

    pub fn is_list_item(&self) -> bool {
        self.level >= LIST_ITEM
    }

    /// Whether it reads like the next field of a form, and not like prose or an error message.
    pub fn is_form_field(&self) -> bool {
        let name = self.name.trim_matches(['*', '_']);
        name.starts_with(char::is_uppercase)
            && name.split_whitespace().count() <= 3
            && name.chars().all(|c| c.is_alphabetic() || c == ' ')
            && !name.ends_with("Error")
    }
}

/// The level and the text of a heading.
fn heading(text: &str, kind: LineKind) -> Option<(usize, &str)> {
    let hashes = text.bytes().take_while(|byte| *byte == b'#').count();
    if (1..=6).contains(&hashes) {
        return Some((hashes, &text[hashes..]));
    }
    // A line of dashes under a sentence or a bold line was meant as a rule.
    let is_prose = text.len() > MAX_NAME_BYTES || text.ends_with('.');
    if let LineKind::Underlined(level) = kind
        && !is_prose
        && !text.starts_with(['-', '*'])
    {
        return Some((level, text));
    }
    let tag = text.strip_prefix("<h")?;
    let level = tag.get(..1)?.parse().ok()?;
    let content = tag.split(['>', '<']).nth(1)?;
    Some((level, content))
}

/// Whether a label only numbers its section, as "Step 2" does.
fn is_numbering(label: &str) -> bool {
    let mut words = label.split(|c: char| !c.is_alphanumeric());
    words.all(|word| {
        let is_counter = |counter: &&str| word.eq_ignore_ascii_case(counter);
        word.chars().all(char::is_numeric)
            || ["step", "part", "phase", "section"].iter().any(is_counter)
    })
}

/// The bold words that the text starts with, and what follows them.
fn leading_bold(text: &str) -> Option<(&str, &str)> {
    let mark = ["**", "__"]
        .into_iter()
        .find(|mark| text.starts_with(mark))?;
    text[mark.len()..].split_once(mark)
}

/// The text of a list item, after its bullet or number.
pub fn list_item(text: &str) -> Option<&str> {
    let after_number = text.trim_start_matches(|c: char| c.is_ascii_digit());
    let rest = if after_number.len() < text.len() {
        after_number.strip_prefix(['.', ')'])?
    } else {
        text.strip_prefix(['-', '*', '+', '•'])?
    };
    rest.starts_with(char::is_whitespace)
        .then(|| rest.trim_start())
}

/// Splits the text at its first colon or dash.
fn split_label(text: &str) -> Option<(&str, &str)> {
    let marks = [":", "：", "—", " – ", " - "];
    let splits = marks.iter().filter_map(|mark| text.split_once(mark));
    splits.min_by_key(|(name, _)| name.len())
}
