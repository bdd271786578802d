use std::path::{Path, PathBuf};

use crate::base::names::{MANIFEST, STATE_FOLDER};
use crate::base::paths;
use crate::base::text;
use crate::checkout::Git;

/// Where the second copy of the state is kept when there is no git folder.
const SECOND_OUTSIDE_GIT: &str = ".claude/.phasegate";

/// A project's top folder.
#[derive(Clone, Debug)]
pub struct Root {
    pub path: PathBuf,
    pub git: Option<Git>,
}

impl Root {
    /// The nearest folder with a state or a manifest, else the checkout's top, else `start` itself.
    pub fn find(start: &Path) -> Self {
        let start = paths::resolve(Path::new("."), start);
        let mut top = None;
        for folder in start.ancestors() {
            if folder.join(MANIFEST).exists() || folder.join(STATE_FOLDER).exists() {
                return Self::at(folder);
            }
            // The search goes on past a submodule or a nested repository, but a linked worktree is its own root.
            if let Some(git) = Git::at(folder) {
                if git.folder.join("commondir").exists() {
                    return Self::at(folder);
                }
                top.get_or_insert(folder);
            }
        }
        let orphaned = || {
            start
                .ancestors()
                .find(|folder| folder.join(SECOND_OUTSIDE_GIT).exists())
        };
        Self::at(top.or_else(orphaned).unwrap_or(&start))
    }

    fn at(path: &Path) -> Self {
        Self {
            path: path.to_owned(),
            git: Git::find(path),
        }
    }

    pub fn is_linked_worktree(&self) -> bool {
        self.git
            .as_ref()
            .is_some_and(|git| git.top == self.path && git.folder.join("commondir").exists())
    }

    pub fn state_folder(&self) -> PathBuf {
        self.path.join(STATE_FOLDER)
    }

    /// Where the second copy of the state is kept: out of the way of `git clean` and of tidying scripts.
    pub fn second_folder(&self) -> PathBuf {
        // A run that began before `git init` keeps its place.
        let outside = self.path.join(SECOND_OUTSIDE_GIT);
        match self.git.as_ref().filter(|_| !outside.exists()) {
            Some(git) if git.top == self.path => git.folder.join("phasegate"),
            Some(git) => {
                let below = paths::relative(&git.top, &self.path).unwrap_or_default();
                git.folder
                    .join("phasegate")
                    .join(text::digest(below.as_bytes()))
            }
            None => outside,
        }
    }

    /// What of ours lies in the checkout and is no part of its code.
    pub fn own_files() -> [&'static str; 2] {
        [MANIFEST, SECOND_OUTSIDE_GIT]
    }
}
