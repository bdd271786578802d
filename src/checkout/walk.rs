//! Finds the files that make up a snapshot.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use ignore::{DirEntry, WalkBuilder, WalkState};

use super::{Tree, leftovers};
use crate::base::globs;
use crate::base::platform::{self, Stat};

pub struct Found {
    /// The path below the root, with forward slashes.
    pub name: String,
    /// The real path, where it isn't UTF-8 and `name` is only a likeness.
    odd_path: Option<Box<Path>>,
    pub stat: Stat,
    pub is_link: bool,
}

impl Found {
    fn new(root: &Path, entry: &DirEntry) -> Option<Self> {
        let kind = entry
            .file_type()
            .filter(|kind| kind.is_file() || kind.is_symlink())?;
        let name = name_below(root, entry.path()).into_owned();
        let odd_path = name
            .contains(char::REPLACEMENT_CHARACTER)
            .then(|| entry.path().into());
        Some(Self {
            name,
            odd_path,
            stat: platform::stat(&entry.metadata().ok()?),
            is_link: kind.is_symlink(),
        })
    }

    pub fn path(&self, root: &Path) -> PathBuf {
        self.odd_path
            .as_ref()
            .map_or_else(|| root.join(&self.name), |path| path.to_path_buf())
    }
}

fn name_below<'a>(root: &Path, path: &'a Path) -> std::borrow::Cow<'a, str> {
    let bytes = &path.as_os_str().as_encoded_bytes()[root.as_os_str().len()..];
    let name =
        String::from_utf8_lossy(bytes.strip_prefix(&[MAIN_SEPARATOR as u8]).unwrap_or(bytes));
    if MAIN_SEPARATOR == '/' {
        name
    } else {
        name.replace(MAIN_SEPARATOR, "/").into()
    }
}

/// A walk that leaves out ignored files, caches, the notes, and whatever `also` refuses.
fn walker(tree: &Tree, also: impl Fn(&str) -> bool + Send + Sync + 'static) -> WalkBuilder {
    // The rules of a repository that ignores the whole project, such as a home folder's, say nothing about it.
    let in_git = tree.git.as_ref().is_some_and(|git| !git.ignores_root());
    let (root, skip, notes) = (
        tree.root.clone(),
        Arc::new(tree.skip.clone()),
        tree.notes.clone(),
    );
    let mut builder = WalkBuilder::new(&tree.root);
    builder
        .hidden(false)
        .ignore(false)
        .parents(in_git)
        .require_git(in_git)
        .git_global(in_git)
        .current_dir(&tree.root);
    builder.filter_entry(move |entry| {
        let name = name_below(&root, entry.path());
        let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
        let left_out = leftovers::is_cache(entry.path(), &name, is_folder)
            || notes.as_deref() == Some(&name)
            || if is_folder {
                !skip.has_exceptions() && skip.matches_inside(&name)
            } else {
                skip.matches(&name)
            };
        !left_out && also(&name)
    });
    builder
}

/// Every file, in order of name. Threads only pay on a large tree.
pub fn walk(tree: &Tree, in_parallel: bool) -> Vec<Found> {
    let root = tree.root.as_path();
    let mut found: Vec<Found> = if in_parallel {
        let all = Mutex::new(Vec::new());
        walker(tree, |_| true).build_parallel().run(|| {
            let mut batch = Batch {
                found: Vec::new(),
                all: &all,
            };
            Box::new(move |entry| {
                batch
                    .found
                    .extend(entry.ok().and_then(|entry| Found::new(root, &entry)));
                WalkState::Continue
            })
        });
        all.into_inner().unwrap_or_else(PoisonError::into_inner)
    } else {
        walker(tree, |_| true)
            .build()
            .flatten()
            .filter_map(|entry| Found::new(root, &entry))
            .collect()
    };
    if let Some(notes) = &tree.notes {
        let mut builder = WalkBuilder::new(root.join(notes));
        builder.standard_filters(false).filter_entry(|entry| {
            let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
            !leftovers::is_cache(
                entry.path(),
                &entry.file_name().to_string_lossy(),
                is_folder,
            )
        });
        found.extend(
            builder
                .build()
                .flatten()
                .filter_map(|entry| Found::new(root, &entry)),
        );
    }
    // A stable sort merges the runs that the threads have already sorted.
    found.sort_by(|a, b| a.name.cmp(&b.name));
    found
}

/// One thread's files, sorted and handed over when the thread ends.
struct Batch<'a> {
    found: Vec<Found>,
    all: &'a Mutex<Vec<Found>>,
}

impl Drop for Batch<'_> {
    fn drop(&mut self) {
        self.found.sort_unstable_by(|a, b| a.name.cmp(&b.name));
        self.all
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .append(&mut self.found);
    }
}

/// Whether the walk would come to this file, found by walking only the folders on the way to it.
pub fn reaches(tree: &Tree, path: &str) -> bool {
    let wanted = path.to_owned();
    let on_the_way = move |name: &str| globs::is_within(&wanted, name);
    walker(tree, on_the_way)
        .build()
        .flatten()
        .any(|entry| name_below(&tree.root, entry.path()) == path)
}

/// The files in a folder and below it, ignored ones too, but not those in caches.
pub fn files_below(folder: &Path, depth: Option<usize>) -> impl Iterator<Item = PathBuf> + use<> {
    let mut builder = WalkBuilder::new(folder);
    builder
        .standard_filters(false)
        .max_depth(depth)
        .filter_entry(|entry| !leftovers::is_cache_folder(&entry.file_name().to_string_lossy()));
    builder
        .build()
        .flatten()
        .filter(|entry| entry.file_type().is_some_and(|kind| !kind.is_dir()))
        .map(DirEntry::into_path)
}
