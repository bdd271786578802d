use std::cell::Cell;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::Snapshot;
use crate::base::disk;

/// Stored snapshots, by name. Each is kept beside both copies of the state, so that it outlives the loss of either.
pub struct SnapshotStore {
    folders: [PathBuf; 2],
    grew: Cell<bool>,
}

impl SnapshotStore {
    pub fn new(state_folder: &Path, second_folder: &Path) -> Self {
        Self {
            folders: [state_folder, second_folder].map(|folder| folder.join("snapshots")),
            grew: Cell::new(false),
        }
    }

    pub(super) fn stat_cache(&self) -> PathBuf {
        self.folders[0].with_file_name("stat-cache")
    }

    pub fn put(&self, snapshot: &Snapshot) -> Result<String> {
        let [first, second] = self
            .folders
            .each_ref()
            .map(|folder| folder.join(snapshot.id()));
        if !first.exists() {
            disk::write(&first, snapshot.bytes())?;
            self.grew.set(true);
        }
        if !second.exists() && fs_err::hard_link(&first, &second).is_err() {
            // The second copy is a safeguard: a git folder that can't be written doesn't stop a run.
            disk::write(&second, snapshot.bytes()).ok();
        }
        Ok(snapshot.id().to_owned())
    }

    pub fn get(&self, id: &str) -> Result<Snapshot> {
        let load = |folder: &Path| Snapshot::from_stored(fs_err::read(folder.join(id))?, id);
        load(&self.folders[0]).or_else(|error| load(&self.folders[1]).or(Err(error)))
    }

    /// Removes all but the snapshots that are `needed`, if any was added since the shelf was opened.
    pub fn tidy<'a>(&self, needed: impl IntoIterator<Item = &'a str>) {
        if !self.grew.take() {
            return;
        }
        let needed: HashSet<_> = needed.into_iter().collect();
        for path in self.folders.iter().flat_map(|folder| disk::list(folder)) {
            if !path
                .file_name()
                .and_then(|name| name.to_str())
                .is_some_and(|name| needed.contains(name))
            {
                fs_err::remove_file(path).ok();
            }
        }
    }
}
