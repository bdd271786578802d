//! Text that is known in whole or in part.

/// An argument, a variable's value or a command's output.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Value {
    /// An unknown part stands as it was written.
    pub text: String,
    pub unknown_part: Option<UnknownPart>,
    /// The text as a glob, if it has an unquoted wildcard. It is matched only when something writes to it.
    pub glob: Option<String>,
}

/// Where a value stops being known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UnknownPart {
    pub at: usize,
    /// As a path, the value stays below the folder that its known start names.
    pub bounded: bool,
}

impl Value {
    pub fn known(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            ..Self::default()
        }
    }

    pub fn unknown(written: impl Into<String>) -> Self {
        Self {
            unknown_part: Some(UnknownPart {
                at: 0,
                bounded: false,
            }),
            ..Self::known(written)
        }
    }

    /// A relative path that doesn't climb.
    pub fn unknown_name(written: impl Into<String>) -> Self {
        Self {
            unknown_part: Some(UnknownPart {
                at: 0,
                bounded: true,
            }),
            ..Self::known(written)
        }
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

    /// The last part of a path.
    pub fn name(&self) -> Self {
        match self
            .without_glob()
            .literal()
            .and_then(|path| path.trim_end_matches('/').rsplit('/').next())
        {
            Some("..") => Self::known("."),
            Some(name) => Self::known(name),
            None => Self::unknown_name("*"),
        }
    }

    /// The value as it is passed on in a variable or a pipe, where a glob has become one of its matches.
    pub fn without_glob(&self) -> Self {
        let mut value = Self {
            text: self.text.clone(),
            unknown_part: self.unknown_part,
            glob: None,
        };
        if self.glob.is_some() && self.unknown_part.is_none() {
            let at = self.text.find(['*', '?', '[']).unwrap_or_default();
            value.unknown_part = Some(UnknownPart {
                at,
                bounded: !self.text[at..].contains(".."),
            });
        }
        value
    }

    pub fn literal(&self) -> Option<&str> {
        self.unknown_part.is_none().then_some(&self.text)
    }

    pub fn is(&self, text: &str) -> bool {
        self.literal() == Some(text)
    }

    pub fn known_start(&self) -> &str {
        self.unknown_part
            .map_or(&self.text, |unknown_part| &self.text[..unknown_part.at])
    }

    pub fn push_str(&mut self, text: &str) {
        if let Some(unknown_part) = &mut self.unknown_part {
            unknown_part.bounded &= !text.contains("..");
        }
        self.text.push_str(text);
    }

    pub fn push(&mut self, other: &Self) {
        let at = self.text.len();
        self.push_str(&other.text);
        if let Some(next) = other.unknown_part {
            self.unknown_part
                .get_or_insert(UnknownPart {
                    at: at + next.at,
                    bounded: true,
                })
                .bounded &= next.bounded;
        }
    }

    /// What follows the first `length` bytes: the `x` of `--out=x`.
    pub fn after(&self, length: usize) -> Self {
        let unknown_part = self.unknown_part.map(|unknown_part| UnknownPart {
            at: unknown_part.at.saturating_sub(length),
            ..unknown_part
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

    /// With `by` in the place of each `mark`, as `find -exec` and `xargs -I` do it.
    pub fn replace(&self, mark: &str, by: &Self) -> Self {
        if mark.is_empty() || !self.text.contains(mark) {
            return self.clone();
        }
        // Many marks would multiply the length, at each level of nesting.
        if self.unknown_part.is_some()
            || self.text.matches(mark).count() * by.text.len() > self.text.len() + (1 << 14)
        {
            return Self::unknown(&self.text);
        }
        let mut value = Self::default();
        for (index, part) in self.text.split(mark).enumerate() {
            if index > 0 {
                value.push(by);
            }
            value.push_str(part);
        }
        value
    }

    pub fn join(values: &[Self], separator: &str) -> Self {
        let mut joined = Self::default();
        for (index, value) in values.iter().enumerate() {
            joined.push_str(if index > 0 { separator } else { "" });
            joined.push(&value.without_glob());
        }
        // Several paths have no one bound.
        if let Some(unknown_part) = joined.unknown_part.as_mut().filter(|_| values.len() > 1) {
            *unknown_part = UnknownPart {
                at: 0,
                bounded: false,
            };
        }
        joined
    }
}
