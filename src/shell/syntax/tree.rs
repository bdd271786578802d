//! The tree that a command line is parsed into.
//!
//! It keeps only what bears on the line's effects. For instance, `if` and `case` are both a
//! [`Node::Choice`], and a redirection doesn't say which descriptor it is for.

use std::rc::Rc;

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
    /// The variable, the list and the body. Without a list, the loop goes over the arguments.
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

/// One word of the line, as a run of pieces that expand in different ways.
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
    /// The expansion as it was typed, for messages.
    pub written: String,
    pub quoted: bool,
}

/// The word's text, if it has no quoting and no expansion.
pub fn bare_text(word: &[Piece]) -> Option<&str> {
    match word {
        [Piece::Bare(text)] => Some(text),
        _ => None,
    }
}

/// Adds text to the end of a word, in the last piece if that is quoted in the same way.
pub fn push_text(word: &mut Word, text: &str, quoted: bool) {
    match word.last_mut() {
        Some(Piece::Quoted(last)) if quoted => last.push_str(text),
        Some(Piece::Bare(last)) if !quoted => last.push_str(text),
        _ if quoted => word.push(Piece::Quoted(text.to_owned())),
        _ => word.push(Piece::Bare(text.to_owned())),
    }
}
