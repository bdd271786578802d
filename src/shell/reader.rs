use super::Context;
use super::file_system::FileSystem;
use super::limits::Budget;
use super::scope::{Folders, Scope, Variable};
use super::stdin::Stdin;
use super::syntax;
use super::value::Value;
use crate::action::Action;

/// Goes through a line as the shell would, and notes each action in place of taking it.
pub struct Reader<'a> {
    pub context: &'a Context<'a>,
    pub actions: Vec<Action>,
    pub budget: Budget,
    pub file_system: FileSystem,
    pub scope: Scope,
    pub stdin: Stdin,
    /// The functions now running, innermost last.
    pub frames: Vec<Frame>,
    /// The scopes in which a `break`, `continue` or `return` was met, merged.
    pub early_exits: Option<Scope>,
}

pub struct Frame {
    /// The address of its body.
    pub function: usize,
    /// What its `local` variables hide.
    pub hidden: Vec<(String, Option<Variable>)>,
}

/// What is known of how a command ends.
#[derive(Default)]
pub struct Outcome {
    pub status: Status,
    pub output: Option<Value>,
}

#[derive(Clone, Default, PartialEq, Eq)]
pub enum Status {
    #[default]
    Either,
    /// Taken to succeed, so that `mkdir x && cd x` leaves no doubt about the folder.
    Success,
    /// A `cd` to a folder that isn't there yet: where the shell is if it succeeds.
    Moves(Folders),
    /// What follows isn't reached from here.
    Leaves,
}

impl Outcome {
    pub const EITHER: Self = Self {
        status: Status::Either,
        output: None,
    };
    pub const SUCCESS: Self = Self {
        status: Status::Success,
        output: None,
    };

    pub fn prints(output: Value) -> Self {
        Self {
            status: Status::Success,
            output: Some(output),
        }
    }
}

impl From<Status> for Outcome {
    fn from(status: Status) -> Self {
        Self {
            status,
            output: None,
        }
    }
}

impl<'a> Reader<'a> {
    pub fn new(context: &'a Context<'a>) -> Self {
        Self {
            context,
            actions: Vec::new(),
            budget: Budget::default(),
            file_system: FileSystem::default(),
            scope: Scope::new(context.cwd),
            stdin: Stdin::Terminal,
            frames: Vec::new(),
            early_exits: None,
        }
    }

    pub fn script(&mut self, text: &str) -> Outcome {
        match syntax::parse(text, &mut self.budget) {
            Some(node) => self.run(&node),
            None => self.unknown("a command line that doesn't parse"),
        }
    }

    /// Runs `text` as a script. Its unknown parts could be any code, but the rest is still read.
    pub fn evaluate(&mut self, text: &Value, by: &str) -> Outcome {
        if text.unknown_part.is_some() {
            self.unknown(&format!("{by} {}", text.text));
        }
        self.nested(|reader| reader.script(&text.text))
    }

    /// A copy of what is known of standard input.
    pub fn input(&mut self) -> Option<Value> {
        self.stdin
            .text()
            .filter(|input| self.budget.spend_on_text(input.text.len()))
            .cloned()
    }

    pub fn nested(&mut self, run: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        if !self.budget.enter() {
            return Outcome::EITHER;
        }
        let outcome = run(self);
        self.budget.leave();
        outcome
    }

    /// Runs something in another process, whose folder and variables end with it.
    pub fn in_child_process(&mut self, run: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        let (scope, stdin) = (self.scope.clone(), self.stdin.clone());
        let (early_exits, hidden) = (
            self.early_exits.take(),
            self.frames.last().map(|frame| frame.hidden.len()),
        );
        let mut outcome = run(self);
        (self.scope, self.stdin, self.early_exits) = (scope, stdin, early_exits);
        if let Some((frame, length)) = self.frames.last_mut().zip(hidden) {
            frame.hidden.truncate(length);
        }
        if outcome.status != Status::Success {
            outcome.status = Status::Either;
        }
        outcome
    }
}
