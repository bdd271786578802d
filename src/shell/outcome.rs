//! What is known of how a command ends.
//!
//! The status decides in which state the next command of an `&&` or `||` is read. The output feeds
//! pipes and substitutions, where it may become a path or a script.

use super::scope::Folders;
use super::value::Value;

pub struct Outcome {
    pub status: Status,
    /// What the command prints, if the line determines that at least in part.
    pub output: Option<Value>,
}

#[derive(Clone, PartialEq, Eq)]
pub enum Status {
    /// It may succeed or fail.
    Either,
    /// It is taken to succeed, so that `mkdir x && cd x` leaves no doubt about the folder.
    Success,
    /// A `cd` to a folder that isn't there yet. If it succeeds, the shell is in one of these.
    MovesOnSuccess(Folders),
    /// It succeeds only if the line's `phasegate check` with this number passes.
    PassesCheck(usize),
    /// It fails only if that check passes, as `! phasegate check` does.
    NegatesCheck(usize),
    /// The commands after it aren't reached from here, as after `exit` or `return`.
    Exits,
}

impl Outcome {
    pub const EITHER: Self = Self::new(Status::Either, None);
    pub const SUCCESS: Self = Self::new(Status::Success, None);
    pub const EXITS: Self = Self::new(Status::Exits, None);

    pub const fn new(status: Status, output: Option<Value>) -> Self {
        Self { status, output }
    }

    /// The command succeeds, and prints `output`.
    pub fn prints(output: Value) -> Self {
        Self::new(Status::Success, Some(output))
    }
}
