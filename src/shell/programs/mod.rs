//! The programs that no row of the table can describe.
//!
//! Each has a handler here: a function that takes the reader and the call, records the call's
//! effects, and returns what is known of its status and output. The table names the handlers, and
//! holds the examples that test them.

pub mod agents;
pub mod apply_patch;
pub mod archives;
pub mod awk;
pub mod builtins;
pub mod copy;
pub mod downloads;
pub mod edit;
pub mod find;
mod find_filter;
pub mod git;
pub mod git_commits;
pub mod git_files;
pub mod git_settings;
pub mod printers;
pub mod runners;
pub mod sed;
pub mod services;
pub mod shells;
pub mod wrappers;
