//! Lists the files that make up a snapshot.
//!
//! The walk follows git's ignore rules and passes caches by. Then the tracked files that it missed
//! are added, and so is the whole notes folder, even where git ignores it. It is our own walk and
//! not `git add`, which would run the user's filters.

use std::borrow::Cow;
use std::fs::Metadata;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use ignore::{DirEntry, WalkBuilder, WalkState};

use super::by_products;
use super::git::Git;
use super::ignore_settings::IgnoreSettings;
use super::root::Root;
use super::tracked::TrackedFiles;
use crate::base::globs::{self, Globs};
use crate::base::paths;
use crate::base::platform::{self, Stat};

#[derive(Clone)]
pub struct WalkScope {
    pub root: Root,
    /// Lists of globs whose files are left out unless git tracks them.
    pub skipped: Vec<Globs>,
    pub notes: Option<String>,
    /// The one folder that is of interest. It is empty for the whole project.
    pub within: String,
}

pub struct WalkedFile {
    /// The path below the root, with forward slashes.
    pub name: String,
    pub stat: Stat,
    pub is_link: bool,
    is_empty_and_read_only: bool,
}

impl WalkedFile {
    fn new(root: &Path, path: &Path, metadata: &Metadata) -> Option<Self> {
        if !metadata.is_file() && !metadata.is_symlink() {
            return None;
        }
        Some(Self {
            name: name_below(root, path).into_owned(),
            stat: platform::stat(metadata),
            is_link: metadata.is_symlink(),
            is_empty_and_read_only: is_empty_and_read_only(metadata),
        })
    }

    fn of_entry(root: &Path, entry: Result<DirEntry, ignore::Error>) -> Option<Self> {
        let entry = entry.ok().filter(|entry| !is_folder(entry))?;
        Self::new(root, entry.path(), &entry.metadata().ok()?)
    }

    pub fn path(&self, root: &Path) -> PathBuf {
        paths::of_name(root, &self.name)
    }
}

/// Every file, in order of name. Threads only pay on a large tree.
pub fn walk(scope: &WalkScope, tracked: &TrackedFiles, in_parallel: bool) -> Vec<WalkedFile> {
    let root = scope.root.path();
    let mut builder = with_git_rules(&scope.root);
    let filter = scope.clone();
    // A worktree inside the checkout is a project of its own.
    let mut worktrees = scope.root.git().map_or(Vec::new(), Git::linked_worktrees);
    worktrees.retain(|top| top.starts_with(root));
    builder.filter_entry(move |entry| {
        let is_worktree = is_folder(entry) && worktrees.iter().any(|top| top == entry.path());
        !is_worktree && !is_left_out(&filter, entry)
    });
    let mut files = if in_parallel {
        walk_in_parallel(root, &builder)
    } else {
        walk_in_turn(root, &builder)
    };
    if let Some(notes) = &scope.notes {
        files.extend(walk_in_turn(root, &without_git_rules(&root.join(notes))));
    }
    let hosts = scope.root.host_files();
    files.retain(|file| !(file.is_empty_and_read_only && hosts.is_placeholder_name(&file.name)));
    // A stable sort merges the runs that the threads have sorted already.
    files.sort_by(|a, b| a.name.cmp(&b.name));

    let missed = missed_tracked_files(scope, &files, tracked);
    if !missed.is_empty() {
        files.extend(missed);
        files.sort_by(|a, b| a.name.cmp(&b.name));
    }
    files
}

/// Whether git's ignore rules match a path, which need not exist.
pub fn is_ignored(root: &Root, below: &str) -> bool {
    let is_folder = root.path().join(below).is_dir();
    let matcher = with_git_rules(root).build_matchers().pop();
    matcher.is_some_and(|mut matcher| matcher.matched(below, is_folder).is_ignore())
}

/// The files in a folder and below it, ignored ones too, but not those in caches.
pub fn files_below(folder: &Path, depth: Option<usize>) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = without_git_rules(folder).max_depth(depth).build().flatten();
    entries
        .filter(|entry| !is_folder(entry))
        .map(DirEntry::into_path)
}

fn with_git_rules(root: &Root) -> WalkBuilder {
    let mut builder = WalkBuilder::new(root.path());
    builder.hidden(false).ignore(false).git_global(false);
    // The rules of a repository that ignores the whole project say nothing about its files.
    let Some(git) = root.git().filter(|git| !git.ignores_root()) else {
        builder.current_dir(root.path());
        builder.parents(false).require_git(false);
        return builder;
    };
    let settings = IgnoreSettings::load(git, &root.state_folder().join("config-cache"));
    builder.ignore_case_insensitive(settings.ignores_case);
    // The patterns of the excludes file start from this folder.
    builder.current_dir(git.top());
    if let Some(file) = settings.excludes_file(git) {
        // Like git, we pass over a missing file or a bad pattern.
        builder.add_ignore(file);
    }
    builder
}

fn without_git_rules(folder: &Path) -> WalkBuilder {
    let mut builder = WalkBuilder::new(folder);
    builder.standard_filters(false).filter_entry(|entry| {
        let name = entry.file_name().to_string_lossy();
        !by_products::is_never_walked(entry.path(), &name, is_folder(entry))
    });
    builder
}

fn is_left_out(scope: &WalkScope, entry: &DirEntry) -> bool {
    let name = name_below(scope.root.path(), entry.path());
    let is_folder = is_folder(entry);
    let is_skipped = |globs: &Globs| {
        if is_folder {
            !globs.has_exceptions() && globs.matches_inside(&name)
        } else {
            globs.matches(&name)
        }
    };
    let is_of_interest =
        globs::is_within(&name, &scope.within) || globs::is_within(&scope.within, &name);
    !is_of_interest
        || by_products::is_never_walked(entry.path(), &name, is_folder)
        || scope.notes.as_deref() == Some(&name)
        || scope.skipped.iter().any(is_skipped)
}

/// Both lists are in order, so one pass finds what the walk lacks.
fn missed_tracked_files(
    scope: &WalkScope,
    walked: &[WalkedFile],
    tracked: &TrackedFiles,
) -> Vec<WalkedFile> {
    let root = scope.root.path();
    let mut names = walked.iter().map(|file| file.name.as_str()).peekable();
    let mut missed = Vec::new();
    for name in tracked.iter() {
        while names.next_if(|walked| *walked < name).is_some() {}
        if names.next_if_eq(&name).is_some() || !globs::is_within(name, &scope.within) {
            continue;
        }
        let path = paths::of_name(root, name);
        if let Ok(metadata) = path.symlink_metadata() {
            missed.extend(WalkedFile::new(root, &path, &metadata));
        }
    }
    missed
}

fn walk_in_turn(root: &Path, builder: &WalkBuilder) -> Vec<WalkedFile> {
    builder
        .build()
        .filter_map(|entry| WalkedFile::of_entry(root, entry))
        .collect()
}

fn walk_in_parallel(root: &Path, builder: &WalkBuilder) -> Vec<WalkedFile> {
    let all = Mutex::new(Vec::new());
    builder.build_parallel().run(|| {
        let mut batch = Batch {
            files: Vec::new(),
            all: &all,
        };
        Box::new(move |entry| {
            batch.files.extend(WalkedFile::of_entry(root, entry));
            WalkState::Continue
        })
    });
    all.into_inner().unwrap_or_else(PoisonError::into_inner)
}

/// One thread's files, which are sorted and handed over when the thread ends.
struct Batch<'a> {
    files: Vec<WalkedFile>,
    all: &'a Mutex<Vec<WalkedFile>>,
}

impl Drop for Batch<'_> {
    fn drop(&mut self) {
        self.files.sort_unstable_by(|a, b| a.name.cmp(&b.name));
        let mut all = self.all.lock().unwrap_or_else(PoisonError::into_inner);
        all.append(&mut self.files);
    }
}

/// That is how the placeholders of an agent's sandbox look from outside it.
pub fn is_empty_and_read_only(metadata: &Metadata) -> bool {
    metadata.len() == 0 && metadata.permissions().readonly()
}

fn is_folder(entry: &DirEntry) -> bool {
    entry.file_type().is_some_and(|kind| kind.is_dir())
}

/// This runs for every file, so it cuts bytes where `strip_prefix` would compare components.
fn name_below<'a>(root: &Path, path: &'a Path) -> Cow<'a, str> {
    let rest = &path.as_os_str().as_encoded_bytes()[root.as_os_str().len()..];
    let rest = rest.strip_prefix(&[MAIN_SEPARATOR as u8]).unwrap_or(rest);
    let name = paths::to_name(rest);
    if MAIN_SEPARATOR == '/' {
        name
    } else {
        name.replace(MAIN_SEPARATOR, "/").into()
    }
}
