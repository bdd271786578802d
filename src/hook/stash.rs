//! The files that a shell line is about to write, kept so that the rules can tell afterwards which lines it added.

use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{Call, call};
use crate::action::{Action, WriteScope};
use crate::base::{disk, text};
use crate::project::Project;
use crate::rules::Edit;

#[derive(Serialize, Deserialize)]
struct Stash {
    /// Each path, and its text.
    files: Vec<(String, String)>,
    /// Digests of the files that it removes: what is only moved is not added.
    removed: Vec<String>,
}

fn folder(project: &Project) -> PathBuf {
    project.store.folder.join("before")
}

fn file(project: &Project, call: &Call) -> PathBuf {
    folder(project).join(text::digest(call.id.as_bytes()))
}

/// The files that are known to be written, and that some rule is about.
fn of_interest(project: &Project, actions: &[Action]) -> Vec<String> {
    let is_ruled = |path: &str| {
        project
            .config()
            .is_ok_and(|config| config.rule.iter().any(|rule| rule.applies_to(path)))
    };
    let written = call::written(project, actions).filter(|(path, reach)| {
        matches!(reach, WriteScope::File | WriteScope::Tree) && is_ruled(path)
    });
    written
        .map(|(path, _)| path)
        .collect::<std::collections::BTreeSet<_>>()
        .into_iter()
        .collect()
}

pub fn keep(project: &Project, call: &Call, actions: &[Action]) -> Result<()> {
    let paths = of_interest(project, actions);
    if paths.is_empty() {
        return Ok(());
    }
    let read = |path: &str| disk::read_text(&project.path().join(path));
    let removed =
        call::written(project, actions).filter(|(_, reach)| *reach == WriteScope::Removal);
    let stash = Stash {
        files: paths
            .into_iter()
            .map(|path| (read(&path).unwrap_or_default(), path))
            .map(|(text, path)| (path, text))
            .collect(),
        removed: removed
            .filter_map(|(path, _)| Some(text::digest(read(&path).ok()?.as_bytes())))
            .collect(),
    };
    project.store.prepare()?;
    Ok(disk::write(
        &file(project, call),
        &serde_json::to_vec(&stash)?,
    )?)
}

/// What the line did to those files. If its start wasn't seen, they are compared with the last commit.
pub fn edits(project: &Project, call: &Call, actions: &[Action]) -> Vec<Edit> {
    let kept = disk::read(&file(project, call))
        .ok()
        .and_then(|bytes| serde_json::from_slice(&bytes).ok());
    let Stash { files, removed } = kept.unwrap_or_else(|| {
        let committed = |path: &str| {
            project
                .root
                .git
                .as_ref()?
                .content("HEAD", path)
                .map(|bytes| disk::decode(&bytes))
        };
        let files = of_interest(project, actions)
            .into_iter()
            .map(|path| (committed(&path).unwrap_or_default(), path));
        Stash {
            files: files.map(|(text, path)| (path, text)).collect(),
            removed: Vec::new(),
        }
    });
    let edits = files.into_iter().filter_map(|(path, before)| {
        let after = disk::read_text(&project.path().join(&path)).ok()?;
        let is_new_text = after != before
            && !after.contains('\0')
            && !removed.contains(&text::digest(after.as_bytes()));
        is_new_text.then(|| Edit::of_file(&path, before, after))
    });
    edits.flatten().collect()
}

/// Each is kept until the next prompt, since an event may be delivered twice.
pub fn clear(project: &Project) {
    fs_err::remove_dir_all(folder(project)).ok();
}
