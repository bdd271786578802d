//! Programs that no row of the table can describe.

pub mod agents;
pub mod apply_patch;
pub mod archives;
pub mod awk;
pub mod builtins;
pub mod copy;
pub mod downloads;
pub mod edit;
pub mod find;
pub mod git;
pub mod git_files;
pub mod printers;
pub mod runners;
pub mod sed;
pub mod wrappers;
