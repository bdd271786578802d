//! Which of a checkout's uncommitted files a git command takes.
//!
//! The line says where they lie and what state they are in. Only git can say which files those are.

use std::path::{Path, PathBuf};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Selection {
    /// Resolved files and folders.
    pub paths: Vec<PathBuf>,
    /// Whether it takes changes that are in the index.
    pub staged: bool,
    /// Whether it takes changes to tracked files that are not in the index.
    pub unstaged: bool,
    pub untracked: bool,
}

impl Selection {
    pub fn reaches(&self, file: &Path) -> bool {
        self.paths.iter().any(|path| file.starts_with(path))
    }
}
