//! What a tool call does, in our own terms and with resolved paths.

mod invocation;

use std::path::{Path, PathBuf};

pub use invocation::Invocation;

/// One effect of a tool call. A call is a list of these, in the order in which they can happen.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Action {
    /// The host's tool of this name is used.
    Tool(String),
    /// A program is started. What it does follows as further actions; one that only reads has none.
    Command(Invocation),
    /// A known path changes. The path is absolute, with `..` and symlinks resolved.
    Write { path: PathBuf, reach: WriteScope },
    /// Files change, and the line doesn't say which.
    UnnamedWrite {
        /// The command or redirection, in a few words: `cargo fmt`, `> "$X"`.
        what: String,
        /// What would pass in its place, as a sentence.
        instead: String,
        /// A resolved folder that holds all of the change, where one is known.
        within: Option<PathBuf>,
    },
    /// Something runs whose effect can't be told beforehand.
    Unknown { what: String },
    /// Something is left running after the call returns.
    Detach,
    /// A worktree is created or entered.
    Worktree,
    /// Text reaches an agent as if it were typed: a scheduled prompt, a skill call, a nested agent.
    Prompt(String),
}

/// How much of a path a write touches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WriteScope {
    /// This one file.
    File,
    /// An empty folder is made.
    Folder,
    /// The path, and any file below it, may be created or changed.
    Tree,
    /// The path goes away, with everything below it.
    Removal,
}

impl Action {
    pub fn written(&self) -> Option<&Path> {
        if let Self::Write { path, .. } = self {
            Some(path)
        } else {
            None
        }
    }

    /// The path that it writes, or the folder that it is known to write in.
    pub fn write_location(&self) -> Option<&Path> {
        if let Self::UnnamedWrite { within, .. } = self {
            within.as_deref()
        } else {
            self.written()
        }
    }

    pub fn command(&self) -> Option<&Invocation> {
        if let Self::Command(command) = self {
            Some(command)
        } else {
            None
        }
    }

    pub fn may_write(&self) -> bool {
        matches!(self, Self::Write { .. } | Self::Worktree) || self.has_unknown_effect()
    }

    /// Whether only a look at the files afterwards can tell what it did.
    pub fn has_unknown_effect(&self) -> bool {
        matches!(self, Self::UnnamedWrite { .. } | Self::Unknown { .. })
    }
}
