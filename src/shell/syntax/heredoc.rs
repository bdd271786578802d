use super::lexer::Lexer;
use super::word::Within;
use super::{Piece, Word};

/// A heredoc whose body starts on the next line.
pub struct Heredoc {
    end: String,
    expands: bool,
    strips_tabs: bool,
    /// The word that the body will fill.
    pub slot: usize,
}

impl Heredoc {
    pub fn new(delimiter: &str, strips_tabs: bool, slot: usize) -> Self {
        let end = delimiter.replace(['\'', '"', '\\'], "");
        Self {
            expands: end == delimiter,
            end,
            strips_tabs,
            slot,
        }
    }
}

impl Lexer<'_> {
    pub fn heredoc_body(&mut self, heredoc: &Heredoc) -> Option<Word> {
        let mut body = String::new();
        while self.peek().is_some() {
            if heredoc.strips_tabs {
                self.eat_while(|byte| byte == b'\t');
            }
            let line = self.eat_while(|byte| byte != b'\n');
            self.eat("\n");
            if line == heredoc.end {
                break;
            }
            body.extend([line, "\n"]);
        }
        self.budget.spend_on_text(body.len()).then_some(())?;
        if !heredoc.expands {
            return Some(vec![Piece::Quoted(body)]);
        }
        let (depth, mut word) = (self.budget.depth(), Word::new());
        if Lexer::new(&body, self.budget)
            .pieces(Within::Heredoc, &mut word)
            .is_none()
        {
            // A stray backquote fails this one command, and the rest of the line still runs.
            self.budget.unwind(depth);
            word.push(Piece::Output {
                body: None,
                written: format!("<<{}", super::brief(&heredoc.end)),
                quoted: true,
            });
        }
        Some(word)
    }
}
