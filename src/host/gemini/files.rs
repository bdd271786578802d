//! Where Gemini CLI keeps its files.

use std::path::{Path, PathBuf};

use crate::host::adapter::Place;
use crate::host::user_folder;

pub fn folder(root: &Path, place: Place) -> Option<PathBuf> {
    let above = match place {
        Place::Project => root.to_owned(),
        // The variable stands for the home folder, and not for `.gemini` in it.
        Place::User => user_folder::named_by("GEMINI_CLI_HOME").or_else(std::env::home_dir)?,
        Place::Plugin => return None,
    };
    Some(above.join(".gemini"))
}

pub fn hook_files(root: &Path, place: Place) -> Vec<PathBuf> {
    Vec::from_iter(folder(root, place).map(|folder| folder.join("settings.json")))
}

pub fn trusted_folders(root: &Path) -> Option<PathBuf> {
    Some(folder(root, Place::User)?.join("trustedFolders.json"))
}

pub fn settings(root: &Path) -> Vec<PathBuf> {
    let mut entries = Vec::new();
    for folder in [Place::Project, Place::User]
        .into_iter()
        .filter_map(|place| folder(root, place))
    {
        entries.extend(["settings.json", "commands"].map(|name| folder.join(name)));
    }
    entries.extend(trusted_folders(root));
    entries
}

pub fn stub_folder(root: &Path, place: Place) -> Option<PathBuf> {
    Some(folder(root, place)?.join("commands"))
}

/// Where a command of this name may be defined, the project's place first.
pub fn command_entries(root: &Path, name: &str) -> Vec<PathBuf> {
    let folders = [Place::Project, Place::User]
        .into_iter()
        .filter_map(|place| stub_folder(root, place));
    folders
        .map(|folder| folder.join(format!("{name}.toml")))
        .collect()
}
