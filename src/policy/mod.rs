//! Decides whether a call may run in a phase.
//!
//! [`Policy`] takes a call's actions, the phase and a few facts, and gives a [`Verdict`]. It has no
//! side effects: what it needs to know of a path it asks through [`PathFacts`].

mod phase_policy;
mod verdict;

pub use phase_policy::{PathFacts, Policy, matching_pattern};
pub use verdict::{Objection, Verdict};
