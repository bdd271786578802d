//! What programs do, as data. A program that isn't listed is of unknown effect.
//!
//! Each file holds the rows for one topic, and `index` finds a row by a program's name. The keys of
//! a row are described on `Entry`.
//!
//! Every row has examples, which a test reads at the top of a small git project. An example is a
//! line and its effects, in these words:
//!
//! | Effect | Meaning |
//! |---|---|
//! | nothing | The line only reads. |
//! | `write a`, `folder a`, `remove a` | It writes the file, makes the folder, removes the path. |
//! | `tree a` | It writes the path and anything below it. |
//! | `unnamed in a`, `unnamed anywhere` | It writes files that the line doesn't name. |
//! | `unknown` | It runs code that the line doesn't show. |
//! | `as git commit`, `as git push` | It counts as that command. |
//! | `detach`, `worktree`, `prompt x`, `patch in a`, `interactive` | The action of that name. |

mod agents;
mod builtins;
mod code_tools;
mod files;
mod formatters;
mod git;
mod index;
mod javascript;
mod linters;
mod python;
mod readers;
mod services;
mod toolchains;
mod version_control;
mod wrappers;

pub use agents::program_in_package;
pub use code_tools::{changes_dependencies, is_formatter, is_formatter_or_linter};
#[cfg(test)]
pub use git::SUBCOMMANDS as GIT_SUBCOMMANDS;
#[cfg(test)]
pub use index::TOPICS;
pub use index::{KNOWN_BY_ANY_PATH, find};
