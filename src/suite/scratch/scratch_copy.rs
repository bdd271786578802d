//! A copy of the checkout's code, with some files replaced, for one run of the tests.
//!
//! It lies in the temporary folder, since runners look for settings in every folder above them.
//! Its path is the same each time: build caches are keyed by path, and whatever a killed check
//! left there is found and cleared by the next.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use anyhow::{Context, Result, ensure};

use super::dependencies::Dependencies;
use crate::base::{disk, platform, text};
use crate::checkout::FileKind;
use crate::suite::files;
use crate::suite::source::Content;
use crate::suite::workspace::{Workspace, folder_of};

/// The most code that is copied.
const MAX_COPY_BYTES: u64 = 4 << 30;

/// The paths at which a copy differs from the checkout.
pub type Overlay<'a> = BTreeMap<&'a str, &'a Content>;

pub struct ScratchCopy {
    /// Holds the copy, and links to what the checkout uses from beside it.
    home: PathBuf,
    pub root: PathBuf,
    pub checkout: PathBuf,
}

impl ScratchCopy {
    /// `launch_text` is the test command with its scripts, which may install packages.
    pub fn new(workspace: &Workspace, overlay: &Overlay, launch_text: &str) -> Result<Self> {
        let checkout = soft_canonicalize::soft_canonicalize(workspace.root)?;
        let home = home_for(workspace, &checkout)?;
        let root = home.join(checkout.file_name().unwrap_or("project".as_ref()));
        let context = || format!("cannot make a copy of the code in {}", home.display());
        files::clear(&home).with_context(context)?;
        files::create_private_folder(&home).with_context(context)?;
        let copy = Self {
            home: home.clone(),
            root,
            checkout,
        };
        copy.fill(workspace, overlay, launch_text)
            .with_context(context)?;
        Ok(copy)
    }

    /// Removes what a check that was killed has left behind.
    pub fn clear_leftovers(workspace: &Workspace) -> Result<()> {
        let checkout = soft_canonicalize::soft_canonicalize(workspace.root)?;
        Ok(files::clear(&home_for(workspace, &checkout)?)?)
    }

    fn fill(&self, workspace: &Workspace, overlay: &Overlay, launch_text: &str) -> Result<()> {
        let mut copied: Vec<_> = workspace.files.iter().map(String::as_str).collect();
        copied.retain(|path| matches!(overlay.get(path), None | Some(Content::AsNow)));
        let mut written = Vec::new();
        for (path, content) in overlay {
            if let Content::File(file) = content {
                written.push((*path, file));
            }
        }

        // All folders are made before any link is, so that nothing is written through a link.
        let mut folders = BTreeSet::from([""]);
        for path in copied.iter().chain(written.iter().map(|(path, _)| path)) {
            let mut folder = folder_of(path);
            while folders.insert(folder) {
                folder = folder_of(folder);
            }
        }
        for folder in &folders {
            fs_err::create_dir_all(self.root.join(folder))?;
        }
        copied.retain(|path| !folders.contains(path));
        written.retain(|(path, _)| !folders.contains(path));

        self.copy_files(&copied)?;
        for (path, file) in written {
            let destination = self.root.join(path);
            if file.kind == FileKind::Symlink {
                self.link(path, Path::new(&disk::decode(&file.bytes)))?;
                continue;
            }
            fs_err::write(&destination, &file.bytes)?;
            if file.kind == FileKind::Executable {
                files::make_executable(&destination)?;
            }
        }

        let is_code = |path: &str| workspace.has_file(path) || overlay.contains_key(path);
        let mut dependencies = Dependencies::new(&self.checkout, &self.root, launch_text);
        dependencies.bring(workspace, &folders, is_code)?;
        Ok(())
    }

    /// Copies in a few threads, since the time goes to waiting for the file system.
    fn copy_files(&self, paths: &[&str]) -> Result<()> {
        let threads = std::thread::available_parallelism().map_or(1, |it| it.get().min(4));
        let total = AtomicU64::new(0);
        let copy_all = |paths: &[&str]| -> Result<()> {
            for path in paths {
                let source = self.checkout.join(path);
                let Some(metadata) = disk::optional(fs_err::symlink_metadata(&source))? else {
                    continue;
                };
                let copied = total.fetch_add(metadata.len(), Relaxed) + metadata.len();
                ensure!(
                    copied <= MAX_COPY_BYTES,
                    "with {path} it passes the limit of {} GB",
                    MAX_COPY_BYTES >> 30
                );
                if metadata.is_symlink() {
                    self.link(path, &fs_err::read_link(&source)?)?;
                } else if metadata.is_file() {
                    fs_err::copy(&source, self.root.join(path))?;
                }
            }
            Ok(())
        };
        std::thread::scope(|scope| {
            let shares = paths.chunks(paths.len() / threads + 1);
            let workers: Vec<_> = shares.map(|it| scope.spawn(|| copy_all(it))).collect();
            for worker in workers {
                worker.join().ok().context("a thread failed")??;
            }
            Ok(())
        })
    }

    /// Makes a link that leads to the copy if the original leads to the checkout.
    fn link(&self, path: &str, target: &Path) -> io::Result<()> {
        let original = self.checkout.join(folder_of(path)).join(target);
        let resolved = soft_canonicalize::soft_canonicalize(&original).unwrap_or(original);
        let target = match resolved.strip_prefix(&self.checkout) {
            Ok(_) if target.is_relative() => target.to_owned(),
            Ok(relative) => self.root.join(relative),
            Err(_) => resolved,
        };
        match platform::share(&target, &self.root.join(path)) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(()),
            other => other,
        }
    }
}

impl Drop for ScratchCopy {
    fn drop(&mut self) {
        // What can't be removed now is tried again before the next copy, which reports it.
        files::clear(&self.home).ok();
    }
}

fn home_for(workspace: &Workspace, checkout: &Path) -> Result<PathBuf> {
    let temporary = workspace.variable("TMPDIR").filter(|it| !it.is_empty());
    let temporary = temporary.map_or_else(std::env::temp_dir, PathBuf::from);
    let temporary = soft_canonicalize::soft_canonicalize(temporary)?;
    // Whoever shares the cache shares its lock, and so may share the copy.
    let cache = soft_canonicalize::soft_canonicalize(workspace.cache)?;
    let key = format!("{}\n{}", checkout.display(), cache.display());
    let name = format!("phasegate-{}", &text::digest(key.as_bytes())[..12]);
    if temporary.starts_with(checkout) && cfg!(unix) {
        return Ok(soft_canonicalize::soft_canonicalize("/tmp")?.join(name));
    }
    Ok(temporary.join(name))
}
