//! The verbs that act on a run, a file each.
//!
//! Each opens a transaction, applies its moves, and gives a report. A command in an agent's session
//! and its verb on the command line both end up here.

mod abort;
mod accept;
mod approve;
mod back;
mod check;
mod diff;
mod earlier_notes;
mod finish;
mod pause;
mod resume;
mod set;
mod skip;
mod start;
mod status;
mod undo;

pub use abort::abort;
pub use accept::accept;
pub use approve::approve;
pub use back::back;
pub use check::check;
pub use diff::{Moment, diff};
pub use finish::finish;
pub use pause::pause;
pub use resume::resume;
pub use set::set;
pub use skip::skip;
pub use start::{choose_vars, lint, start, start_like};
pub use status::status;
pub use undo::undo;
