use std::path::{Path, PathBuf};

/// What the use cases need to know of the agent's host. A second agent is one more implementation.
pub trait Host: Sync {
    /// The files in which hooks are configured for this project, the user's too.
    fn settings_files(&self, root: &Path) -> Vec<PathBuf>;

    /// What the text of a settings file does to hooks.
    fn wiring(&self, settings: &str) -> Wiring;

    fn stub_folders(&self, root: &Path) -> Vec<PathBuf>;

    fn is_stub(&self, path: &Path) -> bool;

    /// Whether a slash command of this name is somebody else's, or one that the model may invoke.
    fn is_foreign_command(&self, root: &Path, name: &str) -> bool;

    /// Globs of the files that the host keeps in a checkout, which are no part of the code.
    fn own_files(&self) -> &'static [&'static str];

    /// The variable that the host sets for all that it starts.
    fn marker_variable(&self) -> &'static str;

    /// The sessions from whose agent's shell this process descends, whatever its own environment says.
    fn agent_sessions_above(&self) -> Vec<String>;

    /// The event that a script rule gets when `lint` runs it on a file.
    fn edit_event(&self, root: &Path, file: &Path) -> Vec<u8>;
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Wiring {
    /// Everything that bears on anyone's hooks, in a form to compare. `None` where nothing does.
    pub all: Option<String>,
    /// The same, for our hooks alone.
    pub ours: String,
    pub switches_on: bool,
    pub switches_all_off: bool,
    pub switches_plugin_off: bool,
}
