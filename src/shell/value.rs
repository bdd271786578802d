//! Text that is known in whole or in part.
//!
//! `src/$NAME.rs` isn't known, but its start is, and that says where a write to it lands. So a
//! value keeps its text as it was written, and the offset from which on that can't be trusted.

use std::path::{Path, is_separator};

use crate::base::platform;

/// By how many bytes a replacement may more than double a value before the result is unknown.
const MAX_GROWTH: usize = 1 << 14;

/// An argument, a variable's value or a command's output.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Value {
    /// An unknown part stands as it was written.
    pub text: String,
    pub unknown_part: Option<UnknownPart>,
    /// The text as a glob, if it has an unquoted wildcard. It is matched against the file system
    /// only when a command's effect depends on the matches.
    pub glob: Option<String>,
}

/// The end of a value, from the first place that isn't known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UnknownPart {
    pub start: usize,
    /// As a path, the value stays below the folder that its known start names.
    pub stays_below: bool,
}

impl UnknownPart {
    const ANYTHING: Self = Self {
        start: 0,
        stays_below: false,
    };
}

impl Value {
    pub fn known(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            ..Self::default()
        }
    }

    /// A path as the shell would print it.
    pub fn of_path(path: &Path) -> Option<Self> {
        platform::path_for_shell(path).map(Self::known)
    }

    /// A value that could be anything.
    pub fn unknown(written: impl Into<String>) -> Self {
        Self {
            unknown_part: Some(UnknownPart::ANYTHING),
            ..Self::known(written)
        }
    }

    /// An unknown value that is at least a relative path with no `..` in it.
    pub fn unknown_name(written: impl Into<String>) -> Self {
        let unknown_part = UnknownPart {
            start: 0,
            stays_below: true,
        };
        Self {
            unknown_part: Some(unknown_part),
            ..Self::known(written)
        }
    }

    pub fn is_known(&self) -> bool {
        self.unknown_part.is_none()
    }

    /// Whether this is an unknown path below a known folder, such as a line that `find src` prints.
    pub fn is_below_known_folder(&self) -> bool {
        self.unknown_part.is_some_and(|part| part.stays_below)
    }

    /// The text, if all of it is known.
    pub fn literal(&self) -> Option<&str> {
        self.is_known().then_some(&self.text)
    }

    /// Whether the value is known to be `text`.
    pub fn is(&self, text: &str) -> bool {
        self.literal() == Some(text)
    }

    pub fn known_start(&self) -> &str {
        match self.unknown_part {
            Some(part) => &self.text[..part.start],
            None => &self.text,
        }
    }

    /// The `name` of `name=value`, if the line determines it.
    pub fn key(&self) -> Option<&str> {
        let (key, _) = self.known_start().split_once('=')?;
        Some(key)
    }

    /// Some path in this folder.
    pub fn unknown_child(&self) -> Self {
        self.join_path(&Self::unknown_name("{}"))
    }

    pub fn join_path(&self, name: &Self) -> Self {
        let mut path = self.without_glob();
        if !path.text.ends_with('/') {
            path.push_str("/");
        }
        path.push(name);
        path
    }

    /// The name under which this path lands when it is copied into a folder.
    pub fn file_name(&self) -> Self {
        let Some(path) = self.literal().filter(|_| self.glob.is_none()) else {
            return Self::unknown_name("*");
        };
        let last_part = path
            .trim_end_matches(is_separator)
            .rsplit(is_separator)
            .next();
        match last_part.unwrap_or_default() {
            ".." => Self::known("."),
            name => Self::known(name),
        }
    }

    /// The value as a variable or a pipe passes it on. By then a glob has become one of its
    /// matches, so it is unknown from its first wildcard.
    pub fn without_glob(&self) -> Self {
        let mut unknown_part = self.unknown_part;
        if self.glob.is_some() && self.is_known() {
            let start = self.text.find(['*', '?', '[']).unwrap_or_default();
            let stays_below = !self.text[start..].contains("..");
            unknown_part = Some(UnknownPart { start, stays_below });
        }
        Self {
            text: self.text.clone(),
            unknown_part,
            glob: None,
        }
    }

    pub fn push_str(&mut self, text: &str) {
        if let Some(part) = &mut self.unknown_part {
            part.stays_below &= !text.contains("..");
        }
        self.text.push_str(text);
    }

    pub fn push(&mut self, other: &Self) {
        let offset = self.text.len();
        self.push_str(&other.text);
        let Some(mut added) = other.unknown_part else {
            return;
        };
        if let Some(part) = &mut self.unknown_part {
            part.stays_below &= added.stays_below;
        } else {
            added.start += offset;
            self.unknown_part = Some(added);
        }
    }

    /// What follows the first `length` bytes, such as the `x` of `--out=x`.
    pub fn after(&self, length: usize) -> Self {
        let unknown_part = self.unknown_part.map(|part| UnknownPart {
            start: part.start.saturating_sub(length),
            ..part
        });
        Self {
            text: self.text[length..].to_owned(),
            unknown_part,
            glob: None,
        }
    }

    pub fn with_suffix(&self, suffix: &str) -> Self {
        let mut value = self.without_glob();
        value.push_str(suffix);
        value
    }

    /// Puts `replacement` in the place of each `placeholder`, as `find -exec` and `xargs -I` do.
    pub fn replace(&self, placeholder: &str, replacement: &Self) -> Self {
        if placeholder.is_empty() || !self.text.contains(placeholder) {
            return self.clone();
        }
        // Many placeholders would multiply the length, at each level of nesting.
        let growth = self.text.matches(placeholder).count() * replacement.text.len();
        if !self.is_known() || growth > self.text.len() + MAX_GROWTH {
            return Self::unknown(&self.text);
        }
        let mut replaced = Self::default();
        for (index, part) in self.text.split(placeholder).enumerate() {
            if index > 0 {
                replaced.push(replacement);
            }
            replaced.push_str(part);
        }
        replaced
    }

    /// Joins values with spaces between them.
    pub fn join(values: &[Self]) -> Self {
        let mut joined = Self::default();
        for (index, value) in values.iter().enumerate() {
            if index > 0 {
                joined.push_str(" ");
            }
            joined.push(&value.without_glob());
        }
        // The start of the first path says nothing about where the others lie.
        if values.len() > 1 && !joined.is_known() {
            joined.unknown_part = Some(UnknownPart::ANYTHING);
        }
        joined
    }

    /// Joins arguments into a script, as `eval` does. A glob stays text, to be read as one again.
    pub fn join_as_script(arguments: &[Self]) -> Self {
        let mut words = arguments.to_vec();
        for word in &mut words {
            word.glob = None;
        }
        Self::join(&words)
    }
}
