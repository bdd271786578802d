//! Splits what a person typed into words.
//!
//! It is prose, so a lone apostrophe is only an apostrophe. A quote counts at the start of a word or
//! after its `=`, and only if it is closed at the end of a word.

use std::ops::Range;

const QUOTES: [(char, char); 4] = [('"', '"'), ('\'', '\''), ('“', '”'), ('‘', '’')];

pub struct Token {
    /// Where it stands in the line.
    pub span: Range<usize>,
    /// Its text, without the quotes.
    pub value: String,
}

pub fn split(line: &str) -> Vec<Token> {
    let mut tokens = Vec::new();
    // Remembering the quotes that are never closed keeps the time linear.
    let mut unclosed = Vec::new();
    let mut at = 0;
    while let Some(spaces) = line[at..].find(|c: char| !c.is_whitespace()) {
        let start = at + spaces;
        let end = line[start..]
            .find(char::is_whitespace)
            .map_or(line.len(), |length| start + length);
        let word = &line[start..end];
        let after_equals = word.find('=').map(|offset| start + offset + 1);
        let token = quoted(line, start, start, &mut unclosed)
            .or_else(|| quoted(line, start, after_equals?, &mut unclosed))
            .unwrap_or_else(|| Token {
                span: start..end,
                value: word.to_owned(),
            });
        at = token.span.end;
        tokens.push(token);
    }
    tokens
}

/// The token that starts at `start`, if a quote opens at `open` and is closed.
fn quoted(line: &str, start: usize, open: usize, unclosed: &mut Vec<char>) -> Option<Token> {
    let opens_here = |(opener, _): &(char, char)| {
        line[open..].starts_with(*opener) && !unclosed.contains(opener)
    };
    let (opener, closer) = QUOTES.into_iter().find(opens_here)?;
    let inside = open + opener.len_utf8();
    let ends_word = |close: &usize| {
        line[close + closer.len_utf8()..]
            .chars()
            .next()
            .is_none_or(char::is_whitespace)
    };
    let mut closers = line[inside..]
        .match_indices(closer)
        .map(|(offset, _)| inside + offset);
    let Some(close) = closers.find(ends_word) else {
        unclosed.push(opener);
        return None;
    };
    Some(Token {
        span: start..close + closer.len_utf8(),
        value: [&line[start..open], &line[inside..close]].concat(),
    })
}
