//! Splits a script into keywords, operators and words.
//!
//! A word such as `done` is a keyword only in some places, so the lexer tracks what it expects
//! next, and which constructs are open. Forms that matter only for the words in them (`[[ … ]]`,
//! `(( … ))`, heredocs) are rewritten as plainer ones before the grammar sees them.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::heredoc::Heredoc;
use super::lexer::Lexer;
use super::text::is_name_byte;
use super::tokens::Tokens;
use super::tree::{Node, Piece, Word, bare_text};
use crate::shell::limits::{Budget, STEPS_PER_TOKEN};

// In both lists an operator comes before any that is a prefix of it.
const REDIRECTIONS: [&str; 12] = [
    "&>>", "<<<", "<<-", "&>", "<<", ">>", "<&", ">&", "<>", ">|", "<", ">",
];
pub const SEPARATORS: [&str; 9] = [";;&", ";;", ";&", "&&", "||", "|&", ";", "&", "|"];

/// Returns `None` if the text doesn't parse, or if it passes a limit.
pub fn parse(text: &str, budget: &mut Budget) -> Option<Node> {
    let depth = budget.depth();
    // A panic in the grammar must not end the hook, since the call would then run unjudged.
    let parsed = catch_unwind(AssertUnwindSafe(|| {
        Lexer::new(text, budget).script(ScriptEnd::EndOfText)
    }));
    budget.unwind(depth);
    parsed.ok().flatten()
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ScriptEnd {
    EndOfText,
    /// The `)` of a substitution.
    Parenthesis,
}

/// What the next word would be.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Expect {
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

impl Expect {
    /// What is expected after a word that is no keyword.
    fn after_word(self) -> Self {
        match self {
            Self::LoopName => Self::AfterLoopName,
            Self::CaseSubject => Self::AfterCaseSubject,
            Self::FirstPattern | Self::Pattern => Self::Pattern,
            Self::FunctionName => Self::Command,
            _ => Self::Argument,
        }
    }
}

/// A script as far as it has been read.
#[derive(Default)]
struct Script {
    tokens: Tokens,
    expect: Expect,
    /// What closes each open construct, innermost last.
    closers: Vec<&'static str>,
    /// The heredocs whose bodies start after the current line.
    heredocs: Vec<Heredoc>,
}

impl Script {
    /// The grammar may read the last arm of a `case` twice, so each open one doubles the cost.
    fn steps_per_token(&self) -> usize {
        let open_cases = self.closers.iter().filter(|closer| **closer == "esac");
        STEPS_PER_TOKEN + (1 << open_cases.count().min(30))
    }
}

impl Lexer<'_> {
    /// Reads and parses a script, and moves past its end.
    pub fn script(&mut self, end: ScriptEnd) -> Option<Node> {
        let mut script = Script::default();
        loop {
            self.skip_blanks();
            let is_complete = script.closers.is_empty();
            let is_at_end = match end {
                ScriptEnd::EndOfText => self.peek().is_none(),
                ScriptEnd::Parenthesis => is_complete && self.eat(")"),
            };
            if is_at_end && is_complete {
                return script.tokens.parse();
            }
            // The text ends with a construct or a substitution still open.
            self.peek()?;
            self.spend(script.steps_per_token())?;
            self.token(&mut script)?;
        }
    }

    fn token(&mut self, script: &mut Script) -> Option<()> {
        let is_in_pattern = matches!(script.expect, Expect::FirstPattern | Expect::Pattern);
        if is_in_pattern && let Some(operator) = self.eat_any(&["(", "|", ")"]) {
            script.tokens.operator(operator);
            script.expect = match operator {
                ")" => Expect::Command,
                _ => Expect::Pattern,
            };
        } else if self.eat("\n") {
            self.end_of_line(script)?;
        } else if let Some(operator) = self.redirection_operator() {
            self.redirection(operator, script)?;
        } else if let Some(operator) = self.eat_any(&SEPARATORS) {
            script.tokens.operator(operator);
            script.expect = match operator {
                ";;&" | ";;" | ";&" => Expect::FirstPattern,
                _ => Expect::Command,
            };
        } else if self.at_arithmetic() {
            self.arithmetic_command(script)?;
        } else if self.eat("(") {
            script.tokens.operator("(");
            self.open(")", Expect::Command, script)?;
        } else if self.eat(")") {
            self.close(")", script)?;
            script.tokens.operator(")");
        } else {
            self.word_or_keyword(script)?;
        }
        Some(())
    }

    fn end_of_line(&mut self, script: &mut Script) -> Option<()> {
        script.tokens.operator("\n");
        for heredoc in std::mem::take(&mut script.heredocs) {
            script.tokens.words[heredoc.word_index] = self.heredoc_body(&heredoc)?;
        }
        if script.expect == Expect::Argument {
            script.expect = Expect::Command;
        }
        Some(())
    }

    /// Takes a redirection operator, and drops the descriptor before it.
    pub fn redirection_operator(&mut self) -> Option<&'static str> {
        let start = self.position;
        let has_descriptor = self.eat_descriptor();
        // `<(` starts a process substitution, and the `2` of `2&>x` is an argument.
        let is_word = self.at_process_substitution() || has_descriptor && self.peek() == Some(b'&');
        if !is_word && let Some(operator) = self.eat_any(&REDIRECTIONS) {
            return Some(operator);
        }
        self.position = start;
        None
    }

    /// Moves past a number or a `{name}`, and says whether there was one.
    fn eat_descriptor(&mut self) -> bool {
        let start = self.position;
        if !self.eat_while(|byte| byte.is_ascii_digit()).is_empty() {
            return true;
        }
        if self.eat("{") && !self.eat_while(is_name_byte).is_empty() && self.eat("}") {
            return true;
        }
        self.position = start;
        false
    }

    fn redirection(&mut self, operator: &str, script: &mut Script) -> Option<()> {
        // In zsh, any of these may end in `|` or `!`, to overwrite a file that is there.
        if operator.ends_with('>') || operator == ">&" {
            self.eat_any(&["! ", "| "]);
        }
        self.skip_blanks();
        let start = self.position;
        let target = self.word()?;
        if matches!(operator, "<<" | "<<-") {
            // A heredoc becomes a here-string, whose word is filled in at the end of the line.
            let word_index = script.tokens.words.len();
            let heredoc = Heredoc::new(self.since(start), operator == "<<-", word_index);
            script.heredocs.push(heredoc);
            script.tokens.operator("<<<");
            script.tokens.word(Word::new());
        } else {
            script.tokens.operator(operator);
            script.tokens.word(target);
        }
        script.expect = Expect::Argument;
        Some(())
    }

    /// `((…))` is read as `let`, and `for ((…))` as a loop over one number.
    fn arithmetic_command(&mut self, script: &mut Script) -> Option<()> {
        let expression = vec![self.arithmetic()?];
        if script.expect == Expect::LoopName {
            script.tokens.word(vec![Piece::Bare("_".to_owned())]);
            script.tokens.keyword("in");
            script.tokens.word(expression);
            self.skip_blanks();
            self.eat(";");
            script.tokens.operator(";");
        } else {
            script.tokens.word(vec![Piece::Quoted("let".to_owned())]);
            script.tokens.word(expression);
        }
        script.expect = Expect::Command;
        Some(())
    }

    fn open(&mut self, closer: &'static str, next: Expect, script: &mut Script) -> Option<()> {
        script.closers.push(closer);
        script.expect = next;
        self.budget.enter().then_some(())
    }

    fn close(&mut self, closer: &str, script: &mut Script) -> Option<()> {
        if script.closers.pop()? != closer {
            return None;
        }
        script.expect = Expect::Command;
        self.budget.leave();
        Some(())
    }

    fn word_or_keyword(&mut self, script: &mut Script) -> Option<()> {
        let word = self.word()?;
        let text = bare_text(&word).unwrap_or_default();
        match (script.expect, text) {
            (Expect::Command, "{") => self.open("}", Expect::Command, script)?,
            (Expect::Command, "if") => self.open("fi", Expect::Command, script)?,
            (Expect::Command, "while" | "until") => self.open("done", Expect::Command, script)?,
            (Expect::Command, "for" | "select") => self.open("done", Expect::LoopName, script)?,
            (Expect::Command, "case") => self.open("esac", Expect::CaseSubject, script)?,
            (Expect::Command, "}" | "fi" | "done" | "esac") => self.close(text, script)?,
            (Expect::FirstPattern, "esac") => self.close(text, script)?,
            (Expect::Command, "function") => script.expect = Expect::FunctionName,
            (Expect::Command, "then" | "elif" | "else" | "!") => {}
            (Expect::Command | Expect::AfterLoopName, "do") => script.expect = Expect::Command,
            (Expect::AfterLoopName, "in") => script.expect = Expect::Argument,
            (Expect::AfterCaseSubject, "in") => script.expect = Expect::FirstPattern,
            // Before a compound command `time` is dropped. Elsewhere it is read as a wrapper.
            (Expect::Command, "time") if self.compound_follows_time() => return Some(()),
            (Expect::Command, "[[") => return self.condition(script),
            _ => {
                script.expect = script.expect.after_word();
                script.tokens.word(word);
                return Some(());
            }
        }
        let keyword = if text == "select" { "for" } else { text };
        script.tokens.keyword(keyword);
        Some(())
    }

    fn compound_follows_time(&mut self) -> bool {
        self.skip_blanks();
        self.eat("-p ");
        let starts = [
            "(", "{", "! ", "[[", "if ", "for ", "while ", "until ", "case ", "time ",
        ];
        starts.iter().any(|start| self.rest().starts_with(start))
    }

    /// `[[ … ]]` becomes a plain `test` of its words, since the operators in it neither redirect
    /// nor run anything.
    fn condition(&mut self, script: &mut Script) -> Option<()> {
        script.tokens.word(vec![Piece::Quoted("test".to_owned())]);
        loop {
            self.eat_while(|byte| b" \t\n&|()".contains(&byte));
            if !self.at_process_substitution() && self.eat_any(&["<", ">", "\\\n"]).is_some() {
                continue;
            }
            self.spend(STEPS_PER_TOKEN)?;
            let word = self.word()?;
            if bare_text(&word) == Some("]]") {
                return Some(());
            }
            script.tokens.word(word);
        }
    }
}
