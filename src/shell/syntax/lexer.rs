//! A position in the text of a line, and the basic ways to move it forward.
//!
//! The other files of this folder add the methods that read scripts, words and substitutions. Each
//! of those returns `None` if the text doesn't parse, or if the line has passed a limit.

use crate::shell::limits::Budget;

pub struct Lexer<'a> {
    pub text: &'a str,
    /// The offset of the next byte to read.
    pub position: usize,
    pub budget: &'a mut Budget,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str, budget: &'a mut Budget) -> Self {
        Self {
            text,
            position: 0,
            budget,
        }
    }

    pub fn rest(&self) -> &'a str {
        &self.text[self.position..]
    }

    /// The text that has been read since the offset `start`.
    pub fn since(&self, start: usize) -> &'a str {
        &self.text[start..self.position]
    }

    pub fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.position).copied()
    }

    /// Moves past `wanted` if it comes next, and says whether it did.
    pub fn eat(&mut self, wanted: &str) -> bool {
        let found = self.rest().starts_with(wanted);
        if found {
            self.position += wanted.len();
        }
        found
    }

    /// Moves past the first of `choices` that comes next.
    pub fn eat_any(&mut self, choices: &[&'static str]) -> Option<&'static str> {
        choices.iter().copied().find(|choice| self.eat(choice))
    }

    /// `wanted` must treat all non-ASCII bytes alike, so that no character is split.
    pub fn eat_while(&mut self, wanted: impl Fn(u8) -> bool) -> &'a str {
        let rest = self.rest();
        let length = rest.bytes().take_while(|byte| wanted(*byte)).count();
        self.position += length;
        &rest[..length]
    }

    /// Moves past `wanted`, which must come next.
    pub fn require(&mut self, wanted: &str) -> Option<()> {
        self.eat(wanted).then_some(())
    }

    /// Returns the text before the next `end` that no backslash escapes, and moves past that `end`.
    pub fn eat_until_unescaped(&mut self, end: char) -> Option<&'a str> {
        let rest = self.rest();
        let mut is_escaped = false;
        for (offset, character) in rest.char_indices() {
            if character == end && !is_escaped {
                self.position += offset + 1;
                return Some(&rest[..offset]);
            }
            is_escaped = character == '\\' && !is_escaped;
        }
        None
    }

    /// Skips blanks, line continuations and a comment.
    pub fn skip_blanks(&mut self) {
        while self.eat_any(&[" ", "\t", "\\\n"]).is_some() {}
        if self.peek() == Some(b'#') {
            self.eat_while(|byte| byte != b'\n');
        }
    }

    /// Counts work against the line's budget. `None` once that is used up.
    pub fn spend(&mut self, steps: usize) -> Option<()> {
        self.budget.spend(steps).then_some(())
    }

    /// Reads something one level of nesting further down.
    pub fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        if !self.budget.enter() {
            return None;
        }
        let result = read(self);
        self.budget.leave();
        result
    }
}
