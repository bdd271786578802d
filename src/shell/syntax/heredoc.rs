//! Reads the body of a heredoc into a word.
//!
//! The body starts on the line after its `<<`, so the lexer notes each heredoc when it meets the
//! operator, and comes back to it at the end of that line.

use super::lexer::Lexer;
use super::text::abbreviate;
use super::tree::{Piece, Word};
use super::word::Within;

/// A heredoc whose body has not been read yet.
pub struct Heredoc {
    /// The line that ends the body.
    delimiter: String,
    /// Variables and substitutions count in the body, unless the delimiter was quoted.
    expands: bool,
    strips_tabs: bool,
    /// Which of the script's words the body will fill.
    pub word_index: usize,
}

impl Heredoc {
    pub fn new(written_delimiter: &str, strips_tabs: bool, word_index: usize) -> Self {
        let delimiter = written_delimiter.replace(['\'', '"', '\\'], "");
        Self {
            expands: delimiter == written_delimiter,
            delimiter,
            strips_tabs,
            word_index,
        }
    }
}

impl Lexer<'_> {
    pub fn heredoc_body(&mut self, heredoc: &Heredoc) -> Option<Word> {
        let body = self.heredoc_lines(heredoc);
        if !self.budget.spend_on_text(body.len()) {
            return None;
        }
        if !heredoc.expands {
            return Some(vec![Piece::Quoted(body)]);
        }
        let depth = self.budget.depth();
        let mut word = Word::new();
        let parsed = Lexer::new(&body, self.budget).pieces(Within::Heredoc, &mut word);
        if parsed.is_none() {
            // A stray backquote fails this one command, and the rest of the line still runs.
            self.budget.unwind(depth);
            word.push(Piece::Output {
                body: None,
                written: format!("<<{}", abbreviate(&heredoc.delimiter)),
                quoted: true,
            });
        }
        Some(word)
    }

    fn heredoc_lines(&mut self, heredoc: &Heredoc) -> String {
        let mut body = String::new();
        while self.peek().is_some() {
            if heredoc.strips_tabs {
                self.eat_while(|byte| byte == b'\t');
            }
            let line = self.eat_while(|byte| byte != b'\n');
            self.eat("\n");
            if line == heredoc.delimiter {
                break;
            }
            body.push_str(line);
            body.push('\n');
        }
        body
    }
}
