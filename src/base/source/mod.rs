//! Hand-written TOML and JSON files, and errors that point into them.

mod fault;
mod file;
mod hints;
mod snippet;
mod span;

pub use fault::{Fault, LoadError};
pub use file::Source;
pub use hints::parse_json;
