//! Reads what follows a `$` or a backquote.

use super::lexer::Lexer;
use super::word::{Within, push_text};
use super::{Piece, Variable, Word, brief, is_name_byte, parse};
use crate::shell::limits::STEPS_PER_TOKEN;

const OPERATORS: [&str; 12] = [
    ":-", ":=", ":?", "%%", "##", "//", "-", "=", "?", "%", "#", "/",
];
/// Stands for any operator that isn't evaluated.
const OTHER: &str = "other";

impl Lexer<'_> {
    pub fn dollar(&mut self, quoted: bool, word: &mut Word) -> Option<()> {
        let start = self.at - 1;
        let piece = if self.at_arithmetic() {
            self.arithmetic()?
        } else if self.eat("(") {
            let body = self.nested(|lexer| lexer.script(true))?;
            Piece::Output {
                body: Some(Box::new(body)),
                written: self.written(start),
                quoted,
            }
        } else if !quoted && self.eat("'") {
            return self.ansi_quotes(word);
        } else if !quoted && self.eat("\"") {
            return self.double_quotes(word);
        } else {
            let variable = if self.eat("{") {
                self.nested(Self::braced)?
            } else if let Some(name) = self.name(false) {
                Variable {
                    name,
                    ..Variable::default()
                }
            } else {
                push_text(word, "$", true);
                return Some(());
            };
            Piece::Variable(Box::new(Variable {
                written: self.written(start),
                quoted,
                ..variable
            }))
        };
        word.push(piece);
        self.budget.spend(STEPS_PER_TOKEN).then_some(())
    }

    /// The expansion that began at `start`, for messages. It may be parsed again, inside `bash -c "…"`, so one that is
    /// too long is left out whole, not cut.
    fn written(&self, start: usize) -> String {
        let text = &self.text[start..self.at];
        if brief(text) == text { text } else { "$(…)" }.to_owned()
    }

    fn name(&mut self, braced: bool) -> Option<String> {
        let first = self.peek()?;
        if b"@*#?$!-".contains(&first) || first.is_ascii_digit() && !braced {
            self.at += 1;
            return Some(char::from(first).to_string());
        }
        is_name_byte(first).then(|| self.eat_while(is_name_byte).to_owned())
    }

    fn braced(&mut self) -> Option<Variable> {
        let mut variable = Variable {
            name: self.name(true)?,
            ..Variable::default()
        };
        let start = self.at;
        if self.eat("[") {
            let index = self.eat_while(|byte| byte.is_ascii_digit() || b"@*".contains(&byte));
            if self.eat("]") {
                variable.index = Some(index.to_owned())
            } else {
                self.at = start
            }
        }
        if !self.eat("}") {
            // In `${#name}` and `${!name}` the first mark was taken for the name.
            variable.operator = self.eat_any(&OPERATORS).unwrap_or(OTHER);
            self.pieces(Within::Braces, &mut variable.operand)?;
        }
        Some(variable)
    }

    /// Whether `((` opens arithmetic here, and not two subshells: as in Bash, whether the pair closes together.
    pub fn at_arithmetic(&mut self) -> bool {
        let Some(inside) = self.rest().strip_prefix("((") else {
            return false;
        };
        let mut depth = 1_usize;
        let end = inside.bytes().position(|byte| {
            depth = depth + usize::from(byte == b'(') - usize::from(byte == b')');
            depth == 0
        });
        self.budget.spend_on_text(end.unwrap_or(inside.len()) / 8);
        end.is_some_and(|end| inside[end..].starts_with("))"))
    }

    pub fn arithmetic(&mut self) -> Option<Piece> {
        let mut inner = Word::new();
        self.at += 2;
        self.nested(|lexer| lexer.pieces(Within::Parentheses, &mut inner))?;
        self.eat(")").then_some(Piece::Arithmetic(inner))
    }

    /// Bash parses the inside only when it runs, so a fault there doesn't stop the rest of the line.
    pub fn backquotes(&mut self, quoted: bool) -> Option<Piece> {
        let start = self.at - 1;
        let mut letters = self.up_to_unescaped('`')?.chars().peekable();
        let mut inside = String::new();
        while let Some(letter) = letters.next() {
            let escaped = letters.next_if(|next| {
                letter == '\\' && ("$`\\".contains(*next) || quoted && *next == '"')
            });
            inside.push(escaped.unwrap_or(letter));
        }
        let body = self.nested(|lexer| Some(parse(&inside, lexer.budget)))?;
        Some(Piece::Output {
            body: body.map(Box::new),
            written: self.written(start),
            quoted,
        })
    }
}
