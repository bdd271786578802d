//! Reads source files: which tests they hold, and which side of a change each part belongs to.

mod changes;
mod checks;
mod diff;
mod fixtures;
mod inline;
mod outline;
mod renames;
mod settings;
mod split_file;
mod syntax;
mod tables;
mod test_case;

pub use changes::Changes;
pub use diff::{Excerpt, added_lines, words};
pub use outline::Outline;
pub use split_file::{Content, Part, SplitFile};
pub use syntax::{Language, code_lines, is_literal, is_program};
pub use test_case::TestCase;
