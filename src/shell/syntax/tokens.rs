//! The tokens of one script, as brush-parser's grammar takes them.

use brush_parser::{ParserOptions, SourceSpan, Token};

use super::lower::Lowering;
use super::{Node, Word};

/// A word reaches the grammar as `#` and its place in `words`, so only keywords and operators mean anything to it.
#[derive(Default)]
pub struct Tokens {
    tokens: Vec<Token>,
    pub words: Vec<Word>,
}

impl Tokens {
    pub fn keyword(&mut self, text: &str) {
        self.tokens
            .push(Token::Word(text.to_owned(), SourceSpan::default()));
    }

    pub fn operator(&mut self, text: &str) {
        // The grammar takes `( (` for arithmetic, which would hide the commands inside.
        if text == "(" && self.ends_with("(") {
            self.operator("\n");
        }
        self.tokens
            .push(Token::Operator(text.to_owned(), SourceSpan::default()));
    }

    pub fn word(&mut self, word: Word) {
        self.tokens.push(Token::Word(
            format!("#{}", self.words.len()),
            SourceSpan::default(),
        ));
        self.words.push(word);
    }

    pub fn ends_with(&self, text: &str) -> bool {
        self.tokens
            .last()
            .is_some_and(|token| token.to_str() == text)
    }

    pub fn parse(self) -> Option<Node> {
        let program = brush_parser::parse_tokens(&self.tokens, &ParserOptions::default()).ok()?;
        drop(self.tokens);
        Lowering { words: self.words }.program(&program)
    }
}
