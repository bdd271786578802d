//! Which of a checkout's files a git command takes.
//!
//! The line says where they lie and what state they are in. Only git can say which files those are.

use std::path::{Path, PathBuf};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Selection {
    /// Resolved files and folders. They may hold wildcards, as git's pathspecs do.
    pub paths: Vec<PathBuf>,
    /// The same, for what it leaves out, as with `:!docs`.
    pub excluded: Vec<PathBuf>,
    /// Whether it takes changes that are in the index.
    pub staged: bool,
    /// Whether it takes changes to tracked files that are not in the index.
    pub unstaged: bool,
    pub untracked: bool,
    /// Pairs of revisions. It also takes the files that differ between the two of a pair.
    pub differences: Vec<[String; 2]>,
}

impl Selection {
    pub fn reaches(&self, file: &Path) -> bool {
        let matches = |pathspec: &PathBuf| matches_pathspec(pathspec, file);
        self.paths.iter().any(matches) && !self.excluded.iter().any(matches)
    }
}

fn matches_pathspec(pathspec: &Path, file: &Path) -> bool {
    if file.starts_with(pathspec) {
        return true;
    }
    let pathspec = pathspec.to_string_lossy();
    if !pathspec.contains(['*', '?']) {
        return false;
    }
    // git's wildcards match a slash too, and it has no braces. Some frameworks put brackets in file
    // names, so those are taken for themselves.
    let without_slashes = |text: &str| text.replace(['/', '\\'], "\u{1}");
    let mut glob = without_slashes(&pathspec);
    for special in ['{', '}', '[', ']'] {
        glob = glob.replace(special, &format!("\\{special}"));
    }
    fast_glob::glob_match(glob, without_slashes(&file.to_string_lossy()))
}
