//! Makes and removes the folders of a scratch copy.

use std::io;
use std::path::Path;

use crate::base::disk;
use crate::base::platform::set_mode;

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
