//! Replaces files atomically.
//!
//! The new content is written to a temporary file in the same folder and then renamed into place,
//! so a reader or a crash sees the old content or the new, and never a part.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::read::optional;

/// A file's next content, written beside it and not yet in its place.
pub struct Staged {
    file: NamedTempFile,
    path: PathBuf,
}

impl Staged {
    pub fn new(path: &Path, bytes: &[u8]) -> io::Result<Self> {
        let folder = path.parent().unwrap_or(Path::new("."));
        let file = write_temporary(folder, bytes).map_err(|error| cannot_write(path, &error))?;
        Ok(Self {
            file,
            path: path.to_owned(),
        })
    }

    /// Waits until the content is on the disk.
    pub fn sync(&self) -> io::Result<()> {
        self.file
            .as_file()
            .sync_data()
            .map_err(|error| cannot_write(&self.path, &error))
    }

    /// Puts the content in the file's place.
    pub fn commit(self) -> io::Result<()> {
        match self.file.persist(&self.path) {
            Ok(_) => Ok(()),
            Err(failure) => Err(cannot_write(&self.path, &failure.error)),
        }
    }
}

fn write_temporary(folder: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    std::fs::create_dir_all(folder)?;
    // Created this way it has the usual permissions, and not a temporary file's private ones.
    let create = |name: &Path| std::fs::File::create_new(name);
    let mut file = tempfile::Builder::new()
        .prefix(".phasegate-")
        .make_in(folder, create)?;
    file.as_file_mut().write_all(bytes)?;
    Ok(file)
}

fn cannot_write(path: &Path, error: &io::Error) -> io::Error {
    io::Error::new(
        error.kind(),
        format!("cannot write {}: {error}", path.display()),
    )
}

/// Replaces one of our own files in a single step.
pub fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    Staged::new(path, bytes)?.commit()
}

/// Replaces one of the user's files in a single step. It follows a symlink, and keeps permissions.
pub fn rewrite(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let path = soft_canonicalize::soft_canonicalize(path)?;
    let staged = Staged::new(&path, bytes)?;
    if let Some(old) = optional(fs_err::metadata(&path))? {
        staged.file.as_file().set_permissions(old.permissions())?;
    }
    staged.sync()?;
    staged.commit()
}

/// `text` with the byte-order mark and the line endings of the file that it replaces.
pub fn saved_like(original: &[u8], text: &str) -> String {
    let has_mark = original.starts_with("\u{feff}".as_bytes());
    let has_crlf = memchr::memmem::find(original, b"\r\n").is_some();
    let mark = if has_mark { "\u{feff}" } else { "" };
    let ending = if has_crlf { "\r\n" } else { "\n" };
    let body = text.replace("\r\n", "\n").replace('\n', ending);
    format!("{mark}{body}")
}
