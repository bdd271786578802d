//! The tokens of one script, in the form that brush-parser's grammar takes.
//!
//! Our words are already parsed, so the grammar gets only a placeholder for each: `#` and its index
//! in a list. That way nothing but keywords and operators can mean anything to it.

use brush_parser::{ParserOptions, SourceSpan, Token};

use super::lower::Lowering;
use super::tree::{Node, Word};

#[derive(Default)]
pub struct Tokens {
    tokens: Vec<Token>,
    pub words: Vec<Word>,
}

impl Tokens {
    pub fn keyword(&mut self, text: &str) {
        let token = Token::Word(text.to_owned(), SourceSpan::default());
        self.tokens.push(token);
    }

    pub fn operator(&mut self, text: &str) {
        // The grammar takes `( (` for arithmetic, which would hide the commands inside.
        if text == "(" && self.tokens.last().is_some_and(|last| last.to_str() == "(") {
            self.operator("\n");
        }
        let token = Token::Operator(text.to_owned(), SourceSpan::default());
        self.tokens.push(token);
    }

    pub fn word(&mut self, word: Word) {
        let placeholder = format!("#{}", self.words.len());
        let token = Token::Word(placeholder, SourceSpan::default());
        self.tokens.push(token);
        self.words.push(word);
    }

    pub fn parse(self) -> Option<Node> {
        let program = brush_parser::parse_tokens(&self.tokens, &ParserOptions::default()).ok()?;
        // A long line has many tokens, and they need not be in memory together with both trees.
        drop(self.tokens);
        Lowering { words: self.words }.program(&program)
    }
}
