//! The JSON that Claude Code sends to a status line's command.

use std::io::Read;
use std::path::{Path, PathBuf};

use serde::Deserialize;

const MAX_BYTES: u64 = 1 << 20;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct StatusLineInput {
    cwd: Option<PathBuf>,
    workspace: Workspace,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Workspace {
    current_dir: Option<PathBuf>,
    project_dir: Option<PathBuf>,
}

impl StatusLineInput {
    /// Input that can't be read counts as none.
    pub fn read(input: impl Read) -> Self {
        let mut bytes = Vec::with_capacity(8 << 10);
        input.take(MAX_BYTES).read_to_end(&mut bytes).ok();
        serde_json::from_slice(&bytes).unwrap_or_default()
    }

    pub fn cwd(&self) -> Option<&Path> {
        self.cwd
            .as_deref()
            .or(self.workspace.current_dir.as_deref())
    }

    pub fn starting_folder(&self) -> Option<&Path> {
        self.workspace.project_dir.as_deref()
    }
}
