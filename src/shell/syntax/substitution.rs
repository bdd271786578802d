//! Reads the parts of a word that the shell replaces: variables, arithmetic, and command and
//! process substitutions.
//!
//! The script inside a substitution is parsed on the spot, so that its commands are judged too.

use super::lexer::Lexer;
use super::script::{ScriptEnd, parse};
use super::text::{abbreviate, is_name_byte};
use super::tree::{Node, Piece, Variable, Word, push_text};
use super::word::Within;
use crate::shell::limits::STEPS_PER_TOKEN;

/// The operators of `${name…}` that the reader evaluates. Each comes before any prefix of it.
const OPERATORS: [&str; 12] = [
    ":-", ":=", ":?", "%%", "##", "//", "-", "=", "?", "%", "#", "/",
];
/// Stands for any other operator.
const OTHER_OPERATOR: &str = "other";

impl Lexer<'_> {
    /// Reads what follows a `$`.
    pub fn dollar(&mut self, quoted: bool, word: &mut Word) -> Option<()> {
        if !quoted && self.eat("'") {
            return self.ansi_quotes(word);
        }
        if !quoted && self.eat("\"") {
            return self.double_quotes(word);
        }
        let start = self.position - 1;
        let piece = if self.at_arithmetic() {
            self.arithmetic()?
        } else if self.eat("(") {
            let body = self.enclosed_script()?;
            Piece::Output {
                body: Some(body),
                written: self.written_since(start),
                quoted,
            }
        } else if self.eat("{") {
            let variable = self.nested(Self::braced_variable)?;
            self.variable_piece(variable, start, quoted)
        } else if let Some(variable) = self.variable_name(false) {
            self.variable_piece(variable, start, quoted)
        } else {
            push_text(word, "$", true);
            return Some(());
        };
        word.push(piece);
        self.spend(STEPS_PER_TOKEN)
    }

    /// Reads a script up to the `)` that ends its substitution.
    fn enclosed_script(&mut self) -> Option<Box<Node>> {
        let script = self.nested(|lexer| lexer.script(ScriptEnd::Parenthesis))?;
        Some(Box::new(script))
    }

    /// The expansion that began at `start`, for messages. Inside `bash -c "…"` it is parsed again,
    /// so a long one is replaced whole. Cutting it would leave a parenthesis open.
    fn written_since(&self, start: usize) -> String {
        let text = self.since(start);
        let abbreviated = abbreviate(text);
        if abbreviated == text {
            abbreviated
        } else {
            "$(…)".to_owned()
        }
    }

    fn variable_piece(&self, mut variable: Variable, start: usize, quoted: bool) -> Piece {
        variable.written = self.written_since(start);
        variable.quoted = quoted;
        Piece::Variable(Box::new(variable))
    }

    /// Reads a name, and returns a variable that has only that so far.
    fn variable_name(&mut self, is_braced: bool) -> Option<Variable> {
        let start = self.position;
        let first = self.peek()?;
        // Without braces, `$12` is `$1` and a `2`.
        if b"@*#?$!-".contains(&first) || first.is_ascii_digit() && !is_braced {
            self.position += 1;
        } else if self.eat_while(is_name_byte).is_empty() {
            return None;
        }
        Some(Variable {
            name: self.since(start).to_owned(),
            ..Variable::default()
        })
    }

    /// Reads the rest of `${…}`.
    fn braced_variable(&mut self) -> Option<Variable> {
        let mut variable = self.variable_name(true)?;
        variable.index = self.plain_index();
        if !self.eat("}") {
            // In `${#name}` and `${!name}`, the first mark was taken for the name. The real name
            // then counts as an operator that we don't know, which makes the value unknown.
            variable.operator = self.eat_any(&OPERATORS).unwrap_or(OTHER_OPERATOR);
            self.pieces(Within::Braces, &mut variable.operand)?;
        }
        Some(variable)
    }

    /// Reads `[3]`, `[@]` or `[*]`. Any other index is left to count as an unknown operator.
    fn plain_index(&mut self) -> Option<String> {
        let start = self.position;
        self.require("[")?;
        let index = self.eat_while(|byte| byte.is_ascii_digit() || b"@*".contains(&byte));
        if !self.eat("]") {
            self.position = start;
            return None;
        }
        Some(index.to_owned())
    }

    /// Whether `((` opens arithmetic here, and not two subshells. As in Bash, it does if the two
    /// parentheses close together.
    pub fn at_arithmetic(&mut self) -> bool {
        let Some(inside) = self.rest().strip_prefix("((") else {
            return false;
        };
        let end = closing_parenthesis(inside);
        self.budget.spend_on_text(end.unwrap_or(inside.len()) / 8);
        end.is_some_and(|end| inside[end..].starts_with("))"))
    }

    pub fn arithmetic(&mut self) -> Option<Piece> {
        let mut expression = Word::new();
        self.require("((")?;
        self.nested(|lexer| lexer.pieces(Within::Parentheses, &mut expression))?;
        self.require(")")?;
        Some(Piece::Arithmetic(expression))
    }

    pub fn at_process_substitution(&self) -> bool {
        self.rest().starts_with("<(") || self.rest().starts_with(">(")
    }

    pub fn process_substitution(&mut self) -> Option<Piece> {
        self.eat_any(&["<(", ">("])?;
        self.enclosed_script().map(Piece::Process)
    }

    /// Reads the rest of a substitution in backquotes. Bash parses the inside only when it runs, so
    /// a syntax error there doesn't stop the rest of the line.
    pub fn backquotes(&mut self, quoted: bool) -> Option<Piece> {
        let start = self.position - 1;
        let script = unescape_backquoted(self.eat_until_unescaped('`')?, quoted);
        let body = self.nested(|lexer| Some(parse(&script, lexer.budget)))?;
        Some(Piece::Output {
            body: body.map(Box::new),
            written: self.written_since(start),
            quoted,
        })
    }
}

/// The offset of the `)` that closes a parenthesis which was opened just before `text`.
fn closing_parenthesis(text: &str) -> Option<usize> {
    let mut depth = 0_usize;
    for (offset, byte) in text.bytes().enumerate() {
        match byte {
            b'(' => depth += 1,
            b')' if depth == 0 => return Some(offset),
            b')' => depth -= 1,
            _ => {}
        }
    }
    None
}

/// Drops the backslashes that the shell drops before it parses what stands in backquotes.
fn unescape_backquoted(text: &str, quoted: bool) -> String {
    let escapable = if quoted { "$`\\\"" } else { "$`\\" };
    let mut script = String::new();
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        let escaped = characters.next_if(|next| character == '\\' && escapable.contains(*next));
        script.push(escaped.unwrap_or(character));
    }
    script
}
