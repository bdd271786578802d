//! The files that git tracks.
//!
//! A tracked file is code whatever its name, so every snapshot needs this list. Starting git for
//! it would double a hook's time, so the list is cached until git's index changes.

use std::path::Path;

use super::git::Git;
use crate::base::platform::{self, Stat};
use crate::base::{disk, globs, paths};

/// The paths, each ended by a NUL, in the byte order that git and snapshots both use.
#[derive(Default)]
pub struct TrackedFiles {
    list: String,
    /// Where each path starts. It is only worked out for a lookup.
    starts: std::cell::OnceCell<Vec<usize>>,
}

impl TrackedFiles {
    /// The cache is only written where its folder exists already.
    pub fn load(git: &Git, cache: &Path) -> Self {
        let Ok(index) = git.folder().join("index").metadata() else {
            return Self::default();
        };
        let index = platform::stat(&index);
        if let Some(list) = read_cache(cache, index) {
            return Self::new(list);
        }

        let Some(output) = git.output(&["ls-files", "-z", "--recurse-submodules"]) else {
            return Self::default();
        };
        let output = paths::to_name(&output);
        // A submodule's files come in its own place, and a file in conflict comes once per side.
        let mut paths: Vec<_> = output.split_inclusive('\0').collect();
        paths.sort();
        paths.dedup();
        let list = paths.concat();
        if cache.parent().is_some_and(Path::is_dir) {
            write_cache(cache, index, &list);
        }
        Self::new(list)
    }

    fn new(list: String) -> Self {
        Self {
            list,
            starts: Default::default(),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        let mut start = 0;
        self.ends().map(move |end| {
            let path = &self.list[start..end];
            start = end + 1;
            path
        })
    }

    fn ends(&self) -> impl Iterator<Item = usize> {
        memchr::memchr_iter(0, self.list.as_bytes())
    }

    /// Whether git tracks this file, or any file below this folder.
    pub fn has_any_within(&self, path: &str) -> bool {
        let is_within = |found: &str| globs::is_within(found, path);
        // `a.txt` sorts between `a` and `a/b`, so the file and the folder each need a search.
        self.first_from(path).is_some_and(is_within)
            || self.first_from(&format!("{path}/")).is_some_and(is_within)
    }

    /// The first path that doesn't sort before `wanted`.
    fn first_from(&self, wanted: &str) -> Option<&str> {
        let starts = self.starts.get_or_init(|| {
            let after_each = self.ends().map(|end| end + 1);
            let all = std::iter::once(0).chain(after_each);
            all.filter(|start| *start < self.list.len()).collect()
        });
        let path_at = |start: usize| self.list[start..].split('\0').next().unwrap_or_default();
        let position = starts.partition_point(|start| path_at(*start) < wanted);
        starts.get(position).map(|start| path_at(*start))
    }
}

/// The cache holds the index's `stat`, and then the list.
fn read_cache(cache: &Path, index: Stat) -> Option<String> {
    let mut bytes = std::fs::read(cache).ok()?;
    let (cached_for, list): (Stat, _) = postcard::take_from_bytes(&bytes).ok()?;
    if cached_for != index {
        return None;
    }
    bytes.drain(..bytes.len() - list.len());
    String::from_utf8(bytes).ok()
}

fn write_cache(cache: &Path, index: Stat, list: &str) {
    if let Ok(mut bytes) = postcard::to_stdvec(&index) {
        bytes.extend(list.as_bytes());
        // Without the cache the next hook is only slower.
        disk::write(cache, &bytes).ok();
    }
}
