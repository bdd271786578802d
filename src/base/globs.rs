//! Lists of globs over paths relative to the root. Nothing is compiled, so a list costs nothing until it is used.

use std::fmt;

/// Globs that take paths in, and `!globs` that take them out again.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Globs {
    include: Vec<String>,
    exclude: Vec<String>,
}

impl Globs {
    /// Globs that start at the root. A list of exceptions alone excepts them from everything.
    pub fn new<T: AsRef<str>>(globs: impl IntoIterator<Item = T>) -> Self {
        Self::build(globs, str::to_owned)
    }

    /// Globs as in `.gitignore`: one with no slash inside matches at any depth.
    pub fn anywhere<T: AsRef<str>>(globs: impl IntoIterator<Item = T>) -> Self {
        Self::build(globs, |glob| {
            if glob.trim_end_matches('/').contains('/') {
                glob.to_owned()
            } else {
                format!("**/{glob}")
            }
        })
    }

    fn build<T: AsRef<str>>(
        globs: impl IntoIterator<Item = T>,
        anchor: impl Fn(&str) -> String,
    ) -> Self {
        let mut built = Self::default();
        for glob in globs {
            match glob.as_ref().strip_prefix('!') {
                Some(glob) => built.exclude.push(tidy(&anchor(glob))),
                None => built.include.push(tidy(&anchor(glob.as_ref()))),
            }
        }
        if built.include.is_empty() && !built.exclude.is_empty() {
            built.include.push("**".to_owned());
        }
        built
    }

    pub fn matches(&self, path: &str) -> bool {
        self.include.iter().any(|glob| covers(glob, path))
            && !self.exclude.iter().any(|glob| covers(glob, path))
    }

    /// Whether a file of any name could be made in `folder`.
    pub fn matches_inside(&self, folder: &str) -> bool {
        self.matches(format!("{folder}/\u{1}/\u{1}").trim_start_matches('/'))
    }

    /// Whether some matching file could lie below `folder`.
    pub fn leads_through(&self, folder: &str) -> bool {
        self.include.iter().any(|glob| {
            let base = base(glob);
            is_within(base, folder)
                || (is_within(folder, base)
                    && glob[base.len()..].trim_start_matches('/').contains('/'))
        }) || self.matches_inside(folder)
    }

    pub fn is_everything(&self) -> bool {
        self.exclude.is_empty()
            && self
                .include
                .iter()
                .any(|glob| glob == "**" || glob == "**/*")
    }

    pub fn is_empty(&self) -> bool {
        self.include.is_empty()
    }

    pub fn has_exceptions(&self) -> bool {
        !self.exclude.is_empty()
    }

    pub fn included(&self) -> &[String] {
        &self.include
    }
}

impl fmt::Display for Globs {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.include.as_slice() {
            [all] if all == "**" => f.write_str("anything")?,
            some => f.write_str(&some.join(", "))?,
        }
        if self.has_exceptions() {
            write!(f, " except {}", self.exclude.join(", "))
        } else {
            Ok(())
        }
    }
}

fn tidy(glob: &str) -> String {
    let glob = glob.trim_start_matches("./").trim_start_matches('/');
    if glob.ends_with('/') {
        format!("{glob}**")
    } else {
        glob.to_owned()
    }
}

/// A glob that ends in a plain name also covers what is in a folder of that name.
fn covers(glob: &str, path: &str) -> bool {
    // A walk asks this of every file, and the first letter rules most of them out.
    if glob.bytes().next().is_some_and(|first| {
        (first == b'.' || first.is_ascii_alphanumeric()) && !path.as_bytes().starts_with(&[first])
    }) {
        return false;
    }
    let names_a_folder = !glob.rsplit('/').next().is_some_and(is_glob);
    glob == path
        || fast_glob::glob_match(glob, path)
        || names_a_folder
            && path
                .match_indices('/')
                .any(|(end, _)| fast_glob::glob_match(glob, &path[..end]))
}

pub fn is_glob(text: &str) -> bool {
    text.contains(['*', '?', '[', '{'])
}

/// The folders of a glob that come before its first wildcard.
pub fn base(glob: &str) -> &str {
    match glob.find(['*', '?', '[', '{']) {
        Some(wild) => &glob[..glob[..wild].rfind('/').unwrap_or(0)],
        None => glob,
    }
}

/// Whether `path` is `folder` or lies below it.
pub fn is_within(path: &str, folder: &str) -> bool {
    folder.is_empty()
        || path
            .strip_prefix(folder)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// Why `glob` is no glob.
pub fn fault(glob: &str) -> Option<String> {
    if glob.trim_start_matches('!').is_empty() {
        return Some("a glob can't be empty".to_owned());
    }
    fast_glob::validate(glob)
        .err()
        .map(|error| format!("`{glob}` is not a valid glob: {error}"))
}
