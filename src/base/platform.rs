//! Everything that differs between operating systems.
//!
//! A function here has the same signature on every platform, so no other module needs a `cfg`.

use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};

/// What `stat` says of a file, enough to tell that it hasn't changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Stat {
    pub size: u64,
    pub modified_ns: i64,
    /// When the inode last changed, which `touch` can't set back.
    pub changed_ns: i64,
    pub executable: bool,
}

#[cfg(unix)]
pub fn stat(metadata: &Metadata) -> Stat {
    use std::os::unix::fs::MetadataExt;
    let nanos =
        |seconds: i64, part: i64| seconds.saturating_mul(1_000_000_000).saturating_add(part);
    Stat {
        size: metadata.len(),
        modified_ns: nanos(metadata.mtime(), metadata.mtime_nsec()),
        changed_ns: nanos(metadata.ctime(), metadata.ctime_nsec()),
        executable: metadata.mode() & 0o100 != 0,
    }
}

#[cfg(not(unix))]
pub fn stat(metadata: &Metadata) -> Stat {
    let modified = metadata.modified().unwrap_or(std::time::UNIX_EPOCH);
    let since_epoch = modified
        .duration_since(std::time::UNIX_EPOCH)
        .unwrap_or_default();
    let nanos = i64::try_from(since_epoch.as_nanos()).unwrap_or_default();
    Stat {
        size: metadata.len(),
        modified_ns: nanos,
        changed_ns: nanos,
        executable: false,
    }
}

pub fn is_executable(path: &Path) -> bool {
    let Ok(metadata) = path.metadata() else {
        return false;
    };
    metadata.is_file() && (cfg!(windows) || stat(&metadata).executable)
}

#[cfg(unix)]
pub fn copy_link(from: &Path, to: &Path) -> std::io::Result<()> {
    fs_err::os::unix::fs::symlink(fs_err::read_link(from)?, to)
}

/// Making a symlink takes a privilege on Windows, so its target is copied.
#[cfg(not(unix))]
pub fn copy_link(from: &Path, to: &Path) -> std::io::Result<()> {
    fs_err::copy(from, to).map(drop)
}

#[cfg(unix)]
pub fn make_link(target: &Path, link: &Path) -> std::io::Result<()> {
    fs_err::os::unix::fs::symlink(target, link)
}

#[cfg(windows)]
pub fn make_link(target: &Path, link: &Path) -> std::io::Result<()> {
    fs_err::os::windows::fs::symlink_file(target, link)
}

#[cfg(unix)]
pub fn path_from_bytes(bytes: Vec<u8>) -> PathBuf {
    use std::os::unix::ffi::OsStringExt;
    std::ffi::OsString::from_vec(bytes).into()
}

#[cfg(not(unix))]
pub fn path_from_bytes(bytes: Vec<u8>) -> PathBuf {
    String::from_utf8_lossy(&bytes).into_owned().into()
}

/// A file's permission bits.
#[cfg(unix)]
pub fn mode(metadata: &Metadata) -> u32 {
    std::os::unix::fs::MetadataExt::mode(metadata) & 0o7777
}

#[cfg(not(unix))]
pub fn mode(_: &Metadata) -> u32 {
    0o644
}

#[cfg(unix)]
pub fn set_mode(path: &Path, mode: u32) -> std::io::Result<()> {
    use std::os::unix::fs::PermissionsExt;
    fs_err::set_permissions(path, std::fs::Permissions::from_mode(mode))
}

#[cfg(not(unix))]
pub fn set_mode(_: &Path, _: u32) -> std::io::Result<()> {
    Ok(())
}

/// Where programs keep a user's settings.
pub fn config_folder() -> Option<PathBuf> {
    let named = |variable| Some(PathBuf::from(std::env::var_os(variable)?));
    let chosen = named("XDG_CONFIG_HOME").filter(|folder| folder.is_absolute());
    if cfg!(windows) {
        return chosen.or_else(|| named("APPDATA"));
    }
    chosen.or_else(|| Some(std::env::home_dir()?.join(".config")))
}

pub fn find_on_path(program: &str) -> Option<PathBuf> {
    which::which(program).ok()
}

/// A POSIX shell running `line`. On Windows that is the one that comes with Git.
pub fn shell(line: &str) -> Command {
    let mut command = Command::new(if cfg!(windows) { "sh" } else { "/bin/sh" });
    command.arg("-c").arg(line);
    command
}

/// Makes the command lead a process group, so that [`kill_group`] reaches whatever it starts.
#[cfg(unix)]
pub fn lead_group(command: &mut Command) {
    std::os::unix::process::CommandExt::process_group(command, 0);
}

#[cfg(not(unix))]
pub fn lead_group(_: &mut Command) {}

#[cfg(unix)]
pub fn kill_group(child: &Child) {
    use rustix::process::{Pid, Signal, kill_process_group};
    // It fails when the group is already gone.
    kill_process_group(Pid::from_child(child), Signal::KILL).ok();
}

#[cfg(not(unix))]
pub fn kill_group(child: &Child) {
    Command::new("taskkill")
        .args(["/T", "/F", "/PID", &child.id().to_string()])
        .output()
        .ok();
}

/// The environment variables that a process was started with.
#[derive(Clone, Debug, Default)]
pub struct Environment {
    /// `NAME=value` entries, each ended by a NUL.
    entries: String,
}

impl Environment {
    pub fn get(&self, name: &str) -> Option<&str> {
        let mut entries = self.entries.split('\0');
        entries.find_map(|entry| entry.strip_prefix(name)?.strip_prefix('='))
    }
}

/// The environments of this process and then of each ancestor. One that we may not read is empty.
/// Only Linux tells them, so elsewhere there are none.
pub fn ancestor_environments() -> Vec<Environment> {
    if !cfg!(target_os = "linux") {
        return Vec::new();
    }
    let mut environments = Vec::new();
    // In a sandbox with its own process ids, our id may name another process in /proc.
    let mut next = Some(PathBuf::from("/proc/self"));
    while let Some(process) = next {
        let bytes = fs_err::read(process.join("environ")).unwrap_or_default();
        let entries = String::from_utf8_lossy(&bytes).into_owned();
        environments.push(Environment { entries });
        next = parent_process(&process);
    }
    environments
}

/// The folder in /proc of the parent of the process that has this folder.
fn parent_process(process: &Path) -> Option<PathBuf> {
    let bytes = fs_err::read(process.join("status")).ok()?;
    let status = String::from_utf8_lossy(&bytes);
    let field = status.lines().find_map(|line| line.strip_prefix("PPid:"))?;
    match field.trim() {
        "0" => None,
        id => Some(Path::new("/proc").join(id)),
    }
}

/// Whether a variable is set to something other than nothing, `0` or `false`.
pub fn is_switched_on(variable: &str) -> bool {
    let value = std::env::var_os(variable).unwrap_or_default();
    let off_values = ["", "0", "false"];
    !off_values.iter().any(|off| value.eq_ignore_ascii_case(off))
}
