//! Snapshots of the checkout, and their differences.

mod cache;
mod git;
mod leftovers;
mod root;
mod snapshot;
mod snapshot_store;
mod walk;

use std::cell::RefCell;
use std::path::PathBuf;
use std::rc::Rc;

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::globs::{self, Globs};
use crate::base::platform;
pub use cache::hash_file;
pub use git::{Git, MoveKind};
pub use root::Root;
pub use snapshot::{Change, Hash, Snapshot};
pub use snapshot_store::SnapshotStore;
pub use walk::files_below;

/// A moment that later changes are measured from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Mark {
    pub snapshot: String,
    pub head: Option<String>,
}

/// The checkout. It is walked at most once, until [`Tree::look_again`].
pub struct Tree {
    pub root: PathBuf,
    pub git: Option<Git>,
    pub shelf: SnapshotStore,
    /// What is no part of a snapshot, besides ignored files and common caches.
    skip: Globs,
    /// A folder that is part of every snapshot, even where git ignores it.
    notes: Option<String>,
    now: RefCell<Option<Rc<Snapshot>>>,
}

impl Tree {
    pub fn new(
        root: PathBuf,
        git: Option<Git>,
        shelf: SnapshotStore,
        skip: Globs,
        notes: Option<String>,
    ) -> Self {
        Self {
            root,
            git,
            shelf,
            skip,
            notes,
            now: RefCell::default(),
        }
    }

    pub fn look(&self) -> Rc<Snapshot> {
        self.now
            .borrow_mut()
            .get_or_insert_with(|| Rc::new(cache::take_snapshot(self)))
            .clone()
    }

    /// The paths of the regular files that a snapshot would hold. Nothing is read or stored.
    pub fn names(&self) -> Vec<String> {
        walk::walk(self, false)
            .into_iter()
            .filter(|found| !found.is_link)
            .map(|found| found.name)
            .collect()
    }

    pub fn look_again(&self) {
        self.now.take();
    }

    /// Stores the tree as it stands, and gives the name to load it by.
    pub fn keep(&self) -> Result<String> {
        self.shelf.put(&self.look())
    }

    pub fn mark(&self) -> Result<Mark> {
        Ok(Mark {
            snapshot: self.keep()?,
            head: self.head(),
        })
    }

    /// A throw-away copy of the files that a snapshot holds.
    pub fn copy(&self) -> Result<tempfile::TempDir> {
        let copy = tempfile::tempdir()?;
        for file in walk::walk(self, true) {
            let (from, to) = (file.path(&self.root), copy.path().join(&file.name));
            fs_err::create_dir_all(to.parent().unwrap_or(copy.path()))?;
            if file.is_link {
                platform::copy_link(&from, &to)?
            } else {
                fs_err::copy(from, to).map(drop)?
            }
        }
        Ok(copy)
    }

    pub fn head(&self) -> Option<String> {
        self.git.as_ref()?.head()
    }

    pub fn is_note(&self, path: &str) -> bool {
        self.notes
            .as_ref()
            .is_some_and(|notes| globs::is_within(path, notes))
    }

    /// Whether a file at this path, there yet or not, is no part of the code.
    pub fn is_ignored(&self, path: &str) -> bool {
        let file = self.root.join(path);
        let mut on_the_way = file.ancestors().take_while(|folder| *folder != self.root);
        let nearest = on_the_way.find(|folder| folder.symlink_metadata().is_ok());
        let nearest = nearest.and_then(|nearest| crate::base::paths::relative(&self.root, nearest));
        self.skip.matches(path) || nearest.is_some_and(|nearest| !walk::reaches(self, &nearest))
    }

    /// Whether a snapshot would hold a file at this path.
    pub fn would_hold(&self, path: &str) -> bool {
        self.is_note(path) || walk::reaches(self, path)
    }

    /// What differs from a stored snapshot, by whatever route, less what test runs leave behind.
    pub fn changes(&self, since: &str) -> Result<Vec<Change>> {
        let now = self.look();
        if now.id() == since {
            return Ok(Vec::new());
        }
        let mut changes = self.shelf.get(since)?.changes_to(&now);
        changes.retain(|change| self.is_note(&change.path) || !self.skip.matches(&change.path));
        self.drop_by_products(&mut changes);
        Ok(changes)
    }

    pub fn drop_by_products(&self, changes: &mut Vec<Change>) {
        let suspect = |path: &str| !self.is_note(path) && leftovers::is_by_product(path);
        if changes.iter().any(|change| suspect(&change.path)) {
            let tracked = self.git.as_ref().map(Git::tracked).unwrap_or_default();
            changes.retain(|change| !suspect(&change.path) || tracked.contains(&change.path));
        }
    }

    /// Like [`Self::changes`], less what arrived with a pull or a branch switch.
    pub fn own_changes(&self, since: &Mark) -> Result<Vec<Change>> {
        let mut changes = self.changes(&since.snapshot)?;
        if let Some(git) = self.git.as_ref().filter(|_| !changes.is_empty()) {
            let arrived = git.arrived_since(since.head.as_deref());
            changes.retain(|change| !arrived.contains(&change.path));
        }
        Ok(changes)
    }
}
