//! Text → a tree of commands.
//!
//! brush-parser supplies the grammar. Its tokenizer and word parser recurse without bound and backtrack exponentially
//! on nested substitutions, so the tokens come from a lexer of our own that reads each byte once and counts depth.

mod escapes;
mod heredoc;
mod lexer;
mod lower;
mod substitution;
mod tokens;
mod word;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use super::limits::Budget;
pub use escapes::unescape;
use lexer::Lexer;

#[derive(Debug)]
pub enum Node {
    /// Assignments, then a program and its arguments.
    Simple(Vec<Word>, Vec<Redirect>),
    Sequence(Vec<Node>),
    /// `a && b || c`
    Chain(Box<Node>, Vec<(Link, Node)>),
    Not(Box<Node>),
    Pipeline(Vec<Node>),
    Background(Box<Node>),
    Subshell(Box<Node>),
    Group(Box<Node>),
    /// The arms of an `if` or a `case`: a test and a body each. `else` has no test.
    Choice(Vec<(Option<Node>, Node)>),
    /// Without a list, it goes over the arguments.
    For(String, Option<Vec<Word>>, Box<Node>),
    /// A `while` or `until` loop, its condition included.
    Loop(Box<Node>),
    /// Words that are expanded and not run, such as the patterns of a `case`.
    Words(Vec<Word>),
    Function(String, Rc<Node>),
    Redirected(Box<Node>, Vec<Redirect>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Link {
    And,
    Or,
}

#[derive(Debug)]
pub enum Redirect {
    Read(Word),
    /// A heredoc or a here-string.
    Text(Word),
    Write(Word),
    /// `>&word`: a descriptor, or else a file.
    Duplicate(Word),
}

pub type Word = Vec<Piece>;

#[derive(Debug)]
pub enum Piece {
    /// Unquoted text, in which globs, braces and `~` count.
    Bare(String),
    Quoted(String),
    Variable(Box<Variable>),
    /// `$(…)` or backquotes. There is no body if it doesn't parse.
    Output {
        body: Option<Box<Node>>,
        written: String,
        quoted: bool,
    },
    /// `<(…)` or `>(…)`
    Process(Box<Node>),
    Arithmetic(Word),
    /// The `(…)` of an array assignment.
    Array(Vec<Word>),
}

/// `$name`, or `${name[index]<operator><operand>}`.
#[derive(Debug, Default)]
pub struct Variable {
    pub name: String,
    pub index: Option<String>,
    pub operator: &'static str,
    pub operand: Word,
    pub written: String,
    pub quoted: bool,
}

/// `None` if it doesn't parse, or passes a limit.
pub fn parse(text: &str, budget: &mut Budget) -> Option<Node> {
    let depth = budget.depth();
    let parsed = catch_unwind(AssertUnwindSafe(|| Lexer::new(text, budget).script(false)));
    budget.unwind(depth);
    parsed.ok().flatten()
}

/// The word's text, if it has no quoting and no expansion.
pub fn bare(word: &[Piece]) -> Option<&str> {
    if let [Piece::Bare(text)] = word {
        Some(text)
    } else {
        None
    }
}

pub fn is_name(text: &str) -> bool {
    text.starts_with(|first: char| !first.is_ascii_digit()) && text.bytes().all(is_name_byte)
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// Text cut to a length that suits a message.
pub fn brief(text: &str) -> String {
    match text
        .char_indices()
        .enumerate()
        .find(|(count, (_, letter))| *count == 60 || *letter == '\n')
    {
        Some((_, (end, _))) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
