//! The files that differ from the last commit, as `git status` lists them.

use std::path::PathBuf;

use super::git::Git;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UncommittedFile {
    /// The absolute path.
    pub path: PathBuf,
    /// Whether the index differs from the last commit.
    pub is_staged: bool,
    /// Whether a tracked file differs from the index.
    pub is_unstaged: bool,
    pub is_untracked: bool,
}

impl Git {
    /// The uncommitted files of the project. Ignored files and nested repositories are left out.
    pub fn uncommitted_files(&self) -> Vec<UncommittedFile> {
        let entries = self.list(&[
            "status",
            "--porcelain",
            "-z",
            "--no-renames",
            "--untracked-files=all",
            "--ignore-submodules=dirty",
            "--",
            ".",
        ]);
        let mut files = Vec::new();
        for entry in entries.iter().filter(|entry| !entry.ends_with('/')) {
            // An entry is a letter for the index, one for the file on disk, a space and the path.
            let [in_index, on_disk, b' ', ..] = *entry.as_bytes() else {
                continue;
            };
            let is_untracked = in_index == b'?';
            files.push(UncommittedFile {
                path: self.top().join(&entry[3..]),
                is_staged: !is_untracked && in_index != b' ',
                is_unstaged: !is_untracked && on_disk != b' ',
                is_untracked,
            });
        }
        files
    }
}
