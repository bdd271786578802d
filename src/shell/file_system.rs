//! The file system, as the earlier commands of the line will have left it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};

use super::glob::MAX_ENTRIES;
use super::parameter::TMPDIR;
use crate::base::paths;

/// Files that mark the top of a package, which a tool run below it may change.
const MANIFESTS: [&str; 6] = [
    "Cargo.toml",
    "package.json",
    "pyproject.toml",
    "go.mod",
    "Gemfile",
    "phasegate.toml",
];

/// Every later path is resolved against the new links, so only this many are followed.
const MAX_LINKS: usize = 64;

#[derive(Default)]
pub struct FileSystem {
    /// Each new symlink, and the resolved path that it leads to.
    links: BTreeMap<PathBuf, PathBuf>,
    folders: BTreeSet<PathBuf>,
    entries_seen: usize,
}

impl FileSystem {
    /// Whether there was room to note it.
    pub fn link(&mut self, link: PathBuf, target: PathBuf) -> bool {
        let has_room = self.links.len() < MAX_LINKS;
        self.links.extend(has_room.then_some((link, target)));
        has_room
    }

    pub fn has_links(&self) -> bool {
        !self.links.is_empty()
    }

    pub fn make_folder(&mut self, path: &Path) {
        self.folders.insert(path.to_owned());
    }

    pub fn is_folder(&self, path: &Path) -> bool {
        let next = self.folders.range(path.to_owned()..).next();
        next.is_some_and(|made| made.starts_with(path))
            || path == Path::new(TMPDIR)
            || path.is_dir()
    }

    pub fn resolve(&self, cwd: &Path, path: &Path) -> PathBuf {
        if self.links.is_empty() {
            return paths::resolve(cwd, path);
        }
        let mut reached = if path.is_absolute() {
            PathBuf::new()
        } else {
            paths::resolve(cwd, Path::new(""))
        };
        for part in path.components() {
            reached.push(part);
            if !self.links.contains_key(&reached)
                && !matches!(part, Component::Prefix(_) | Component::RootDir)
            {
                reached = paths::resolve(cwd, &reached);
            }
            if let Some(target) = self.links.get(&reached) {
                reached.clone_from(target);
            }
        }
        reached
    }

    /// The path of the entry itself, which may be a symlink.
    pub fn resolve_parent(&self, cwd: &Path, path: &Path) -> PathBuf {
        match (path.parent(), path.file_name()) {
            (Some(parent), Some(name)) if !self.links.is_empty() => {
                self.resolve(cwd, parent).join(name)
            }
            _ if self.links.is_empty() => paths::resolve_parent(cwd, path),
            _ => self.resolve(cwd, path),
        }
    }

    /// The names in a folder. `None` once the line has looked at too many.
    pub fn names(&mut self, folder: &Path) -> Option<Vec<String>> {
        let room = MAX_ENTRIES.checked_sub(self.entries_seen)?;
        let entries = std::fs::read_dir(folder)
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.file_name());
        let linked = self
            .links
            .keys()
            .filter(|link| link.parent() == Some(folder));
        let all = entries.chain(linked.filter_map(|link| link.file_name().map(ToOwned::to_owned)));
        let names: Vec<String> = all
            .take(room + 1)
            .map(|name| name.to_string_lossy().into_owned())
            .collect();
        self.entries_seen += names.len() + 1;
        (names.len() <= room).then_some(names)
    }

    /// The top of the git checkout that holds `folder`.
    pub fn checkout<'p>(&self, folder: &'p Path) -> Option<&'p Path> {
        folder
            .ancestors()
            .find(|top| self.folders.contains(&top.join(".git")) || top.join(".git").exists())
    }

    /// How far up a tool that is run in `folder` may reach.
    pub fn project<'p>(&self, folder: &'p Path) -> &'p Path {
        let has_manifest = |top: &&Path| MANIFESTS.iter().any(|name| top.join(name).exists());
        self.checkout(folder)
            .or_else(|| folder.ancestors().filter(has_manifest).last())
            .unwrap_or(folder)
    }
}
