//! The folder in which the scratch copies of one check take turns.
//!
//! Copying and removing the code is most of what a proof costs, and the copies differ in only a few
//! files. So the folder remembers what was put in it. Before the next copy it keeps whatever is
//! still wanted and untouched, and removes the rest, so that no run sees what another has written.

use std::collections::{HashMap, HashSet};
use std::fs::Metadata;
use std::io;
use std::path::{Path, PathBuf};

use super::files;
use crate::base::disk;
use crate::base::platform::{self, Stat};

/// It is removed from the disk when it is dropped.
#[derive(Default)]
pub struct ScratchFolder {
    /// `None` until the check has claimed the folder.
    path: Option<PathBuf>,
    /// The folders that were made in it, each with its permissions.
    folders: HashMap<PathBuf, u32>,
    /// The files that were copied to it, by their paths in it.
    files: HashMap<PathBuf, CopiedFile>,
}

pub struct CopiedFile {
    original: PathBuf,
    original_stat: Stat,
    stat: Stat,
}

impl CopiedFile {
    /// Makes a copy that has the present time, so that cargo doesn't take an earlier build for it.
    /// On Windows and macOS `fs::copy` would give it the time of the original.
    pub fn create(original: PathBuf, metadata: &Metadata, path: &Path) -> io::Result<Self> {
        let mut source = fs_err::File::open(&original)?;
        let mut copy = fs_err::File::create(path)?;
        io::copy(source.file_mut(), copy.file_mut())?;
        copy.set_permissions(metadata.permissions())?;
        Ok(Self {
            original,
            original_stat: platform::stat(metadata),
            stat: platform::stat(&copy.metadata()?),
        })
    }

    /// Whether both the copy, which has this `metadata` now, and its original are as they were.
    fn is_unchanged(&self, metadata: &Metadata) -> bool {
        let original = self.original.symlink_metadata();
        platform::stat(metadata) == self.stat
            && original.is_ok_and(|original| platform::stat(&original) == self.original_stat)
    }
}

impl ScratchFolder {
    /// Takes `path` for this check, and removes what a check that was killed has left there.
    pub(super) fn claim(&mut self, path: &Path) -> io::Result<()> {
        if self.path.as_deref() != Some(path) {
            *self = Self::default();
            files::clear(path)?;
            self.path = Some(path.to_owned());
        }
        Ok(())
    }

    /// Leaves at `path` a private folder that holds only those of `wanted` that can be used again.
    pub(super) fn reset(&mut self, path: &Path, wanted: &HashSet<PathBuf>) -> io::Result<()> {
        self.claim(path)?;
        // A change within the same tick of the file system's clock wouldn't show in a file's times.
        let last_tick = self.files.values().map(|it| it.stat.changed_ns).max();
        self.files
            .retain(|file, it| wanted.contains(file) && Some(it.stat.changed_ns) < last_tick);
        self.folders
            .retain(|folder, _| folder == path || wanted.contains(folder));

        let mut kept = HashMap::new();
        if let Some(metadata) = disk::optional(fs_err::symlink_metadata(path))? {
            self.keep_or_remove(path, &metadata, &mut kept)?;
        }
        self.files = kept;
        if !path.exists() {
            files::create_private_folder(path)?;
        }
        self.note_folder(path)
    }

    /// Moves the record of each file that can stay to `kept`.
    fn keep_or_remove(
        &mut self,
        path: &Path,
        metadata: &Metadata,
        kept: &mut HashMap<PathBuf, CopiedFile>,
    ) -> io::Result<()> {
        if let Some((path, file)) = self.files.remove_entry(path)
            && metadata.is_file()
            && file.is_unchanged(metadata)
        {
            kept.insert(path, file);
            return Ok(());
        }
        if !metadata.is_dir() {
            return platform::remove_file_or_link(path, metadata);
        }
        if self.folders.get(path) != Some(&platform::mode(metadata)) {
            return files::clear(path);
        }
        for entry in fs_err::read_dir(path)? {
            let entry = entry?;
            self.keep_or_remove(&entry.path(), &entry.metadata()?, kept)?;
        }
        Ok(())
    }

    pub(super) fn create_folder(&mut self, path: &Path) -> io::Result<()> {
        fs_err::create_dir_all(path)?;
        self.note_folder(path)
    }

    fn note_folder(&mut self, path: &Path) -> io::Result<()> {
        let mode = platform::mode(&fs_err::metadata(path)?);
        self.folders.insert(path.to_owned(), mode);
        Ok(())
    }

    pub(super) fn has_file(&self, path: &Path) -> bool {
        self.files.contains_key(path)
    }

    pub(super) fn note_files(&mut self, copied: Vec<(PathBuf, CopiedFile)>) {
        self.files.extend(copied);
    }
}

impl Drop for ScratchFolder {
    fn drop(&mut self) {
        if let Some(path) = &self.path {
            // What can't be removed now is tried again before the next copy, which reports it.
            files::clear(path).ok();
        }
    }
}
