//! Where Copilot CLI keeps its files.

use std::path::{Path, PathBuf};

use crate::host::adapter::Place;
use crate::host::{codex, user_folder};

pub fn folder(root: &Path, place: Place) -> Option<PathBuf> {
    match place {
        Place::Project => Some(root.join(".github")),
        Place::User => user_folder::find("COPILOT_HOME", ".copilot"),
        Place::Plugin => None,
    }
}

pub fn hook_files(root: &Path, place: Place) -> Vec<PathBuf> {
    Vec::from_iter(folder(root, place).map(|folder| folder.join("hooks/phasegate.json")))
}

/// The files of its own that can switch every hook off.
pub fn switch_files(root: &Path) -> Vec<PathBuf> {
    [
        ".github/copilot/settings.json",
        ".github/copilot/settings.local.json",
    ]
    .map(|file| root.join(file))
    .into()
}

/// The user's file that lists the trusted folders.
pub fn config(root: &Path) -> Option<PathBuf> {
    Some(folder(root, Place::User)?.join("config.json"))
}

pub fn settings(root: &Path) -> Vec<PathBuf> {
    let folders = [Place::Project, Place::User]
        .into_iter()
        .filter_map(|place| folder(root, place));
    let mut entries: Vec<_> = folders.map(|folder| folder.join("hooks")).collect();
    entries.extend(switch_files(root));
    entries.extend(config(root));
    entries
}

pub fn stub_folder(root: &Path, place: Place) -> Option<PathBuf> {
    Some(folder(root, place)?.join("skills"))
}

/// Where a command of this name may be defined, in the order in which Copilot CLI looks.
pub fn command_entries(root: &Path, name: &str) -> Vec<PathBuf> {
    let skills = [".github/skills", codex::SKILLS_FOLDER, ".claude/skills"];
    let mut entries: Vec<_> = skills
        .iter()
        .map(|folder| root.join(folder).join(name))
        .collect();
    entries.push(root.join(format!(".claude/commands/{name}.md")));
    entries.extend(stub_folder(root, Place::User).map(|folder| folder.join(name)));
    entries
}
