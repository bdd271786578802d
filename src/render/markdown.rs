//! Puts users' text into Markdown so that it stays text.

use crate::base::text;

/// It keeps a host from making a mention or a link of what stands around it, and can't be seen.
const WORD_JOINER: char = '\u{2060}';

/// For a line or a cell, with no tag, link, mention, emphasis or column break. What stands between
/// backticks is shown as code.
pub fn plain(words: &str) -> String {
    let line = text::printable(&text::one_line(words)).into_owned();
    let parts: Vec<_> = line.split('`').collect();
    let mut code = parts.iter().skip(1).step_by(2);
    let is_safe = |part: &&str| !part.is_empty() && !part.contains(['|', '<']);
    if parts.len().is_multiple_of(2) || !code.all(is_safe) {
        return escaped(&line);
    }
    let shown = parts
        .iter()
        .enumerate()
        .map(|(position, part)| match position % 2 {
            0 => escaped(part),
            _ => (*part).to_owned(),
        });
    text::join(shown, "`")
}

fn escaped(line: &str) -> String {
    let chars: Vec<_> = line.chars().collect();
    let is_letter = |at: usize| chars.get(at).is_some_and(|c| c.is_alphanumeric());
    let mut escaped = String::new();
    for (at, c) in chars.iter().enumerate() {
        let follows_letter = at > 0 && is_letter(at - 1);
        match c {
            // Inside a word an underscore is no emphasis.
            '_' if follows_letter && is_letter(at + 1) => escaped.push('_'),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' => escaped.extend(['\\', *c]),
            '@' | '#' if is_letter(at + 1) => escaped.extend([*c, WORD_JOINER]),
            '.' if chars[..at].ends_with(&['w', 'w', 'w']) => escaped.extend([WORD_JOINER, *c]),
            ':' if chars[at + 1..].starts_with(&['/', '/']) => escaped.extend([*c, WORD_JOINER]),
            _ => escaped.push_str(&html_escape::encode_text(&c.to_string())),
        }
    }
    escaped
}

/// A block whose fence is longer than any run of backticks in it.
pub fn fenced(language: &str, body: &str) -> String {
    let body = text::printable(body);
    let longest = body.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}", body.trim_end())
}

pub fn table(columns: &[&str], rows: &[Vec<String>]) -> String {
    let mut lines = vec![
        format!("| {} |", columns.join(" | ")),
        format!("|{}", "---|".repeat(columns.len())),
    ];
    for cells in rows {
        let cells = cells.iter().map(|cell| plain(cell));
        lines.push(format!("| {} |", text::join(cells, " | ")));
    }
    lines.join("\n")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

    const MARKS: &str = r"[a-c \n`*_\[\]()<>!&#|~$@:/\\=+-]{0,40}";

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn any_text_stays_text(words in MARKS) {
            let page = format!("x {}\n\n{}\n\nend", super::plain(&words), super::fenced("", &words));
            let events: Vec<_> = Parser::new_ext(&page, Options::ENABLE_STRIKETHROUGH).collect();
            let is_plain = |event: &Event| matches!(
                event,
                Event::Text(_) | Event::Code(_)
                    | Event::Start(Tag::Paragraph | Tag::CodeBlock(_))
                    | Event::End(TagEnd::Paragraph | TagEnd::CodeBlock)
            );
            prop_assert!(events.iter().all(is_plain), "{events:?}");
            prop_assert_eq!(&events[events.len() - 2], &Event::Text("end".into()));
        }
    }
}
