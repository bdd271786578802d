//! Where Claude Code keeps its files.

use std::path::{Path, PathBuf};

use crate::base::{disk, paths};
use crate::host::adapter::Place;
use crate::host::user_folder;

pub const SETTINGS: &str = ".claude/settings.json";
/// The settings that also load when Claude Code starts in a subfolder.
pub const LOCAL_SETTINGS: &str = ".claude/settings.local.json";

/// These two are ours, and serve every host. They lie here because the first release put them here.
pub const GAMES_FOLDER: &str = ".claude/games";
pub const BACKUP_FOLDER: &str = ".claude/.phasegate";

pub const MEMORY: [&str; 2] = [".claude/agent-memory", ".claude/agent-memory-local"];
pub const BOOKKEEPING: [&str; 4] = [
    ".claude/.cc-writes",
    ".claude/worktrees",
    ".claude/scheduled_tasks.*",
    BACKUP_FOLDER,
];

pub fn user_folder() -> Option<PathBuf> {
    user_folder::find("CLAUDE_CONFIG_DIR", ".claude")
}

pub fn hook_files(root: &Path, place: Place) -> Vec<PathBuf> {
    match place {
        Place::Project => vec![root.join(SETTINGS), root.join(LOCAL_SETTINGS)],
        Place::User => Vec::from_iter(user_folder().map(|folder| folder.join("settings.json"))),
        Place::Plugin => vec![root.join("hooks/hooks.json")],
    }
}

/// The project's two files, and then the user's.
pub fn settings(root: &Path) -> Vec<PathBuf> {
    let mut files = hook_files(root, Place::Project);
    files.extend(hook_files(root, Place::User));
    files
}

pub fn stub_folder(root: &Path, place: Place) -> Option<PathBuf> {
    match place {
        Place::Project => Some(root.join(".claude/commands")),
        Place::User => Some(user_folder()?.join("commands")),
        Place::Plugin => Some(root.join("commands")),
    }
}

/// Where a command of this name may be defined, in the order in which Claude Code looks.
pub fn command_entries(root: &Path, name: &str) -> Vec<PathBuf> {
    let mut entries = Vec::new();
    for folder in std::iter::once(root.join(".claude")).chain(user_folder()) {
        entries.push(folder.join("skills").join(name));
        entries.push(folder.join(format!("commands/{name}.md")));
    }
    entries
}

/// The folder in which plan mode writes its plans, from the root, if the settings put it in there.
pub fn plans_folder(root: &Path) -> Option<String> {
    const KEY: &str = "plansDirectory";
    let set_in = |file: &PathBuf| {
        let text = disk::read_text(file)
            .ok()
            .filter(|text| text.contains(KEY))?;
        let settings: serde_json::Value = serde_json::from_str(&text).ok()?;
        settings[KEY].as_str().map(PathBuf::from)
    };
    // The local settings win over the project's, and those over the user's.
    let mut files = settings(root);
    files.swap(0, 1);
    let folder = files.iter().find_map(set_in)?;
    paths::relative(root, &paths::resolve(root, &folder))
}
