//! Decides whether a call may run in a phase.
//!
//! [`Policy`] takes a call's actions, the phase and a few facts, and gives a [`Verdict`]. It has no
//! side effects: what it needs to know of a path it asks through [`PathFacts`]. `phase_policy` goes
//! through the actions, and leaves those that write to `writes`. `uncommitted` works out what git
//! commands do to the files that aren't committed yet, and `push` which of them a push leaves behind.

mod facts;
mod phase_policy;
mod push;
mod uncommitted;
mod verdict;
mod writes;

pub use facts::{Destination, InlineCheck, PathFacts};
pub use phase_policy::{Policy, matching_pattern};
pub use push::{IndexFacts, left_out_of_push};
pub use uncommitted::{committed_as_staged, is_selected};
pub use verdict::{Objection, Verdict};
