//! How a command ended, and how that is put in a message.
//!
//! A gate has to tell a command that ran and failed from one that never ran or was cut short, since
//! only the first is evidence of anything.

use std::time::Duration;

use crate::base::text;

/// A command that prints more than this is ended.
pub const MAX_OUTPUT_BYTES: u64 = 2 << 30;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Code(i32),
    Signal,
    TimedOut(Duration),
    /// It printed more than [`MAX_OUTPUT_BYTES`].
    Flooded,
}

impl Exit {
    pub fn is_success(self) -> bool {
        self == Self::Code(0)
    }

    /// Whether the shell found the program, and could run it.
    pub fn has_started(self) -> bool {
        !matches!(self, Self::Code(126 | 127))
    }

    /// Whether the command ran and reported a failure itself. A shell reports a program that it
    /// can't run as 126 or 127, and signal n as 128 + n.
    pub fn is_failure(self) -> bool {
        matches!(self, Self::Code(code) if code != 0 && !(126..=192).contains(&code))
    }
}

impl std::fmt::Display for Exit {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Code(0) => write!(f, "passed"),
            Self::Code(126) => write!(f, "could not be run: not executable (exit 126)"),
            Self::Code(127) => write!(f, "could not be run: command not found (exit 127)"),
            Self::Code(code @ 128..=192) => write!(f, "was ended by a signal (exit {code})"),
            Self::Code(code) => write!(f, "failed with exit {code}"),
            Self::Signal => write!(f, "was ended by a signal"),
            Self::TimedOut(limit) => write!(f, "timed out after {}", text::duration(*limit)),
            Self::Flooded => write!(
                f,
                "timed out early: its output passed the limit of {} GB",
                MAX_OUTPUT_BYTES >> 30
            ),
        }
    }
}
