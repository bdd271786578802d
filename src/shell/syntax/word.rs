//! Reads one word into its pieces.

use super::lexer::Lexer;
use super::{Piece, Word, is_name, unescape};
use crate::shell::limits::STEPS_PER_TOKEN;

/// Where a run of text stands, which decides what ends it and what a quote or a backslash means.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Within {
    Word,
    DoubleQuotes,
    Heredoc,
    /// After the operator of `${name:-…}`.
    Braces,
    /// Arithmetic and extended globs, up to the matching `)`.
    Parentheses,
}

impl Lexer<'_> {
    /// `None` if there is no word here.
    pub fn word(&mut self) -> Option<Word> {
        let (start, mut word) = (self.at, Word::new());
        loop {
            self.pieces(Within::Word, &mut word)?;
            let before = &self.text[start..self.at];
            if self.at_process() {
                self.at += 2;
                word.push(Piece::Process(Box::new(
                    self.nested(|lexer| lexer.script(true))?,
                )));
            } else if before.ends_with(['?', '*', '+', '@', '!']) && before != "!" && self.eat("(")
            {
                // An extended glob matches no more than `*` does.
                let mut inner = Word::new();
                self.nested(|lexer| lexer.pieces(Within::Parentheses, &mut inner))?;
                if let Some(Piece::Bare(text)) = word.last_mut() {
                    text.pop();
                }
                push_text(&mut word, "*", false);
                word.extend(
                    inner
                        .into_iter()
                        .filter(|piece| !matches!(piece, Piece::Bare(_) | Piece::Quoted(_))),
                );
            } else if before
                .strip_suffix('=')
                .is_some_and(|name| is_name(name.trim_end_matches('+')))
                && self.eat("(")
            {
                word.push(Piece::Array(self.nested(Self::array)?));
            } else {
                return (self.at > start).then_some(word);
            }
        }
    }

    pub fn at_process(&self) -> bool {
        self.rest().starts_with("<(") || self.rest().starts_with(">(")
    }

    fn array(&mut self) -> Option<Vec<Word>> {
        let mut items = Vec::new();
        loop {
            self.skip_blanks();
            if self.eat(")") {
                return Some(items);
            }
            if !self.eat("\n") {
                self.budget.spend(STEPS_PER_TOKEN).then_some(())?;
                items.push(self.word()?);
            }
        }
    }

    /// Reads up to the end of `within`, and past its closing mark if it has one.
    pub fn pieces(&mut self, within: Within, word: &mut Word) -> Option<()> {
        let quoted = matches!(within, Within::DoubleQuotes | Within::Heredoc);
        let marks: &[u8] = match within {
            Within::Word => b"$`\\\"' \t\n;&|()<>",
            Within::DoubleQuotes => b"$`\\\"",
            Within::Heredoc => b"$`\\",
            Within::Braces => b"$`\\\"'}",
            Within::Parentheses => b"$`\\\"'()",
        };
        let mut parentheses = 0_usize;
        loop {
            let text = self.eat_while(|byte| !marks.contains(&byte));
            if !text.is_empty() {
                push_text(word, text, quoted);
            }
            self.budget.spend_on_text(text.len()).then_some(())?;
            let Some(mark) = self.peek() else {
                return matches!(within, Within::Word | Within::Heredoc).then_some(());
            };
            if within == Within::Word && !b"$`\\\"'".contains(&mark) {
                return Some(());
            }
            self.at += 1;
            match mark {
                b'$' => self.dollar(quoted, word)?,
                b'`' => word.push(self.backquotes(quoted)?),
                b'\\' => self.escape(within, word),
                b'\'' => {
                    push_text(word, self.eat_while(|byte| byte != b'\''), true);
                    self.eat("'").then_some(())?;
                }
                b'"' if !quoted => self.double_quotes(word)?,
                b'(' => parentheses += 1,
                b')' if parentheses > 0 => parentheses -= 1,
                _ => return Some(()),
            }
        }
    }

    pub fn double_quotes(&mut self, word: &mut Word) -> Option<()> {
        if self.peek() == Some(b'"') {
            push_text(word, "", true);
        }
        self.pieces(Within::DoubleQuotes, word)
    }

    fn escape(&mut self, within: Within, word: &mut Word) {
        let escaped = self.rest().chars().next().filter(|letter| match within {
            Within::DoubleQuotes => "$`\\\n\"".contains(*letter),
            Within::Heredoc => "$`\\\n".contains(*letter),
            _ => true,
        });
        self.at += escaped.map_or(0, char::len_utf8);
        if escaped != Some('\n') {
            push_text(word, escaped.unwrap_or('\\').encode_utf8(&mut [0; 4]), true);
        }
    }

    /// The rest of `$'…'`.
    pub fn ansi_quotes(&mut self, word: &mut Word) -> Option<()> {
        push_text(word, &unescape(self.up_to_unescaped('\'')?), true);
        Some(())
    }

    /// The text before the next `end` that no backslash escapes. Moves past that `end`.
    pub fn up_to_unescaped(&mut self, end: char) -> Option<&str> {
        let (rest, mut escaped) = (self.rest(), false);
        let length = rest.find(|letter| {
            let found = letter == end && !escaped;
            escaped = letter == '\\' && !escaped;
            found
        })?;
        self.at += length + 1;
        Some(&rest[..length])
    }
}

pub fn push_text(word: &mut Word, text: &str, quoted: bool) {
    match (word.last_mut(), quoted) {
        (Some(Piece::Quoted(last)), true) | (Some(Piece::Bare(last)), false) => last.push_str(text),
        (_, true) => word.push(Piece::Quoted(text.to_owned())),
        (_, false) => word.push(Piece::Bare(text.to_owned())),
    }
}
