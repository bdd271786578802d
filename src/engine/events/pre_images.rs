//! Keeps the files that a shell line or a patch is about to write, as they were before it.
//!
//! Only with those can the rules tell afterwards which lines the call added. A file is only kept if
//! some rule is about it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::action::{Action, PatchChange, WriteScope};
use crate::base::{disk, paths, text};
use crate::engine::call::{self, Call};
use crate::engine::project::Project;
use crate::rules::Edit;

#[derive(Default, Serialize, Deserialize)]
struct PreImages {
    /// Each path, and its text.
    files: Vec<(String, String)>,
    /// Digests of the files that the call removes. Text that is only moved is not added.
    removed: Vec<String>,
}

pub fn save(project: &Project, call: &Call, actions: &[Action]) -> Result<()> {
    for checkout in written_siblings(project, actions).iter().chain([project]) {
        save_in(checkout, call, actions)?;
    }
    Ok(())
}

/// The rules hold in every checkout of the repository.
fn written_siblings(project: &Project, actions: &[Action]) -> Vec<Project> {
    let mut siblings: Vec<Project> = Vec::new();
    let has_rules = || project.manifest().is_ok_and(|it| !it.rule.is_empty());
    for file in actions.iter().filter_map(Action::written) {
        let is_known = siblings.iter().any(|it| file.starts_with(it.path()));
        if !is_known && has_rules() {
            siblings.extend(project.sibling_holding(file));
        }
    }
    siblings
}

fn save_in(project: &Project, call: &Call, actions: &[Action]) -> Result<()> {
    let ruled = ruled_paths(project, actions);
    // A state folder would make a project of a folder that is none.
    if ruled.is_empty() || !project.is_set_up() {
        return Ok(());
    }
    let read = |path: &str| disk::read_text(&project.path().join(path));
    let sources = move_sources(project, actions);
    let mut images = PreImages::default();
    for path in ruled {
        let text = read(sources.get(&path).unwrap_or(&path)).unwrap_or_default();
        images.files.push((path, text));
    }
    for (path, scope) in call::written_paths(project.path(), actions) {
        if scope == WriteScope::Removal
            && let Ok(text) = read(&path)
        {
            images.removed.push(text::digest(text.as_bytes()));
        }
    }
    project.store().create_folder()?;
    Ok(disk::write(
        &file(project, call),
        &serde_json::to_vec(&images)?,
    )?)
}

/// What the call did to those files. If its start wasn't seen, the last commit stands in for them.
pub fn edits(project: &Project, call: &Call, actions: &[Action]) -> Vec<Edit> {
    let siblings = written_siblings(project, actions);
    let mut edits = edits_in(project, call, actions);
    edits.retain(|edit| {
        let file = project.file(&edit.path);
        !siblings
            .iter()
            .any(|it| file.starts_with(it.path()) && it.path().starts_with(project.path()))
    });
    for sibling in &siblings {
        edits.extend(edits_in(sibling, call, actions));
    }
    edits
}

fn edits_in(project: &Project, call: &Call, actions: &[Action]) -> Vec<Edit> {
    let saved = disk::read(&file(project, call)).ok();
    let saved = saved.and_then(|bytes| serde_json::from_slice(&bytes).ok());
    let PreImages { files, removed } = saved.unwrap_or_else(|| as_committed(project, actions));

    let mut edits = Vec::new();
    for (path, before) in files {
        let Ok(after) = disk::read_text(&project.file(&path)) else {
            continue;
        };
        let was_moved = removed.contains(&text::digest(after.as_bytes()));
        let is_binary = after.contains('\0');
        if after != before && !is_binary && !was_moved {
            edits.extend(Edit::of_file(&path, before, after));
        }
    }
    edits
}

/// They are kept until the next prompt, since a call's end may be delivered twice.
pub fn clear(project: &Project) {
    fs_err::remove_dir_all(folder(project)).ok();
}

fn as_committed(project: &Project, actions: &[Action]) -> PreImages {
    let mut images = PreImages::default();
    for path in ruled_paths(project, actions) {
        let committed = project
            .root()
            .git()
            .and_then(|git| git.content("HEAD", &path));
        images
            .files
            .push((path, disk::decode(&committed.unwrap_or_default())));
    }
    images
}

/// The files that are known to be written, and that some rule is about.
fn ruled_paths(project: &Project, actions: &[Action]) -> BTreeSet<String> {
    let rules = || {
        project
            .manifest()
            .map_or(&[][..], |manifest| &manifest.rule)
    };
    let written = call::written_paths(project.path(), actions);
    let with_content =
        written.filter(|(_, scope)| matches!(scope, WriteScope::File | WriteScope::Tree));
    let paths = with_content.map(|(path, _)| path);
    paths
        .filter(|path| rules().iter().any(|rule| rule.applies_to(path)))
        .collect()
}

/// For each file that a patch moves, where it comes from.
fn move_sources(project: &Project, actions: &[Action]) -> BTreeMap<String, String> {
    let mut sources = BTreeMap::new();
    for action in actions {
        let Action::Patch { cwd, patch } = action else {
            continue;
        };
        let name = |path| project.display(&paths::resolve(cwd, path));
        for file in &patch.files {
            if let PatchChange::Update {
                move_to: Some(target),
                ..
            } = &file.change
            {
                sources.insert(name(target), name(&file.path));
            }
        }
    }
    sources
}

fn folder(project: &Project) -> PathBuf {
    project.store().folder().join("before")
}

fn file(project: &Project, call: &Call) -> PathBuf {
    folder(project).join(text::digest(call.id.as_bytes()))
}
