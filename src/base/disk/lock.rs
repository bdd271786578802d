//! A lock on a file, which keeps phasegate's processes from changing the same thing at once.
//!
//! The operating system releases it when its holder ends, so a crash leaves no stale lock. It is
//! polled, because a blocking lock can't be given a time limit.

use std::fs::TryLockError;
use std::io::{self, ErrorKind};
use std::path::Path;
use std::time::{Duration, Instant};

use fs_err::{File, OpenOptions};

const FIRST_PAUSE: Duration = Duration::from_micros(200);
const LONGEST_PAUSE: Duration = Duration::from_millis(20);

/// An exclusive lock, held until it is dropped or the process ends.
pub struct Lock {
    _file: File,
}

impl Lock {
    pub fn take(path: &Path, timeout: Duration) -> io::Result<Self> {
        // NFS only locks a file that is open for writing, and Windows none that is open for
        // appending alone. On a read-only disk, reading has to do.
        let mut options = OpenOptions::new();
        let file = match options.write(true).create(true).truncate(false).open(path) {
            Ok(file) => file,
            Err(error) => File::open(path).or(Err(error))?,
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
