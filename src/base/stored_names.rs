//! Spells a path as the disk has it.
//!
//! Many file systems take `SRC` for `src`, and `e` with a combining accent for `é`. Globs, git and
//! snapshots know a file by one name alone, so every other spelling is brought back to that one.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use super::{platform, text};

/// Respells the part of `path` that exists. The path is absolute, and has no links in it.
pub fn respell(path: PathBuf) -> PathBuf {
    let Some(existing) = path.ancestors().find(|ancestor| exists(ancestor)) else {
        return path;
    };
    let stored = if platform::CANONICAL_PATHS_HAVE_STORED_NAMES {
        existing.canonicalize().ok()
    } else {
        ignores_case(existing).then(|| look_up_each_name(existing))
    };
    let Some(mut stored) = stored else {
        return path;
    };
    stored.extend(path.iter().skip(existing.iter().count()));
    stored
}

/// Linux can mount such a file system too, as WSL does for `/mnt/c`. It has no call that says so.
fn ignores_case(path: &Path) -> bool {
    let other_spelling = path.ancestors().find_map(in_other_case);
    other_spelling.is_some_and(|other| exists(&other))
}

/// The path with its last name in the other case. `None` if that name has no such letter.
fn in_other_case(path: &Path) -> Option<PathBuf> {
    let name = path.file_name()?;
    let spellings = [name.to_ascii_uppercase(), name.to_ascii_lowercase()];
    let other = spellings.into_iter().find(|other| other != name)?;
    Some(path.with_file_name(other))
}

fn look_up_each_name(path: &Path) -> PathBuf {
    let mut stored = PathBuf::new();
    for name in path {
        let found = stored_name(&stored, name);
        stored.push(found.as_deref().unwrap_or(name));
    }
    stored
}

/// The entry of `folder` that `name` leads to, unless that is spelled the same.
fn stored_name(folder: &Path, name: &OsStr) -> Option<OsString> {
    let wanted = folded(name);
    let mut found = None;
    for entry in std::fs::read_dir(folder).ok()?.flatten() {
        let candidate = entry.file_name();
        if candidate == name {
            return None;
        }
        if folded(&candidate) == wanted {
            found = Some(candidate);
        }
    }
    found
}

fn folded(name: &OsStr) -> String {
    text::composed(&name.to_string_lossy()).to_lowercase()
}

fn exists(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}
