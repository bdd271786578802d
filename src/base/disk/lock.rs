//! A lock on a file, which keeps phasegate's processes from changing the same thing at once.
//!
//! The operating system releases it when its holder ends, so a crash leaves no stale lock. It is
//! polled, because a blocking lock can't be given a time limit.

use std::fs::TryLockError;
use std::io::{self, ErrorKind};
use std::path::Path;
use std::time::{Duration, Instant};

use fs_err::{File, OpenOptions};

use super::read::optional;

const FIRST_PAUSE: Duration = Duration::from_micros(200);
const LONGEST_PAUSE: Duration = Duration::from_millis(20);

/// An exclusive lock, held until it is dropped or the process ends.
pub struct Lock {
    _file: File,
}

impl Lock {
    pub fn take(path: &Path, timeout: Duration) -> io::Result<Self> {
        // An existing file is opened for reading, so that this also works in a read-only folder.
        let file = match optional(File::open(path))? {
            Some(file) => file,
            None => OpenOptions::new().append(true).create(true).open(path)?,
        };
        let start = Instant::now();
        let mut pause = FIRST_PAUSE;
        loop {
            match file.file().try_lock() {
                Ok(()) => return Ok(Self { _file: file }),
                Err(TryLockError::Error(error)) => return Err(error),
                Err(TryLockError::WouldBlock) => {}
            }
            if start.elapsed() > timeout {
                let shown = path.display();
                let message = format!("another phasegate process is still holding {shown}");
                return Err(io::Error::new(ErrorKind::TimedOut, message));
            }
            std::thread::sleep(pause);
            pause = (pause * 2).min(LONGEST_PAUSE);
        }
    }
}
