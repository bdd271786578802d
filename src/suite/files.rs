//! Makes and removes the folders and links of a scratch copy.

use std::io;
use std::path::Path;

use crate::base::disk;

/// Removes a folder of ours with all that is in it. Links are not followed.
pub fn clear(folder: &Path) -> io::Result<()> {
    if disk::optional(fs_err::remove_dir_all(folder)).is_ok() {
        return Ok(());
    }
    // Tests may leave folders behind that can't be written to.
    let walk = ignore::WalkBuilder::new(folder)
        .standard_filters(false)
        .build();
    for entry in walk.flatten() {
        if entry.file_type().is_some_and(|kind| kind.is_dir()) {
            set_mode(entry.path(), 0o700)?;
        }
    }
    fs_err::remove_dir_all(folder)
}

/// Makes a folder that only its owner can enter. It fails if the name is taken.
pub fn create_private_folder(folder: &Path) -> io::Result<()> {
    fs_err::create_dir(folder)?;
    set_mode(folder, 0o700)
}

pub fn make_executable(path: &Path) -> io::Result<()> {
    set_mode(path, 0o755)
}

#[cfg(unix)]
fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    use std::os::unix::fs::PermissionsExt;
    fs_err::set_permissions(path, std::fs::Permissions::from_mode(mode))
}

#[cfg(not(unix))]
fn set_mode(_: &Path, _: u32) -> io::Result<()> {
    Ok(())
}

#[cfg(unix)]
pub fn link(target: &Path, path: &Path) -> io::Result<()> {
    fs_err::os::unix::fs::symlink(target, path)
}

#[cfg(windows)]
pub fn link(target: &Path, path: &Path) -> io::Result<()> {
    if target.is_file() {
        fs_err::os::windows::fs::symlink_file(target, path)
    } else {
        fs_err::os::windows::fs::symlink_dir(target, path)
    }
}
