//! The file system, as the earlier commands of the line will have left it.
//!
//! In `ln -s src x; touch x/a` the link doesn't exist yet when we read the line. So the folders and
//! symlinks that a line makes are noted here, and laid over what is really on disk.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};

use crate::base::{paths, platform};

/// Stands for `$TMPDIR`. It is a folder of its own, so that it never holds the project, even when
/// that lies in `/tmp`.
pub const TMPDIR: &str = "/tmp/tmpdir.XXXXXX";

/// Files that mark the top of a package, which a tool that is run below it may change.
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
/// How many folder entries the globs of one line may look at. Past it, their matches are unknown.
const MAX_ENTRIES: usize = 20_000;

#[derive(Default)]
pub struct FileSystem {
    /// Each new symlink, and the resolved path that it leads to.
    new_links: BTreeMap<PathBuf, PathBuf>,
    new_folders: BTreeSet<PathBuf>,
    entries_listed: usize,
    /// Where each path leads on disk. Every command of a line asks about its folder again.
    resolved: RefCell<BTreeMap<PathBuf, PathBuf>>,
}

impl FileSystem {
    /// Notes a new symlink, and says whether there was room for it.
    pub fn add_link(&mut self, link: PathBuf, target: PathBuf) -> bool {
        if self.new_links.len() >= MAX_LINKS {
            return false;
        }
        self.new_links.insert(link, target);
        true
    }

    pub fn has_new_links(&self) -> bool {
        !self.new_links.is_empty()
    }

    pub fn add_folder(&mut self, path: &Path) {
        self.new_folders.insert(path.to_owned());
    }

    pub fn is_folder(&self, path: &Path) -> bool {
        // Paths sort by component, so a new folder at or below `path` comes next in the set.
        let next = self.new_folders.range(path.to_owned()..).next();
        let is_new = next.is_some_and(|folder| folder.starts_with(path));
        // `/tmp` itself may have been resolved to another place.
        let is_tmpdir = path.file_name() == Path::new(TMPDIR).file_name();
        is_new || is_tmpdir || path.is_dir()
    }

    /// Where a write to `path` lands, with all symlinks followed.
    pub fn resolve(&self, cwd: &Path, path: &Path) -> PathBuf {
        if !self.has_new_links() {
            let mut resolved = self.resolved.borrow_mut();
            let entry = resolved.entry(platform::join(cwd, path));
            return entry.or_insert_with(|| paths::resolve(cwd, path)).clone();
        }
        let mut resolved = PathBuf::new();
        if !path.is_absolute() {
            resolved = paths::resolve(cwd, Path::new(""));
        }
        for component in path.components() {
            resolved.push(component);
            let is_root = matches!(component, Component::Prefix(_) | Component::RootDir);
            // A new link takes the place of any link of that name on disk.
            if !is_root && !self.new_links.contains_key(&resolved) {
                resolved = paths::resolve(cwd, &resolved);
            }
            if let Some(target) = self.new_links.get(&resolved) {
                resolved.clone_from(target);
            }
        }
        resolved
    }

    /// The path of the entry itself. If that is a symlink, it is not followed.
    pub fn resolve_parent(&self, cwd: &Path, path: &Path) -> PathBuf {
        if !self.has_new_links() {
            return paths::resolve_parent(cwd, path);
        }
        match (path.parent(), path.file_name()) {
            (Some(parent), Some(name)) => self.resolve(cwd, parent).join(name),
            _ => self.resolve(cwd, path),
        }
    }

    /// The names in a folder. Returns `None` once the line has looked at too many.
    pub fn list(&mut self, folder: &Path) -> Option<Vec<String>> {
        let room = MAX_ENTRIES.checked_sub(self.entries_listed)?;
        let mut names = Vec::new();
        if let Ok(entries) = std::fs::read_dir(folder) {
            for entry in entries.flatten().take(room + 1) {
                names.push(entry.file_name().to_string_lossy().into_owned());
            }
        }
        for link in self.new_links.keys() {
            if link.parent() == Some(folder)
                && let Some(name) = link.file_name()
            {
                names.push(name.to_string_lossy().into_owned());
            }
        }
        self.entries_listed += names.len() + 1;
        (names.len() <= room).then_some(names)
    }

    /// The top of the git checkout that holds `folder`.
    pub fn checkout_root<'p>(&self, folder: &'p Path) -> Option<&'p Path> {
        folder.ancestors().find(|ancestor| {
            let git_folder = ancestor.join(".git");
            self.new_folders.contains(&git_folder) || git_folder.exists()
        })
    }

    /// How far up a tool that is run in `folder` may reach: to the top of the checkout, or else to
    /// that of the outermost package.
    pub fn project_root<'p>(&self, folder: &'p Path) -> &'p Path {
        if let Some(root) = self.checkout_root(folder) {
            return root;
        }
        let has_manifest = |path: &&Path| MANIFESTS.iter().any(|name| path.join(name).exists());
        let outermost_package = folder.ancestors().filter(has_manifest).last();
        outermost_package.unwrap_or(folder)
    }
}
