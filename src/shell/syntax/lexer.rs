//! Splits a script into keywords, operators and words.

use super::heredoc::Heredoc;
use super::tokens::Tokens;
use super::{Node, Piece, Word, bare};
use crate::shell::limits::{Budget, STEPS_PER_TOKEN};

/// Longest first.
const REDIRECTIONS: [&str; 12] = [
    "&>>", "<<<", "<<-", "&>", "<<", ">>", "<&", ">&", "<>", ">|", "<", ">",
];
const SEPARATORS: [&str; 9] = [";;&", ";;", ";&", "&&", "||", "|&", ";", "&", "|"];

pub struct Lexer<'a> {
    pub text: &'a str,
    pub at: usize,
    pub budget: &'a mut Budget,
}

/// What the next word would be. Keywords count only in some places.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Place {
    #[default]
    Command,
    Argument,
    LoopName,
    AfterLoopName,
    CaseSubject,
    AfterCaseSubject,
    FirstPattern,
    Pattern,
    FunctionName,
}

#[derive(Default)]
struct Script {
    tokens: Tokens,
    place: Place,
    /// What closes each open construct, innermost last.
    open: Vec<&'static str>,
    heredocs: Vec<Heredoc>,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str, budget: &'a mut Budget) -> Self {
        Self {
            text,
            at: 0,
            budget,
        }
    }

    pub fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    pub fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    pub fn eat(&mut self, wanted: &str) -> bool {
        let found = self.rest().starts_with(wanted);
        self.at += if found { wanted.len() } else { 0 };
        found
    }

    pub fn eat_any(&mut self, choices: &[&'static str]) -> Option<&'static str> {
        choices.iter().copied().find(|choice| self.eat(choice))
    }

    /// `wanted` must treat all non-ASCII bytes alike.
    pub fn eat_while(&mut self, wanted: impl Fn(u8) -> bool) -> &'a str {
        let rest = self.rest();
        let length = rest.bytes().take_while(|byte| wanted(*byte)).count();
        self.at += length;
        &rest[..length]
    }

    pub fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        self.budget.enter().then_some(())?;
        let result = read(self);
        self.budget.leave();
        result
    }

    /// Skips blanks, line continuations and a comment.
    pub fn skip_blanks(&mut self) {
        while self.eat_any(&[" ", "\t", "\\\n"]).is_some() {}
        if self.peek() == Some(b'#') {
            self.eat_while(|byte| byte != b'\n');
        }
    }

    /// Reads to the end of the text or, if `enclosed`, past the `)` that ends a substitution.
    pub fn script(&mut self, enclosed: bool) -> Option<Node> {
        let mut script = Script::default();
        loop {
            self.skip_blanks();
            let in_pattern = matches!(script.place, Place::FirstPattern | Place::Pattern);
            if self.peek().is_none() {
                return (!enclosed && script.open.is_empty()).then(|| script.tokens.parse())?;
            }
            if enclosed && script.open.is_empty() && self.eat(")") {
                return script.tokens.parse();
            }
            // The grammar may read the last arm of a `case` twice, at each level.
            let cases = script
                .open
                .iter()
                .filter(|closer| **closer == "esac")
                .count();
            self.budget
                .spend(STEPS_PER_TOKEN + (1 << cases.min(30)))
                .then_some(())?;
            if in_pattern && let Some(operator) = self.eat_any(&["(", "|", ")"]) {
                script.tokens.operator(operator);
                script.place = if operator == ")" {
                    Place::Command
                } else {
                    Place::Pattern
                };
            } else {
                self.token(&mut script)?;
            }
        }
    }

    fn token(&mut self, script: &mut Script) -> Option<()> {
        if self.eat("\n") {
            script.tokens.operator("\n");
            for heredoc in std::mem::take(&mut script.heredocs) {
                script.tokens.words[heredoc.slot] = self.heredoc_body(&heredoc)?;
            }
            if script.place == Place::Argument {
                script.place = Place::Command;
            }
        } else if let Some(operator) = self.redirection() {
            self.redirect(operator, script)?;
        } else if let Some(operator) = self.eat_any(&SEPARATORS) {
            script.tokens.operator(operator);
            script.place = if matches!(operator, ";;&" | ";;" | ";&") {
                Place::FirstPattern
            } else {
                Place::Command
            };
        } else if self.peek() == Some(b'(') {
            self.parenthesis(script)?;
        } else if self.eat(")") {
            self.close(")", script)?;
            script.tokens.operator(")");
        } else {
            let word = self.word()?;
            self.place_word(word, script)?;
        }
        Some(())
    }

    /// Takes a redirection operator, and drops the descriptor before it.
    fn redirection(&mut self) -> Option<&'static str> {
        let start = self.at;
        let numbered = !self.eat_while(|byte| byte.is_ascii_digit()).is_empty();
        if !numbered
            && self.eat("{")
            && (self.eat_while(super::is_name_byte).is_empty() || !self.eat("}"))
        {
            self.at = start;
        }
        let belongs_to_word = self.at_process() || self.at > start && self.peek() == Some(b'&');
        let operator = if belongs_to_word {
            None
        } else {
            self.eat_any(&REDIRECTIONS)
        };
        if operator.is_none() {
            self.at = start;
        }
        operator
    }

    fn redirect(&mut self, operator: &str, script: &mut Script) -> Option<()> {
        self.skip_blanks();
        let start = self.at;
        let target = self.word()?;
        if matches!(operator, "<<" | "<<-") {
            let slot = script.tokens.words.len();
            script.heredocs.push(Heredoc::new(
                &self.text[start..self.at],
                operator == "<<-",
                slot,
            ));
            script.tokens.operator("<<<");
            script.tokens.word(Word::new());
        } else {
            script.tokens.operator(operator);
            script.tokens.word(target);
        }
        script.place = Place::Argument;
        Some(())
    }

    fn parenthesis(&mut self, script: &mut Script) -> Option<()> {
        if !self.at_arithmetic() {
            self.at += 1;
            script.tokens.operator("(");
            return self.open(")", Place::Command, script);
        }
        let sum = vec![self.arithmetic()?];
        if script.place == Place::LoopName {
            // `for ((…))` is read as a loop over one number.
            script.tokens.word(vec![Piece::Bare("_".to_owned())]);
            script.tokens.keyword("in");
            script.tokens.word(sum);
            self.skip_blanks();
            self.eat(";");
            script.tokens.operator(";");
        } else {
            script.tokens.word(vec![Piece::Quoted("let".to_owned())]);
            script.tokens.word(sum);
        }
        script.place = Place::Command;
        Some(())
    }

    fn open(&mut self, closer: &'static str, next: Place, script: &mut Script) -> Option<()> {
        script.open.push(closer);
        script.place = next;
        self.budget.enter().then_some(())
    }

    fn close(&mut self, closer: &str, script: &mut Script) -> Option<()> {
        script.place = Place::Command;
        (script.open.pop()? == closer).then(|| self.budget.leave())
    }

    fn place_word(&mut self, word: Word, script: &mut Script) -> Option<()> {
        let text = bare(&word).unwrap_or_default();
        match (script.place, text) {
            (Place::Command, "{") => self.open("}", Place::Command, script)?,
            (Place::Command, "if") => self.open("fi", Place::Command, script)?,
            (Place::Command, "while" | "until") => self.open("done", Place::Command, script)?,
            (Place::Command, "for" | "select") => self.open("done", Place::LoopName, script)?,
            (Place::Command, "case") => self.open("esac", Place::CaseSubject, script)?,
            (Place::Command, "}" | "fi" | "done" | "esac") | (Place::FirstPattern, "esac") => {
                self.close(text, script)?;
            }
            (Place::Command, "function") => script.place = Place::FunctionName,
            (Place::Command, "then" | "elif" | "else" | "!") => {}
            (Place::Command | Place::AfterLoopName, "do") => script.place = Place::Command,
            (Place::AfterLoopName, "in") => script.place = Place::Argument,
            (Place::AfterCaseSubject, "in") => script.place = Place::FirstPattern,
            (Place::Command, "time") if self.times_a_compound() => return Some(()),
            (Place::Command, "[[") => return self.condition(script),
            (place, _) => {
                script.place = match place {
                    Place::LoopName => Place::AfterLoopName,
                    Place::CaseSubject => Place::AfterCaseSubject,
                    Place::FirstPattern | Place::Pattern => Place::Pattern,
                    Place::FunctionName => Place::Command,
                    _ => Place::Argument,
                };
                script.tokens.word(word);
                return Some(());
            }
        }
        script
            .tokens
            .keyword(if text == "select" { "for" } else { text });
        Some(())
    }

    /// Before a simple command, `time` is left to be read as a wrapper.
    fn times_a_compound(&mut self) -> bool {
        self.skip_blanks();
        self.eat("-p ");
        let starts = [
            "(", "{", "! ", "[[", "if ", "for ", "while ", "until ", "case ", "time ",
        ];
        starts.iter().any(|start| self.rest().starts_with(start))
    }

    /// `[[ … ]]` becomes a plain `test` of its words: the operators in it neither redirect nor run anything.
    fn condition(&mut self, script: &mut Script) -> Option<()> {
        script.tokens.word(vec![Piece::Quoted("test".to_owned())]);
        loop {
            self.eat_while(|byte| b" \t\n&|()".contains(&byte));
            if !self.at_process() && self.eat_any(&["<", ">", "\\\n"]).is_some() {
                continue;
            }
            self.budget.spend(STEPS_PER_TOKEN).then_some(())?;
            let word = self.word()?;
            if bare(&word) == Some("]]") {
                return Some(());
            }
            script.tokens.word(word);
        }
    }
}
