//! Cleans up after this process if it dies, by whatever signal.
//!
//! A command in a process group of its own doesn't get our signals, and no handler can catch the
//! SIGKILL with which a host ends a slow hook. So a small shell waits on a pipe that only we hold
//! open. When we die the system closes the pipe, and the shell does the cleaning up.

use std::ffi::OsStr;
use std::path::Path;
use std::process::{Child, Stdio};

use crate::base::platform;

/// Dropping it calls the clean-up off.
pub struct Watchdog(Option<Child>);

impl Watchdog {
    /// If we die, the process group that `leader` leads is killed.
    pub fn killing_group(leader: &Child) -> Self {
        Self::start(r#"kill -s KILL -- "-$0""#, leader.id().to_string().as_ref())
    }

    /// If we die, this temporary folder is removed.
    pub fn removing(folder: &Path) -> Self {
        // The pause lets another watchdog kill the command that is writing there.
        Self::start(r#"sleep 1; rm -rf -- "$0""#, folder.as_os_str())
    }

    fn start(clean_up: &str, argument: &OsStr) -> Self {
        // Windows itself kills a job whose owner has died.
        if !cfg!(unix) {
            return Self(None);
        }
        let mut shell = platform::shell(&format!("read -r line; {clean_up}"));
        shell.arg(argument).stdin(Stdio::piped());
        shell.stdout(Stdio::null()).stderr(Stdio::null());
        // In our own group it would die of the same signal as we do.
        platform::lead_group(&mut shell);
        // If it can't be started, the work still goes ahead, and only the clean-up is lost.
        Self(shell.spawn().ok())
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        if let Some(shell) = &mut self.0 {
            shell.kill().ok();
            shell.wait().ok();
        }
    }
}
