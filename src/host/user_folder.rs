//! Finds the folder in which a host keeps the user's own settings.

use std::path::PathBuf;

/// The folder that `variable` names, or else the one called `name` in the home folder.
pub fn find(variable: &str, name: &str) -> Option<PathBuf> {
    named_by(variable).or_else(|| Some(std::env::home_dir()?.join(name)))
}

/// The folder that an environment variable names. An empty value names none.
pub fn named_by(variable: &str) -> Option<PathBuf> {
    std::env::var_os(variable)
        .filter(|value| !value.is_empty())
        .map(PathBuf::from)
}
