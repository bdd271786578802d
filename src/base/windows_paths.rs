//! The several spellings that one path has on Windows.
//!
//! These work on text alone, so they compile and are tested on every system.

/// Git Bash's `/c/src` as `C:/src`. `None` for any other path.
pub fn from_git_bash(path: &str) -> Option<String> {
    let on_drives = path.strip_prefix("/cygdrive").unwrap_or(path);
    let on_drives = on_drives.strip_prefix('/')?;
    let (drive, rest) = on_drives.split_once(['/', '\\']).unwrap_or((on_drives, ""));
    is_drive(drive).then(|| format!("{}:/{rest}", drive.to_ascii_uppercase()))
}

/// `C:\src` as Git Bash prints it, which is `/c/src`.
pub fn to_git_bash(path: &str) -> String {
    let path = path.replace('\\', "/");
    match path.split_once(':') {
        Some((drive, rest)) if is_drive(drive) => format!("/{}{rest}", drive.to_ascii_lowercase()),
        _ => path,
    }
}

/// `\\?\C:\src` as `C:\src`, and `\\?\UNC\server\share` as `\\server\share`.
pub fn without_device_prefix(path: &str) -> String {
    let Some(rest) = path.strip_prefix(r"\\?\").or(path.strip_prefix(r"\\.\")) else {
        return path.to_owned();
    };
    if let Some(share) = rest.strip_prefix(r"UNC\") {
        return format!(r"\\{share}");
    }
    match rest.split_once(':') {
        Some((drive, _)) if is_drive(drive) => rest.to_owned(),
        _ => path.to_owned(),
    }
}

/// The file that an absolute path such as `C:\a.txt:notes` names a stream of.
pub fn without_stream(path: &str) -> &str {
    let Some(last_separator) = path.rfind('\\') else {
        return path;
    };
    match path[last_separator..].find(':') {
        Some(colon) => &path[..last_separator + colon],
        None => path,
    }
}

fn is_drive(name: &str) -> bool {
    matches!(name.as_bytes(), [letter] if letter.is_ascii_alphabetic())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_single_letter_is_a_drive_of_git_bash() {
        assert_eq!(from_git_bash("/c/a b/x").unwrap(), "C:/a b/x");
        assert_eq!(from_git_bash("/cygdrive/d").unwrap(), "D:/");
        for other in ["/tmp/x", "c/x", "//c/x", "/1/x", "/", "/é/x"] {
            assert_eq!(from_git_bash(other), None, "{other}");
        }
        assert_eq!(to_git_bash(r"C:\a b\x"), "/c/a b/x");
        assert_eq!(to_git_bash(r"\\server\share\x"), "//server/share/x");
    }

    #[test]
    fn a_prefix_goes_only_where_the_path_can_do_without() {
        assert_eq!(without_device_prefix(r"\\?\C:\x"), r"C:\x");
        assert_eq!(without_device_prefix(r"\\?\UNC\a\b\x"), r"\\a\b\x");
        assert_eq!(without_device_prefix(r"\\.\nul"), r"\\.\nul");
    }

    #[test]
    fn a_stream_belongs_to_its_file() {
        assert_eq!(without_stream(r"C:\a.txt::$DATA"), r"C:\a.txt");
        assert_eq!(without_stream(r"C:\a.txt"), r"C:\a.txt");
    }
}
