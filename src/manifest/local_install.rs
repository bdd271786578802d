//! A copy of phasegate that is one of the project's own dependencies.
//!
//! The manifest records where it is, so that `sync` writes the same hooks for every teammate,
//! however each of them has installed phasegate.

use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Deserialize;

use crate::base::source::Fault;

const NODE_MODULES: &str = "node_modules";

/// Where the npm package has the binary. What `node_modules/.bin` has may be a script.
const IN_NODE_MODULES: [&str; 1] = ["phasegate/bin/phasegate"];

/// The second is for teammates on Windows.
const IN_VIRTUALENV: [&str; 2] = ["bin/phasegate", "Scripts/phasegate"];

/// A `node_modules` folder or a virtualenv, as a path from the project's root.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct LocalInstall(String);

impl LocalInstall {
    /// The install that a binary belongs to, if that lies in the project at `root`.
    pub fn of(binary: &Path, root: &Path) -> Option<Self> {
        let inside = binary.strip_prefix(root).ok()?;
        let holds_packages = |folder: &&Path| {
            folder.ends_with(NODE_MODULES) || root.join(folder).join("pyvenv.cfg").is_file()
        };
        // pnpm keeps its packages in further `node_modules` folders below the project's.
        let outermost = inside.ancestors().filter(holds_packages).last()?;
        let install = Self(outermost.to_str()?.replace('\\', "/"));
        let is_usable = install.fault().is_none() && install.files(root).any(|it| it.is_file());
        is_usable.then_some(install)
    }

    pub fn folder(&self) -> &str {
        self.0.trim_end_matches('/')
    }

    /// The paths from the root at which the binary may be, as a shell takes them.
    pub fn binaries(&self) -> impl Iterator<Item = String> {
        let below = if Path::new(self.folder()).ends_with(NODE_MODULES) {
            IN_NODE_MODULES.as_slice()
        } else {
            IN_VIRTUALENV.as_slice()
        };
        below.iter().map(|path| format!("{}/{path}", self.folder()))
    }

    pub fn files(&self, root: &Path) -> impl Iterator<Item = PathBuf> {
        self.binaries().map(|path| root.join(path + EXE_SUFFIX))
    }

    /// The folder goes into the hooks' shell lines, so it may have nothing that a shell expands.
    pub(super) fn fault(&self) -> Option<Fault> {
        let is_plain = |c: char| c.is_alphanumeric() || " ._-+@".contains(c);
        let is_name = |name: &str| !["", ".."].contains(&name) && name.chars().all(is_plain);
        if self.folder().split('/').all(is_name) {
            return None;
        }
        let fault = Fault::new("installed_in", "this is no plain path inside the project");
        Some(fault.help("name a folder such as \"node_modules\" or \".venv\""))
    }
}
