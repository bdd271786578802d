//! Bounds on the work that one line may cause.
//!
//! A short line can ask for a great deal, since functions, variables and braces multiply. So all
//! work is counted in steps against one [`Budget`], and a line that uses it up is not read.

use super::value::Value;

/// The longest line, in bytes.
pub const MAX_LENGTH: usize = 4 << 20;
/// How deeply groups, substitutions, function calls and wrappers may nest, all counted together.
pub const MAX_NESTING: usize = 64;
/// The most work for one line. A step takes a few dozen bytes, or a fraction of a microsecond.
const MAX_STEPS: usize = 2_000_000;

/// A token takes several hundred bytes on its way through the grammar.
pub const STEPS_PER_TOKEN: usize = 16;
/// The memory that a value takes besides its text.
const BYTES_PER_VALUE: usize = 128;
/// Copying this many bytes counts as one step.
const BYTES_PER_STEP: usize = 32;

/// A line that is past a limit, and so was not read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TooComplex {
    #[error("the command line is longer than {} MB", MAX_LENGTH >> 20)]
    Length,
    #[error("the command line nests more than {MAX_NESTING} levels deep")]
    Nesting,
    #[error("the command line takes more than {MAX_STEPS} steps to read")]
    Steps,
}

/// What a line has used so far.
///
/// Once a limit is passed, every later request is refused. So a caller that is refused may return
/// anything: the error is reported once, at the top, by [`Budget::check`].
#[derive(Debug, Default)]
pub struct Budget {
    steps: usize,
    depth: usize,
    exceeded: Option<TooComplex>,
}

impl Budget {
    /// Counts `steps`, and says whether work may go on.
    pub fn spend(&mut self, steps: usize) -> bool {
        self.steps = self.steps.saturating_add(steps);
        if self.steps > MAX_STEPS {
            self.exceeded.get_or_insert(TooComplex::Steps);
        }
        self.exceeded.is_none()
    }

    pub fn spend_on_text(&mut self, bytes: usize) -> bool {
        self.spend(1 + bytes / BYTES_PER_STEP)
    }

    pub fn spend_on_values(&mut self, values: &[Value]) -> bool {
        let text_bytes: usize = values.iter().map(|value| value.text.len()).sum();
        self.spend_on_text(text_bytes + values.len() * BYTES_PER_VALUE)
    }

    /// Goes one level of nesting down, and says whether it could. If so, `leave` must follow.
    pub fn enter(&mut self) -> bool {
        if self.depth == MAX_NESTING {
            self.exceeded.get_or_insert(TooComplex::Nesting);
        }
        if !self.spend(1) {
            return false;
        }
        self.depth += 1;
        true
    }

    pub fn leave(&mut self) {
        self.depth -= 1;
    }

    pub fn depth(&self) -> usize {
        self.depth
    }

    /// Returns to an earlier depth, after a parse that stopped half-way.
    pub fn unwind(&mut self, depth: usize) {
        self.depth = depth;
    }

    /// Whether there is room for work that only adds precision, such as unrolling a loop.
    pub fn has_plenty_left(&self) -> bool {
        self.steps < MAX_STEPS / 4
    }

    pub fn check(&self) -> Result<(), TooComplex> {
        self.exceeded.map_or(Ok(()), Err)
    }
}
