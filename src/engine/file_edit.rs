//! Works out a file's text before and after an edit, so that rules can judge the added lines.
//!
//! Hosts also match text loosely, as with other indentation or curly quotes. Where we can't repeat
//! an edit, its old and new fragments stand in for the whole file, so the new text is still judged.

use std::path::{Path, PathBuf};

use crate::action::{self, Patch, PatchChange};
use crate::base::{disk, paths};
use crate::rules::{self, Edit};

#[derive(Clone)]
pub struct FileEdit {
    pub path: PathBuf,
    pub content: Content,
    /// Once the edit has landed, the file or cell as it was, if the host says.
    pub original: Option<String>,
}

#[derive(Clone)]
pub enum Content {
    Whole(String),
    Replacements(Vec<Replacement>),
    /// A notebook's cell. A new one has no id.
    Cell {
        id: Option<String>,
        source: String,
    },
    /// The call doesn't say.
    Unstated,
}

#[derive(Clone)]
pub struct Replacement {
    pub old: String,
    pub new: String,
    pub everywhere: bool,
}

impl FileEdit {
    /// Before the edit lands. `file` is where it will, and `name` is what the rules call that.
    pub fn proposed(&self, file: &Path, name: &str) -> Vec<Edit> {
        let before = || disk::read_text(file).unwrap_or_default();
        match &self.content {
            Content::Whole(after) => Edit::of_file(name, before(), after.clone()),
            Content::Replacements(replacements) => replaced(name, before(), replacements),
            Content::Cell { id, source } => {
                let old = id.as_ref().and_then(|id| rules::cell_source(&before(), id));
                vec![cell(name, id.as_deref(), old, source)]
            }
            Content::Unstated => Vec::new(),
        }
    }

    /// After the edit has landed.
    pub fn landed(&self, file: &Path, name: &str) -> Vec<Edit> {
        let after = || disk::read_text(file).unwrap_or_default();
        let original = self.original.clone();
        match &self.content {
            Content::Whole(after) => {
                Edit::of_file(name, original.unwrap_or_default(), after.clone())
            }
            Content::Replacements(replacements) => match original {
                Some(before) => replaced(name, before, replacements),
                None => reversed(name, after(), replacements),
            },
            Content::Cell { id, source } => {
                let old = original.filter(|_| id.is_some());
                vec![cell(name, id.as_deref(), old, source)]
            }
            Content::Unstated => Edit::of_file(name, String::new(), after()),
        }
    }
}

/// What a patch would do to the files for which `wanted` gives a name.
pub fn proposed_by_patch(
    patch: &Patch,
    cwd: &Path,
    wanted: &dyn Fn(&Path) -> Option<String>,
) -> Vec<Edit> {
    let mut edits = Vec::new();
    for file in &patch.files {
        let source = paths::resolve(cwd, &file.path);
        let target = match &file.change {
            PatchChange::Update {
                move_to: Some(to), ..
            } => paths::resolve(cwd, to),
            _ => source.clone(),
        };
        let Some(name) = wanted(&target) else {
            continue;
        };
        let before = disk::read_text(&source).unwrap_or_default();
        match &file.change {
            PatchChange::Add { content } => {
                edits.extend(Edit::of_file(&name, before, content.clone()))
            }
            PatchChange::Update { hunks, .. } => match action::apply_hunks(&before, hunks) {
                Some(after) => edits.extend(Edit::of_file(&name, before, after)),
                None => edits.extend(
                    hunks
                        .iter()
                        .map(|hunk| Edit::new(&name, None, hunk.old_text(), hunk.new_text())),
                ),
            },
            PatchChange::Delete => {}
        }
    }
    edits
}

fn cell(name: &str, id: Option<&str>, old: Option<String>, source: &str) -> Edit {
    let id = id.unwrap_or("new").to_owned();
    Edit::new(name, Some(id), old.unwrap_or_default(), source.to_owned())
}

fn replaced(name: &str, before: String, replacements: &[Replacement]) -> Vec<Edit> {
    let mut after = Some(before.replace("\r\n", "\n"));
    for Replacement {
        old,
        new,
        everywhere,
    } in replacements
    {
        after = after.and_then(|text| replace(&text, old, new, *everywhere));
    }
    match after {
        Some(after) => Edit::of_file(name, before, after),
        None => fragments(name, replacements),
    }
}

/// Gets the old text back by undoing the replacements, last first.
fn reversed(name: &str, after: String, replacements: &[Replacement]) -> Vec<Edit> {
    let mut before = Some(after.replace("\r\n", "\n"));
    for Replacement {
        old,
        new,
        everywhere,
    } in replacements.iter().rev()
    {
        before = before.and_then(|text| replace(&text, new, old, *everywhere));
    }
    match before {
        Some(before) => Edit::of_file(name, before, after),
        None => fragments(name, replacements),
    }
}

fn fragments(name: &str, replacements: &[Replacement]) -> Vec<Edit> {
    let edit = |one: &Replacement| Edit::new(name, None, one.old.clone(), one.new.clone());
    replacements.iter().map(edit).collect()
}

/// `None` if `old` isn't there. Like the hosts, it takes CRLF for LF.
fn replace(text: &str, old: &str, new: &str, everywhere: bool) -> Option<String> {
    let old = old.replace("\r\n", "\n");
    let times = if everywhere && !old.is_empty() {
        usize::MAX
    } else {
        1
    };
    text.contains(&old).then(|| text.replacen(&old, new, times))
}
