//! Finds named sections in notes, however a model chose to write them: headings, bold lines, or `Label:` lines.

use unicode_normalization::UnicodeNormalization;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Found {
    pub filled: usize,
    pub empty: usize,
}

/// Levels after the six of headings. A section ends at the next title of its own level or a higher one.
const BOLD: usize = 7;
const LABEL: usize = 8;
const LIST: usize = 9;

const ORDINALS: [&str; 8] = [
    "the",
    "first",
    "second",
    "third",
    "fourth",
    "fifth",
    "alternative",
    "candidate",
];

struct Title<'a> {
    level: usize,
    name: &'a str,
    /// What follows the colon or dash on the same line.
    rest: &'a str,
}

struct Open {
    level: usize,
    /// Indexes of the wanted names that its title bears.
    names: Vec<usize>,
    filled: bool,
    /// Names for which a section inside it has been counted in its place.
    superseded: Vec<usize>,
}

/// How often each name has a section. When `counting` several, a title that only mentions the name isn't one more.
pub fn count(text: &str, names: &[String], counting: bool) -> Vec<Found> {
    let wanted: Vec<Vec<_>> = names
        .iter()
        .map(|name| name.split('|').map(words).collect())
        .collect();
    let named = |title: &Title| {
        let words = words(title.name);
        (0..wanted.len())
            .filter(|n| {
                wanted[*n]
                    .iter()
                    .any(|name| bears(&words, name, title.level, counting))
            })
            .collect::<Vec<_>>()
    };
    let text = without_comments(text);
    let (mut found, mut open) = (vec![Found::default(); names.len()], Vec::<Open>::new());
    let (mut lines, mut fenced) = (text.lines().peekable(), false);
    while let Some(line) = lines.next() {
        let is_fence = ["```", "~~~"]
            .iter()
            .any(|fence| line.trim_start().starts_with(fence));
        fenced ^= is_fence;
        let bare = Title {
            level: LABEL,
            name: line,
            rest: "",
        };
        let is_bare_name =
            || line.len() < 80 && wanted.iter().flatten().any(|name| *name == words(line));
        let title = (!fenced && !is_fence)
            .then(|| title(line, lines.peek().copied()).or(is_bare_name().then_some(bare)))
            .flatten();
        let mut body = if is_fence { "" } else { line };
        if let Some(title) = title {
            let names = named(&title);
            if title.level <= BOLD || !names.is_empty() || is_field(title.name) {
                close(&mut open, title.level, &mut found);
                body = if title.level >= LIST && names.is_empty() {
                    line
                } else {
                    title.rest
                };
                open.push(Open {
                    level: title.level,
                    names,
                    filled: false,
                    superseded: Vec::new(),
                });
            }
        }
        // Text belongs to the nearest wanted section, so "Rollback" doesn't fill a "Validation" around it.
        if let Some(section) = open
            .iter_mut()
            .rev()
            .find(|section| !section.names.is_empty())
        {
            section.filled = section.filled || is_text(body);
        }
    }
    close(&mut open, 0, &mut found);
    found
}

fn close(open: &mut Vec<Open>, level: usize, found: &mut [Found]) {
    while let Some(section) = open.pop_if(|section| section.level >= level) {
        for &name in section
            .names
            .iter()
            .filter(|name| !section.superseded.contains(name))
        {
            if section.filled {
                found[name].filled += 1;
                open.iter_mut()
                    .filter(|outer| !outer.superseded.contains(&name))
                    .for_each(|outer| outer.superseded.push(name));
            } else {
                found[name].empty += 1;
            }
        }
    }
}

fn title<'a>(line: &'a str, below: Option<&str>) -> Option<Title<'a>> {
    let text = line
        .trim_start_matches(|c: char| c.is_whitespace() || c == '>')
        .trim_end();
    let hashes = text.bytes().take_while(|byte| *byte == b'#').count();
    let underline = |mark: char| {
        below
            .map(str::trim)
            .is_some_and(|below| below.len() >= 3 && below.chars().all(|c| c == mark))
    };
    let html = text
        .strip_prefix("<h")
        .and_then(|tag| Some((tag.get(..1)?.parse().ok()?, tag.split(['>', '<']).nth(1)?)));
    let heading = match hashes {
        1..=6 => Some((hashes, &text[hashes..])),
        _ if text.is_empty()
            || text.len() > 60
            || text.ends_with('.')
            || text.starts_with(['-', '*']) =>
        {
            html
        }
        _ if underline('=') => Some((1, text)),
        _ if underline('-') => Some((2, text)),
        _ => html,
    };
    if let Some((level, text)) = heading {
        let (name, rest) = split(text).unwrap_or((text, ""));
        // In "Step 2: Root cause" the name comes last.
        let numbered = words(name).iter().all(|word| {
            matches!(word.as_str(), "step" | "part" | "phase" | "section")
                || word.parse::<u32>().is_ok()
        });
        return Some(if numbered {
            Title {
                level,
                name: rest,
                rest: "",
            }
        } else {
            Title { level, name, rest }
        });
    }
    let item = list_item(text);
    let list_level = item.map(|_| LIST + line.len() - line.trim_start().len());
    let text = item
        .unwrap_or(text)
        .trim_start_matches(|c: char| !c.is_alphanumeric() && !c.is_ascii());
    let text = text.trim_start();
    for mark in ["**", "__"] {
        if let Some((bold, after)) = text
            .strip_prefix(mark)
            .and_then(|text| text.split_once(mark))
        {
            let level = list_level.unwrap_or(BOLD);
            let ends = after.is_empty() || bold.ends_with(['.', '?']);
            let parts = split(text).or(ends.then_some((bold, after)));
            return parts.map(|(name, rest)| Title { level, name, rest });
        }
    }
    let (name, rest) = split(text).filter(|(name, _)| name.len() <= 60)?;
    Some(Title {
        level: list_level.unwrap_or(LABEL),
        name,
        rest,
    })
}

fn list_item(text: &str) -> Option<&str> {
    let numbered = text.trim_start_matches(|c: char| c.is_ascii_digit());
    let rest = if numbered.len() < text.len() {
        numbered.strip_prefix(['.', ')'])
    } else {
        text.strip_prefix(['-', '*', '+', '•'])
    };
    rest.filter(|rest| rest.starts_with(char::is_whitespace))
        .map(str::trim_start)
}

fn split(text: &str) -> Option<(&str, &str)> {
    [":", "：", "—", " – ", " - "]
        .iter()
        .filter_map(|mark| text.split_once(mark))
        .min_by_key(|(name, _)| name.len())
}

/// Whether a label reads like the next field of a form, and not like prose or an error message.
fn is_field(label: &str) -> bool {
    let plain = label.trim_matches(['*', '_']);
    plain.starts_with(char::is_uppercase)
        && plain.split_whitespace().count() <= 3
        && plain.chars().all(|c| c.is_alphabetic() || c == ' ')
        && !plain.ends_with("Error")
}

fn words(text: &str) -> Vec<String> {
    let folded = text
        .chars()
        .take(200)
        .nfkc()
        .collect::<String>()
        .to_lowercase();
    folded
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_owned)
        .collect()
}

fn bears(title: &[String], name: &[String], level: usize, counting: bool) -> bool {
    let same = |a: &String, b: &String| {
        a == b || !counting && (a.strip_suffix('s') == Some(b) || b.strip_suffix('s') == Some(a))
    };
    let is_number = |word: &String| word.chars().all(char::is_numeric) || word.len() == 1;
    (0..=title.len().saturating_sub(name.len())).any(|start| {
        let (before, rest) = title.split_at(start);
        let mut extra = before.iter().filter(|word| !is_number(word));
        let leads = if counting {
            extra.all(|word| ORDINALS.contains(&word.as_str()))
        } else {
            extra.count() <= 2
        };
        let after = rest.get(name.len()..).unwrap_or_default();
        let about_them = counting
            && after.first().is_some_and(|word| {
                matches!(
                    word.as_str(),
                    "comparison" | "summary" | "overview" | "chosen"
                )
            });
        let is_title = level <= BOLD || after.len() <= 3;
        leads
            && is_title
            && !about_them
            && !name.is_empty()
            && rest.len() >= name.len()
            && rest.iter().zip(name).all(|(a, b)| same(a, b))
    })
}

fn is_text(line: &str) -> bool {
    let core = line.trim_matches(|c: char| !c.is_alphanumeric());
    let is_number_of_item = line.trim().strip_suffix('.') == Some(core)
        && core.len() == 1
        && core.parse::<u8>().is_ok();
    !core.is_empty()
        && !is_number_of_item
        && !["todo", "tbd"]
            .iter()
            .any(|word| core.eq_ignore_ascii_case(word))
}

fn without_comments(text: &str) -> String {
    let mut parts = text.split("<!--");
    let first = parts.next().unwrap_or_default();
    std::iter::once(first)
        .chain(parts.map(|part| part.split_once("-->").map_or(part, |(_, after)| after)))
        .collect()
}
