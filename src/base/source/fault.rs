//! What can be wrong with a hand-written file.
//!
//! Checks work on parsed values and know nothing of lines, so a [`Fault`] names its place by a path
//! of keys. The file's `Source` later turns faults into a [`LoadError`] that shows the lines.

/// Something wrong with the value at a key path such as `phase/0/write/1`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub at: String,
    pub message: String,
    pub help: Option<String>,
}

impl Fault {
    pub fn new(at: impl Into<String>, message: impl Into<String>) -> Self {
        Self {
            at: at.into(),
            message: message.into(),
            help: None,
        }
    }

    /// A fault for a pattern that doesn't compile. The last line of the regex crate's error is its
    /// cause. The lines above it repeat the pattern, which our own snippet shows.
    pub fn regex(at: impl Into<String>, error: &impl std::fmt::Display) -> Self {
        let error = error.to_string();
        let last_line = error.lines().last().unwrap_or_default();
        let cause = last_line.trim_start_matches("error: ");
        Self::new(at, format!("this is not a valid regex: {cause}"))
            .help("put `\\` before a character such as ( [ { * to match it as it is")
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self {
            help: Some(help.into()),
            ..self
        }
    }
}

/// A file that can't be used as it is written, rendered with a caret under each cause.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct LoadError(pub String);
