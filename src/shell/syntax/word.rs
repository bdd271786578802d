//! Reads one word into its pieces.
//!
//! One loop, [`Lexer::pieces`], reads plain text, quotes and escapes wherever they stand. Which
//! characters are special, and which one ends the run, depends on [`Within`].

use super::escapes::unescape;
use super::lexer::Lexer;
use super::text::is_name;
use super::tree::{Piece, Word, bare_text, push_text};
use crate::shell::limits::STEPS_PER_TOKEN;

/// Where a run of text stands.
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

impl Within {
    fn special_bytes(self) -> &'static [u8] {
        match self {
            Self::Word => b"$`\\\"' \t\n;&|()<>",
            Self::DoubleQuotes => b"$`\\\"",
            Self::Heredoc => b"$`\\",
            Self::Braces => b"$`\\\"'}",
            Self::Parentheses => b"$`\\\"'()",
        }
    }

    /// Whether a backslash escapes this character here, and doesn't just stand for itself.
    fn can_escape(self, character: char) -> bool {
        match self {
            Self::DoubleQuotes => "$`\\\n\"".contains(character),
            Self::Heredoc => "$`\\\n".contains(character),
            Self::Word | Self::Braces | Self::Parentheses => true,
        }
    }
}

impl Lexer<'_> {
    /// Returns `None` if there is no word here.
    pub fn word(&mut self) -> Option<Word> {
        let start = self.position;
        let mut word = Word::new();
        loop {
            self.pieces(Within::Word, &mut word)?;
            // A parenthesis ends the word, except in the four forms below.
            let so_far = self.since(start);
            if self.at_process_substitution() {
                word.push(self.process_substitution()?);
            } else if opens_extended_glob(so_far) && self.eat("(") {
                self.extended_glob(&mut word)?;
            } else if opens_array(so_far) && self.eat("(") {
                word.push(Piece::Array(self.nested(Self::array)?));
            } else if is_in_path(so_far) && !self.rest().starts_with("()") && self.eat("(") {
                self.zsh_group(&mut word)?;
            } else if so_far.is_empty() {
                return None;
            } else {
                return Some(word);
            }
        }
    }

    /// An extended glob such as `@(a|b)` is read as `*`, which matches at least as much. Only the
    /// expansions in it are kept, since they may run commands.
    fn extended_glob(&mut self, word: &mut Word) -> Option<()> {
        let mut inner = Word::new();
        self.nested(|lexer| lexer.pieces(Within::Parentheses, &mut inner))?;
        inner.retain(|piece| !matches!(piece, Piece::Bare(_) | Piece::Quoted(_)));
        if let Some(Piece::Bare(text)) = word.last_mut() {
            text.pop();
        }
        push_text(word, "*", false);
        word.append(&mut inner);
        Some(())
    }

    /// zsh's `*.(py|rs)` is read as `*.{py,rs}`.
    fn zsh_group(&mut self, word: &mut Word) -> Option<()> {
        let mut inner = Word::new();
        self.nested(|lexer| lexer.pieces(Within::Parentheses, &mut inner))?;
        match bare_text(&inner) {
            Some(text) if text.contains('|') => {
                push_text(word, &format!("{{{}}}", text.replace('|', ",")), false);
            }
            _ => word.append(&mut inner),
        }
        Some(())
    }

    fn array(&mut self) -> Option<Vec<Word>> {
        let mut items = Vec::new();
        loop {
            self.skip_blanks();
            if self.eat(")") {
                return Some(items);
            }
            if !self.eat("\n") {
                self.spend(STEPS_PER_TOKEN)?;
                items.push(self.word()?);
            }
        }
    }

    /// Reads up to the end of `within`, and past its closing mark if it has one.
    pub fn pieces(&mut self, within: Within, word: &mut Word) -> Option<()> {
        let quoted = matches!(within, Within::DoubleQuotes | Within::Heredoc);
        let special_bytes = within.special_bytes();
        let mut open_parentheses = 0_usize;
        loop {
            let text = self.eat_while(|byte| !special_bytes.contains(&byte));
            if !text.is_empty() {
                push_text(word, text, quoted);
            }
            if !self.budget.spend_on_text(text.len()) {
                return None;
            }
            let Some(special) = self.peek() else {
                let needs_no_closer = matches!(within, Within::Word | Within::Heredoc);
                return needs_no_closer.then_some(());
            };
            // A blank or an operator ends a word, and belongs to what follows it.
            if within == Within::Word && !b"$`\\\"'".contains(&special) {
                return Some(());
            }
            self.position += 1;
            match special {
                b'$' => self.dollar(quoted, word)?,
                b'`' => word.push(self.backquotes(quoted)?),
                b'\\' => self.escape(within, word),
                b'\'' => self.single_quotes(word)?,
                b'"' if !quoted => self.double_quotes(word)?,
                b'(' => open_parentheses += 1,
                b')' if open_parentheses > 0 => open_parentheses -= 1,
                _ => return Some(()),
            }
        }
    }

    /// Reads the rest of `'…'`.
    fn single_quotes(&mut self, word: &mut Word) -> Option<()> {
        let text = self.eat_while(|byte| byte != b'\'');
        push_text(word, text, true);
        self.require("'")
    }

    /// Reads the rest of `"…"`.
    pub fn double_quotes(&mut self, word: &mut Word) -> Option<()> {
        // Empty quotes still make an argument.
        if self.peek() == Some(b'"') {
            push_text(word, "", true);
        }
        self.pieces(Within::DoubleQuotes, word)
    }

    /// Reads the rest of `$'…'`.
    pub fn ansi_quotes(&mut self, word: &mut Word) -> Option<()> {
        let text = self.eat_until_unescaped('\'')?;
        // Bash ends the text at a NUL.
        let decoded = unescape(text);
        push_text(word, decoded.split('\0').next().unwrap_or_default(), true);
        Some(())
    }

    /// Reads what follows a backslash.
    fn escape(&mut self, within: Within, word: &mut Word) {
        let start = self.position;
        match self.rest().chars().next() {
            Some('\n') => self.position += 1,
            Some(character) if within.can_escape(character) => {
                self.position += character.len_utf8();
                push_text(word, self.since(start), true);
            }
            _ => push_text(word, "\\", true),
        }
    }
}

/// Whether a `(` after this start of a word opens an extended glob. A lone `!` is the keyword.
fn opens_extended_glob(start: &str) -> bool {
    start.ends_with(['?', '*', '+', '@', '!']) && start != "!"
}

/// Whether this start of a word is part of a path, and so neither a keyword nor a command.
fn is_in_path(start: &str) -> bool {
    start.ends_with(['.', '/', '_', '-'])
}

/// Whether this start of a word is `name=` or `name+=`.
fn opens_array(start: &str) -> bool {
    let target = start.strip_suffix('=');
    target.is_some_and(|target| is_name(target.trim_end_matches('+')))
}
