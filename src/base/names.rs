//! The names of phasegate's own files in a project. Several layers need them.

use std::path::PathBuf;

use super::platform;

/// The one hand-edited file of a project.
pub const MANIFEST: &str = "phasegate.toml";

/// The folder that holds the run, its journal and its snapshots.
pub const STATE_FOLDER: &str = ".game-state";

/// The manifest that a user keeps for all their projects, whether it is there or not.
pub fn user_manifest() -> Option<PathBuf> {
    Some(platform::config_folder()?.join("phasegate").join(MANIFEST))
}
