//! The reader's tests, and the small project in which they read their lines.

mod cases;
mod commands;
mod limits;
mod program;
mod properties;
mod table;

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::file_system::TMPDIR;
use super::{Context, Program, TooComplex, read};
use crate::action::{Action, Role, WriteScope};
use crate::base::paths;

const HOME: &str = "/no-such-home";

/// A small git project in which lines are read. None is ever run.
struct Project {
    _folder: TempDir,
    root: PathBuf,
    programs: Vec<Program>,
}

impl Project {
    fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let root = paths::resolve(folder.path(), Path::new(""));
        for name in [".git", "src"] {
            fs::create_dir(root.join(name)).unwrap();
        }
        for name in [
            "src/lib.rs",
            "src/main.py",
            "README.md",
            "Cargo.toml",
            "package.json",
        ] {
            fs::write(root.join(name), "").unwrap();
        }
        Self {
            _folder: folder,
            root,
            programs: Vec::new(),
        }
    }

    fn read(&self, line: &str) -> Result<Vec<Action>, TooComplex> {
        let context = Context {
            cwd: &self.root,
            home: Some(Path::new(HOME)),
            programs: &self.programs,
            marker_variables: &["CLAUDECODE", "CODEX_THREAD_ID"],
            git_alias: |_, name| (name == "up").then(|| "push origin HEAD".to_owned()),
            is_cache_name: |name| name == "__pycache__" || name.ends_with(".pyc"),
        };
        read(line, &context)
    }

    /// All but the commands, as in `write a, unnamed in src, unknown`.
    fn effects(&self, line: &str) -> String {
        let actions = self.read(line).unwrap();
        let mut effects: Vec<_> = actions.iter().filter_map(|it| self.effect(it)).collect();
        effects.dedup();
        effects.join(", ")
    }

    fn effect(&self, action: &Action) -> Option<String> {
        Some(match action {
            Action::Command(command) if matches!(command.role, Role::StandsFor(_)) => {
                format!("as {} {}", command.program, command.args.join(" "))
            }
            Action::Tool(_) | Action::Command(_) => return None,
            Action::Write { path, reach } => {
                let verb = match reach {
                    WriteScope::File => "write",
                    WriteScope::Folder => "folder",
                    WriteScope::Tree => "tree",
                    WriteScope::Removal => "remove",
                };
                format!("{verb} {}", self.show(path))
            }
            Action::UnnamedWrite {
                within: Some(folder),
                ..
            } => format!("unnamed in {}", self.show(folder)),
            Action::UnnamedWrite { within: None, .. } => "unnamed anywhere".to_owned(),
            Action::Unknown { .. } => "unknown".to_owned(),
            Action::Patch { cwd, .. } => format!("patch in {}", self.show(cwd)),
            Action::InteractiveShell { .. } => "interactive".to_owned(),
            Action::Detach => "detach".to_owned(),
            Action::Worktree => "worktree".to_owned(),
            Action::Prompt(text) => format!("prompt {text}"),
        })
    }

    fn show(&self, path: &Path) -> String {
        match paths::relative(&self.root, path) {
            Some(below) if below.is_empty() => ".".to_owned(),
            Some(below) => below,
            // On macOS, /tmp is a link into /private.
            None => path
                .to_string_lossy()
                .trim_start_matches("/private")
                .replace(TMPDIR, "$TMPDIR")
                .replace(HOME, "~"),
        }
    }

    #[track_caller]
    fn check(&self, cases: &[(&str, &str)]) {
        let mut wrong = Vec::new();
        for (line, wanted) in cases {
            let found = self.effects(line);
            if found != *wanted {
                wrong.push(format!("{line}\n  wanted: {wanted}\n  found:  {found}"));
            }
        }
        assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
    }
}
