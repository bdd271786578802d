//! The patches that agents give to an `apply_patch` tool.
//!
//! ```text
//! *** Begin Patch
//! *** Add File: notes.md
//! +a new line
//! *** Delete File: old.py
//! *** Update File: a.py
//! *** Move to: b.py
//! @@ def main():
//! -    return 1
//! +    return 2
//! *** End of File
//! *** End Patch
//! ```
//!
//! Tools differ in what they make of stray spaces. A patch with such spaces is read both ways, and
//! the result has the files of both readings, so that no path that a tool would write is missed.

use std::collections::HashSet;
use std::mem::{Discriminant, discriminant};
use std::path::{Path, PathBuf};

use super::hunk::{Hunk, HunkLine};
use super::write_scope::WriteScope;
use crate::base::paths;

const BEGIN: &str = "*** Begin Patch";
const END: &str = "*** End Patch";
const ADD: &str = "*** Add File:";
const DELETE: &str = "*** Delete File:";
const UPDATE: &str = "*** Update File:";
const MOVE: &str = "*** Move to:";
const END_OF_FILE: &str = "*** End of File";
const ENVIRONMENT: &str = "*** Environment ID:";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Patch {
    pub files: Vec<FilePatch>,
}

/// One section of a patch.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FilePatch {
    /// The path as it was written: absolute, or relative to the folder of the call.
    pub path: PathBuf,
    pub change: PatchChange,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PatchChange {
    /// The file is created, or overwritten if it exists.
    Add {
        content: String,
    },
    Delete,
    Update {
        move_to: Option<PathBuf>,
        hunks: Vec<Hunk>,
    },
}

/// Why a text is not a patch.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line} of the patch: expected {expected}")]
pub struct PatchError {
    /// Counted from 1, in the text as it was given.
    pub line: usize,
    expected: &'static str,
}

impl Patch {
    pub fn parse(text: &str) -> Result<Self, PatchError> {
        let body = body(text)?;
        let strict = read_sections(&body, Spaces::Significant);
        if !body.iter().any(|line| has_stray_spaces(line.text)) {
            return Ok(Self { files: strict? });
        }
        let files = match (strict, read_sections(&body, Spaces::Ignored)) {
            (Ok(strict), Ok(lenient)) => union(strict, lenient),
            (Ok(files), Err(_)) | (Err(_), Ok(files)) => files,
            (Err(error), Err(_)) => return Err(error),
        };
        Ok(Self { files })
    }

    /// Each path that the patch writes or removes, joined to `cwd` but not resolved.
    pub fn targets(&self, cwd: &Path) -> Vec<(PathBuf, WriteScope)> {
        let mut targets = Vec::new();
        let mut add = |path: &Path, scope| {
            let joined = cwd.join(path);
            // A tool may cancel `link/..` itself, where the system would follow the link first.
            let simplified = paths::cancel_parent_parts(&joined);
            if simplified != joined {
                targets.push((simplified, scope));
            }
            targets.push((joined, scope));
        };
        for file in &self.files {
            if let Some(destination) = file.destination() {
                add(destination, WriteScope::File);
                add(&file.path, WriteScope::Removal);
            } else if file.change == PatchChange::Delete {
                add(&file.path, WriteScope::Removal);
            } else {
                add(&file.path, WriteScope::File);
            }
        }
        targets
    }
}

impl FilePatch {
    /// Where the file moves to, if it does.
    fn destination(&self) -> Option<&Path> {
        match &self.change {
            PatchChange::Update { move_to, .. } => move_to.as_deref(),
            PatchChange::Add { .. } | PatchChange::Delete => None,
        }
    }

    /// What the section does to which paths, leaving the content aside.
    fn outline(&self) -> (&Path, Discriminant<PatchChange>, Option<&Path>) {
        (&self.path, discriminant(&self.change), self.destination())
    }
}

/// The sections of `first`, and those of `second` that touch other paths or do something else.
fn union(mut first: Vec<FilePatch>, mut second: Vec<FilePatch>) -> Vec<FilePatch> {
    let known: HashSet<_> = first.iter().map(FilePatch::outline).collect();
    second.retain(|file| !known.contains(&file.outline()));
    first.append(&mut second);
    first
}

#[derive(Clone, Copy)]
struct Line<'a> {
    number: usize,
    text: &'a str,
}

impl Line<'_> {
    fn error(self, expected: &'static str) -> PatchError {
        PatchError {
            line: self.number,
            expected,
        }
    }
}

/// The lines between `*** Begin Patch` and `*** End Patch`.
fn body(text: &str) -> Result<Vec<Line<'_>>, PatchError> {
    let text = text.trim_start_matches('\u{FEFF}').trim_end();
    let lines: Vec<Line> = (1..)
        .zip(text.lines())
        .map(|(number, text)| Line { number, text })
        .collect();
    let mut lines = without_outer_blanks(&lines);
    // Some models wrap the patch in a heredoc, though no shell reads it.
    if let [first, inner @ .., _] = lines
        && first.text.trim_start().starts_with("<<")
    {
        lines = without_outer_blanks(inner);
    }
    let nothing = Line { number: 1, text };
    let (first, rest) = lines.split_first().unwrap_or((&nothing, &[]));
    if first.text.trim() != BEGIN {
        return Err(first.error("`*** Begin Patch`"));
    }
    let (last, body) = rest.split_last().unwrap_or((first, &[]));
    if last.text.trim() != END {
        return Err(last.error("`*** End Patch` as the last line"));
    }
    Ok(body.to_vec())
}

fn without_outer_blanks<'a, 'text>(lines: &'a [Line<'text>]) -> &'a [Line<'text>] {
    let has_text = |line: &Line| !line.text.trim().is_empty();
    let start = lines.iter().position(has_text).unwrap_or_default();
    let end = lines.iter().rposition(has_text).map_or(0, |last| last + 1);
    &lines[start..end]
}

/// What a reading makes of spaces before a header and before its path.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Spaces {
    /// Among hunks, an indented header is a line of context. A path may start with a space.
    Significant,
    Ignored,
}

/// Whether the two readings could differ on this line.
fn has_stray_spaces(line: &str) -> bool {
    if !line.trim_start().starts_with("***") {
        return false;
    }
    let path = line.split_once(": ").map_or("", |(_, path)| path);
    line.starts_with(char::is_whitespace) || path.starts_with(char::is_whitespace)
}

fn read_sections(body: &[Line], spaces: Spaces) -> Result<Vec<FilePatch>, PatchError> {
    let mut files: Vec<FilePatch> = Vec::new();
    for &line in body {
        let current = files.last_mut().map(|file| &mut file.change);
        let is_among_hunks = matches!(current, Some(PatchChange::Update { .. }));
        let header = if is_among_hunks && spaces == Spaces::Significant {
            line.text.trim_end()
        } else {
            line.text.trim()
        };
        if let Some((path, change)) = section_start(header) {
            let path = header_path(path, line, spaces)?;
            files.push(FilePatch { path, change });
            continue;
        }
        match current {
            Some(PatchChange::Update { move_to, hunks }) => match header.strip_prefix(MOVE) {
                Some(path) if move_to.is_none() => {
                    *move_to = Some(header_path(path, line, spaces)?);
                }
                _ => read_hunk_line(hunks, line, header)?,
            },
            _ if header.is_empty() => {}
            Some(PatchChange::Add { content }) => {
                let Some(added) = line.text.strip_prefix('+') else {
                    return Err(line.error("`+` before each line of a new file"));
                };
                content.push_str(added);
                content.push('\n');
            }
            None if header.starts_with(ENVIRONMENT) => {}
            None | Some(PatchChange::Delete) => {
                return Err(line.error("`*** Add File:`, `*** Update File:` or `*** Delete File:`"));
            }
        }
    }
    Ok(files)
}

/// If `header` starts a section: the text that names its path, and its change with no lines yet.
fn section_start(header: &str) -> Option<(&str, PatchChange)> {
    if let Some(path) = header.strip_prefix(ADD) {
        let content = String::new();
        return Some((path, PatchChange::Add { content }));
    }
    if let Some(path) = header.strip_prefix(DELETE) {
        return Some((path, PatchChange::Delete));
    }
    let path = header.strip_prefix(UPDATE)?;
    let change = PatchChange::Update {
        move_to: None,
        hunks: Vec::new(),
    };
    Some((path, change))
}

/// The path in `text`, which is what follows the colon of a header.
fn header_path(text: &str, line: Line, spaces: Spaces) -> Result<PathBuf, PatchError> {
    let path = match spaces {
        Spaces::Significant => text.strip_prefix(' ').unwrap_or(text),
        Spaces::Ignored => text.trim_start(),
    };
    if path.is_empty() {
        return Err(line.error("a path after the colon"));
    }
    Ok(PathBuf::from(path))
}

/// Adds one line of an update to its hunks. `header` is the line as it is compared with markers.
fn read_hunk_line(hunks: &mut Vec<Hunk>, line: Line, header: &str) -> Result<(), PatchError> {
    let unindented = line.text.trim_end();
    if unindented == "@@" || unindented.starts_with("@@ ") {
        hunks.push(Hunk {
            anchor: unindented.strip_prefix("@@ ").map(str::to_owned),
            ..Hunk::default()
        });
        return Ok(());
    }
    // The first hunk needs no `@@`.
    if hunks.is_empty() {
        hunks.push(Hunk::default());
    }
    let last = hunks.len() - 1;
    let hunk = &mut hunks[last];
    if header == END_OF_FILE {
        hunk.at_end_of_file = true;
        return Ok(());
    }
    if hunk.at_end_of_file {
        if header.is_empty() {
            return Ok(());
        }
        return Err(line.error("`@@` or another file after `*** End of File`"));
    }
    let mut characters = line.text.chars();
    let sign = characters.next();
    let text = characters.as_str().to_owned();
    hunk.lines.push(match sign {
        None | Some(' ') => HunkLine::Context(text),
        Some('-') => HunkLine::Removed(text),
        Some('+') => HunkLine::Added(text),
        Some(_) => return Err(line.error("a space, `-`, `+` or `@@` at the start of the line")),
    });
    Ok(())
}
