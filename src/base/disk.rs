//! Bounded reads, atomic writes and locks.

use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use fs_err::{File, OpenOptions};

/// The largest file that a criterion, a rule or a loader reads.
pub const MAX_FILE_BYTES: u64 = 32 << 20;

/// The bytes of a regular file of at most [`MAX_FILE_BYTES`].
pub fn read(path: &Path) -> io::Result<Vec<u8>> {
    // Opening a pipe would block, so the kind is settled first.
    let metadata = fs_err::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other(format!(
            "{} is not a regular file",
            path.display()
        )));
    }
    if metadata.len() > MAX_FILE_BYTES {
        let limit = MAX_FILE_BYTES >> 20;
        return Err(io::Error::other(format!(
            "{} is larger than the limit of {limit} MB",
            path.display()
        )));
    }
    // The size is known, so nothing has to be asked again.
    let mut bytes = Vec::with_capacity(metadata.len() as usize + 1);
    File::open(path)?
        .take(MAX_FILE_BYTES)
        .read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}

/// A file's text, for reading only: what isn't valid is replaced.
pub fn read_text(path: &Path) -> io::Result<String> {
    read(path).map(|bytes| decode(&bytes))
}

/// A file's text, where every character matters.
pub fn read_exact_text(path: &Path) -> io::Result<String> {
    match encoding_rs::UTF_8.decode(&read(path)?) {
        (text, _, false) => Ok(text.into_owned()),
        (text, _, true) => {
            let line = text
                .split(char::REPLACEMENT_CHARACTER)
                .next()
                .unwrap_or_default()
                .split('\n')
                .count();
            Err(io::Error::other(format!(
                "{}:{line}: this is not UTF-8 text; save it as UTF-8",
                path.display()
            )))
        }
    }
}

/// `text` with the byte-order mark and the line endings of the file that it replaces.
pub fn saved_like(original: &[u8], text: &str) -> String {
    let mark = if original.starts_with("\u{feff}".as_bytes()) {
        "\u{feff}"
    } else {
        ""
    };
    let ending = if memchr::memmem::find(original, b"\r\n").is_some() {
        "\r\n"
    } else {
        "\n"
    };
    format!("{mark}{}", text.replace("\r\n", "\n").replace('\n', ending))
}

/// Turns "no such file" into `None`.
pub fn optional<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(None)
        }
        other => other.map(Some),
    }
}

/// The entries of a folder, in order; none if it can't be listed.
pub fn list(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs_err::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
        .collect();
    paths.sort();
    paths
}

/// A file's next content, written beside it and not yet in its place.
pub struct Staged {
    file: tempfile::NamedTempFile,
    path: PathBuf,
}

impl Staged {
    pub fn new(path: &Path, bytes: &[u8]) -> io::Result<Self> {
        let folder = path.parent().unwrap_or(Path::new("."));
        let create = |name: &Path| std::fs::File::create_new(name);
        let stage = || {
            std::fs::create_dir_all(folder)?;
            let mut file = tempfile::Builder::new()
                .prefix(".phasegate-")
                .make_in(folder, create)?;
            file.as_file_mut().write_all(bytes)?;
            Ok(file)
        };
        Ok(Self {
            file: stage().map_err(|error| cannot_write(path, &error))?,
            path: path.to_owned(),
        })
    }

    pub fn sync(&self) -> io::Result<()> {
        self.file
            .as_file()
            .sync_data()
            .map_err(|error| cannot_write(&self.path, &error))
    }

    pub fn commit(self) -> io::Result<()> {
        self.file
            .persist(&self.path)
            .map(drop)
            .map_err(|failure| cannot_write(&self.path, &failure.error))
    }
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

/// Replaces one of the user's files in a single step, through a symlink and keeping its permissions.
pub fn rewrite(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let path = soft_canonicalize::soft_canonicalize(path)?;
    let staged = Staged::new(&path, bytes)?;
    if let Some(old) = optional(fs_err::metadata(&path))? {
        staged.file.as_file().set_permissions(old.permissions())?;
    }
    staged.sync()?;
    staged.commit()
}

/// The last `most` bytes of an open file.
pub fn tail(file: &mut File, most: u64) -> io::Result<Vec<u8>> {
    let length = file.seek(SeekFrom::End(0))?;
    let mut bytes = vec![0; usize::try_from(length.min(most)).unwrap_or_default()];
    file.seek(SeekFrom::Start(length.saturating_sub(most)))?;
    file.read_exact(&mut bytes)?;
    Ok(bytes)
}

/// An exclusive lock, held until it is dropped or the process ends.
pub struct Lock {
    _file: File,
}

impl Lock {
    pub fn take(path: &Path, patience: Duration) -> io::Result<Self> {
        // Opened for reading where it exists, so that a read-only folder can still be looked at.
        let file = match optional(File::open(path))? {
            Some(file) => file,
            None => OpenOptions::new().append(true).create(true).open(path)?,
        };
        let (start, mut pause) = (Instant::now(), Duration::from_micros(200));
        loop {
            match file.file().try_lock() {
                Ok(()) => return Ok(Self { _file: file }),
                Err(std::fs::TryLockError::Error(error)) => return Err(error),
                Err(_) if start.elapsed() > patience => {
                    let message = format!(
                        "another phasegate process is still holding {}",
                        path.display()
                    );
                    return Err(io::Error::new(ErrorKind::TimedOut, message));
                }
                Err(_) => std::thread::sleep(pause),
            }
            pause = (pause * 2).min(Duration::from_millis(20));
        }
    }
}
