//! What the caller knows about the place where a line runs.
//!
//! The reader never looks at its own process's folder or environment, since the agent's shell has
//! its own. All that it may assume is given here.

use std::path::Path;

use super::program::Program;

pub struct Context<'a> {
    pub cwd: &'a Path,
    pub home: Option<&'a Path>,
    /// The project's own entries, which win over the built-in table.
    pub programs: &'a [Program],
    /// The variables by which an agent's shell is told from a person's. A line that sets one is
    /// reported as running `env NAME=value`.
    pub marker_variables: &'a [&'a str],
    /// What git, in this folder, has as the alias of this name.
    pub git_alias: fn(&Path, &str) -> Option<String>,
    /// Whether a file or folder of this name is a cache, wherever git ignores it.
    pub is_cache_name: fn(&str) -> bool,
}
