//! The names of phasegate's own files in a project. Several layers need them.

/// The one hand-edited file of a project.
pub const MANIFEST: &str = "phasegate.toml";

/// The folder that holds the run, its journal and its snapshots.
pub const STATE_FOLDER: &str = ".game-state";
