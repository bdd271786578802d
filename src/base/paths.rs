//! Resolves paths to where they really lead.
//!
//! A write is judged by where it lands, so `..` and symlinks are followed first. The file need not
//! exist yet.

use std::path::{Path, PathBuf};

/// Where a write to `path` lands: absolute, with `..` and symlinks (dangling ones too) followed.
pub fn resolve(cwd: &Path, path: &Path) -> PathBuf {
    let joined = cwd.join(path);
    // A path that can't be resolved (a link loop, a NUL) can't be written either.
    soft_canonicalize::soft_canonicalize(&joined).unwrap_or(joined)
}

/// Like [`resolve`], for calls such as `rm` that act on a symlink itself.
pub fn resolve_parent(cwd: &Path, path: &Path) -> PathBuf {
    let joined = cwd.join(path);
    match (joined.parent(), joined.file_name()) {
        (Some(parent), Some(name)) => resolve(cwd, parent).join(name),
        _ => resolve(cwd, path),
    }
}

/// `path` as globs see it: below `root`, with forward slashes. `None` when it lies outside.
pub fn relative(root: &Path, path: &Path) -> Option<String> {
    let below = path.strip_prefix(root).ok()?;
    let text = below.to_string_lossy();
    Some(text.replace(std::path::MAIN_SEPARATOR, "/"))
}
