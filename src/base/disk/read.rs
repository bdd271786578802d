//! Reads files and folders.
//!
//! The agent chooses many of the paths, so a read refuses anything but a regular file of bounded
//! size. Otherwise a pipe or a huge file could hang a hook.

use std::borrow::Cow;
use std::io::{self, ErrorKind, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use fs_err::File;

/// The largest file that a criterion, a rule or a loader reads.
pub const MAX_FILE_BYTES: u64 = 32 << 20;

/// The state lists each path of a breach, and this leaves room for millions of them.
const MAX_OWN_FILE_BYTES: u64 = 1 << 30;

/// The bytes of a regular file of at most [`MAX_FILE_BYTES`].
pub fn read(path: &Path) -> io::Result<Vec<u8>> {
    read_at_most(path, MAX_FILE_BYTES)
}

/// The bytes of one of our own files, which may be far larger than a user's.
pub fn read_own(path: &Path) -> io::Result<Vec<u8>> {
    read_at_most(path, MAX_OWN_FILE_BYTES)
}

fn read_at_most(path: &Path, most: u64) -> io::Result<Vec<u8>> {
    let shown = path.display();
    // Opening a pipe would block, so the kind of file is checked first.
    let metadata = fs_err::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other(format!("{shown} is not a regular file")));
    }
    if metadata.len() > most {
        let limit = most >> 20;
        let message = format!("{shown} is larger than the limit of {limit} MB");
        return Err(io::Error::other(message));
    }
    // The spare byte lets the read see the end of the file without growing the buffer.
    let mut bytes = Vec::with_capacity(metadata.len() as usize + 1);
    let file = File::open(path)?;
    file.take(most).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Bytes as text, without a byte-order mark. Invalid bytes are replaced.
pub fn decode(bytes: &[u8]) -> String {
    as_text(bytes).into_owned()
}

/// Like [`decode`], with no copy of what is plain UTF-8.
pub fn as_text(bytes: &[u8]) -> Cow<'_, str> {
    decode_checked(bytes).0
}

/// The text, and whether any bytes were invalid.
fn decode_checked(bytes: &[u8]) -> (Cow<'_, str>, bool) {
    // encoding_rs first asks the processor what it can do, which is slow in a virtual machine.
    if let Ok(text) = str::from_utf8(bytes) {
        return (text.strip_prefix('\u{feff}').unwrap_or(text).into(), false);
    }
    let (text, _, had_errors) = encoding_rs::UTF_8.decode(bytes);
    (text, had_errors)
}

/// A file's text, with invalid bytes replaced. It must not be written back.
pub fn read_text(path: &Path) -> io::Result<String> {
    read(path).map(|bytes| decode(&bytes))
}

/// A file's text, or an error that names the first line with invalid bytes.
pub fn read_exact_text(path: &Path) -> io::Result<String> {
    let bytes = read(path)?;
    let (text, had_errors) = decode_checked(&bytes);
    if !had_errors {
        return Ok(text.into_owned());
    }
    let first_error = text.find(char::REPLACEMENT_CHARACTER).unwrap_or(text.len());
    let line = text[..first_error].matches('\n').count() + 1;
    let shown = path.display();
    let message = format!("{shown}:{line}: this is not UTF-8 text; save it as UTF-8");
    Err(io::Error::other(message))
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

/// The entries of a folder, sorted. A folder that can't be listed has none.
pub fn list(folder: &Path) -> Vec<PathBuf> {
    let Ok(entries) = fs_err::read_dir(folder) else {
        return Vec::new();
    };
    let mut paths: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

/// The last `most` bytes of an open file.
pub fn tail(file: &mut File, most: u64) -> io::Result<Vec<u8>> {
    let length = file.seek(SeekFrom::End(0))?;
    let mut bytes = vec![0; usize::try_from(length.min(most)).unwrap_or_default()];
    file.seek(SeekFrom::Start(length.saturating_sub(most)))?;
    file.read_exact(&mut bytes)?;
    Ok(bytes)
}
