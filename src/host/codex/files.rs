//! Where Codex keeps its files.

use std::path::{Path, PathBuf};

use crate::host::adapter::Place;
use crate::host::user_folder;

/// Below the project's root, and below the home folder. Other hosts read it too.
pub const SKILLS_FOLDER: &str = ".agents/skills";

pub fn folder(root: &Path, place: Place) -> Option<PathBuf> {
    match place {
        Place::Project => Some(root.join(".codex")),
        Place::User => user_folder::find("CODEX_HOME", ".codex"),
        Place::Plugin => None,
    }
}

pub fn hook_files(root: &Path, place: Place) -> Vec<PathBuf> {
    Vec::from_iter(folder(root, place).map(|folder| folder.join("hooks.json")))
}

pub fn config(root: &Path, place: Place) -> Option<PathBuf> {
    Some(folder(root, place)?.join("config.toml"))
}

/// A rule in `rules/` can let a command out of the sandbox, unasked.
pub fn settings(root: &Path) -> Vec<PathBuf> {
    let mut entries = Vec::new();
    for folder in [Place::Project, Place::User]
        .into_iter()
        .filter_map(|place| folder(root, place))
    {
        entries.extend(["hooks.json", "config.toml", "rules"].map(|name| folder.join(name)));
    }
    entries
}

pub fn stub_folder(root: &Path, place: Place) -> Option<PathBuf> {
    match place {
        Place::Project => Some(root.join(SKILLS_FOLDER)),
        Place::User => Some(std::env::home_dir()?.join(SKILLS_FOLDER)),
        Place::Plugin => None,
    }
}

/// Where a skill of this name may be defined, the project's places first.
pub fn command_entries(root: &Path, name: &str) -> Vec<PathBuf> {
    let mut folders = Vec::new();
    for place in [Place::Project, Place::User] {
        folders.extend(stub_folder(root, place));
        folders.extend(folder(root, place).map(|folder| folder.join("skills")));
    }
    folders
        .into_iter()
        .map(|folder| folder.join(name))
        .collect()
}
