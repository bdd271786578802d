//! A snapshot of the protected files, which a watch compares before and after a call.
//!
//! Of a settings file, only what bears on hooks counts: hosts rewrite theirs whenever the person
//! answers a permission dialog.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::project::Project;
use crate::base::disk;
use crate::base::names::MANIFEST;
use crate::checkout::{self, Checkpoints, FileContent, FileKind, Hash, Snapshot};

pub fn snapshot(project: &Project) -> Snapshot {
    let root = project.path();
    let hosts = project.hosts();
    let mut whole = vec![root.join(MANIFEST), root.join(hosts.games_folder())];
    for folder in hosts.stub_folders(root) {
        whole.extend(
            disk::list(&folder)
                .into_iter()
                .filter(|entry| hosts.is_stub(entry)),
        );
    }

    let mut hashes = BTreeMap::new();
    for file in whole.into_iter().flat_map(files_at) {
        if let Ok(bytes) = disk::read(&file) {
            hashes.insert(project.display(&file), Hash::of(&bytes));
        }
    }
    for file in hosts.settings(root).into_iter().flat_map(files_at) {
        if let Some(relevant) = project.hook_settings(&file).all {
            hashes.insert(project.display(&file), Hash::of(relevant.as_bytes()));
        }
    }
    Snapshot::new(hashes.iter().map(|(path, hash)| (path.as_str(), *hash)))
}

/// Keeps the content of the protected files, so that `undo` can put it back.
pub fn keep_content(project: &Project) -> anyhow::Result<()> {
    let checkpoints = Checkpoints::new(project.root());
    for (name, hash) in snapshot(project).files() {
        if let Ok(bytes) = disk::read(&project.path().join(name)) {
            let kind = FileKind::File;
            checkpoints.put(key(name, hash), &FileContent { bytes, kind })?;
        }
    }
    Ok(())
}

/// What a protected file held when it had this hash.
pub fn content(project: &Project, name: &str, hash: Hash) -> Option<FileContent> {
    let bytes = Checkpoints::new(project.root()).get(key(name, hash))?;
    let kind = FileKind::File;
    Some(FileContent { bytes, kind })
}

/// Two settings files with the same hooks have the same hash, so the name is part of the key.
fn key(name: &str, hash: Hash) -> Hash {
    Hash::of(format!("{} {name}", hash.hex()).as_bytes())
}

/// The file at this path, or the files in the folder there.
fn files_at(path: PathBuf) -> Vec<PathBuf> {
    match path.metadata() {
        Ok(metadata) if metadata.is_dir() => checkout::files_below(&path, None).collect(),
        Ok(_) => vec![path],
        Err(_) => Vec::new(),
    }
}
