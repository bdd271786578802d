//! Turns what a command does into actions, with resolved paths.

use std::path::{Path, PathBuf};

use super::reader::{Outcome, Reader};
use super::scope::Folders;
use super::syntax::abbreviate;
use super::value::Value;
use crate::action::{Action, Invocation, WriteScope};

/// A glob with more matches than this is a write to an unknown target.
pub const MAX_MATCHES: usize = 2048;
/// No longer path can be opened.
const MAX_PATH: usize = 4096;
/// A look at the file system costs about this many steps for each part of the path.
const STEPS_PER_PART: usize = 8;

const DEVICES: [&str; 8] = [
    "null", "stdout", "stderr", "stdin", "tty", "zero", "full", "fd",
];
const TEMPORARY_FOLDERS: [&str; 4] = ["/tmp", "/var/tmp", "/private/tmp", "/private/var/tmp"];
pub const NAME_THE_PATH: &str = "Name each path in full, so that it can be judged.";

impl Reader<'_> {
    pub fn command(&mut self, program: &str, args: &[Value]) {
        self.budget.spend_on_values(args);
        let args = args.iter().map(|arg| arg.text.clone()).collect();
        self.actions.push(Action::Command(Invocation {
            program: program.to_owned(),
            args,
        }));
    }

    pub fn unknown(&mut self, what: &str) -> Outcome {
        self.actions.push(Action::Unknown {
            what: abbreviate(what),
        });
        Outcome::EITHER
    }

    pub fn unnamed_write(&mut self, what: &str, instead: &str, within: Option<PathBuf>) -> Outcome {
        self.actions.push(Action::UnnamedWrite {
            what: abbreviate(what),
            instead: instead.to_owned(),
            within,
        });
        Outcome::EITHER
    }

    /// A change somewhere in the project that the command runs in.
    pub fn unnamed_write_in_project(
        &mut self,
        what: &str,
        instead: &str,
        args: &[Value],
    ) -> Outcome {
        let is_moved = ["GIT_DIR", "GIT_WORK_TREE"]
            .iter()
            .any(|name| self.scope.get(name).is_some());
        let cwd = self.resolve_one(&Value::known(".")).filter(|_| !is_moved);
        let project = cwd.map(|cwd| self.file_system.project(&cwd).to_owned());
        let within = project.filter(|project| args.iter().all(|arg| self.stays_in(project, arg)));
        self.unnamed_write(what, instead, within)
    }

    /// Whether an argument can't lead a tool from `project` to another one.
    fn stays_in(&mut self, project: &Path, arg: &Value) -> bool {
        let Some(text) = arg.literal() else {
            return false;
        };
        let path = text.split_once('=').map_or(text, |(_, path)| path);
        if !Path::new(path).has_root() && !path.split('/').any(|part| part == "..") {
            return true;
        }
        self.resolve_one(&Value::known(path)).is_some_and(|place| {
            place.starts_with(project)
                || self.is_scratch(&place) && self.file_system.checkout(&place).is_none()
        })
    }

    /// A change to files at or below `target`, without saying which.
    pub fn unnamed_write_below(&mut self, what: &str, instead: &str, target: &Value) {
        let target = target.without_glob();
        let start = target.known_start();
        let folder = if target.unknown_part.is_none() {
            start
        } else {
            &start[..start.rfind('/').map_or(0, |at| at + 1)]
        };
        let place = self.resolve_one(&Value::known(if folder.is_empty() { "." } else { folder }));
        let is_bounded = target
            .unknown_part
            .is_none_or(|unknown_part| unknown_part.bounded);
        // `/tmp/$name` could climb into the project, but nearly never does: it is watched, not refused.
        if !folder.is_empty()
            && target.unknown_part.is_some()
            && place.as_deref().is_some_and(|place| self.is_scratch(place))
        {
            self.unknown(what);
        } else {
            self.unnamed_write(what, instead, place.filter(|_| is_bounded));
        }
    }

    fn is_scratch(&self, place: &Path) -> bool {
        let start = self.file_system.resolve(self.context.cwd, Path::new(""));
        let project = self.file_system.project(&start);
        let holds_project = project.starts_with(place)
            && !TEMPORARY_FOLDERS.iter().any(|top| place == Path::new(top));
        TEMPORARY_FOLDERS.iter().any(|top| place.starts_with(top))
            && !place.starts_with(project)
            && !holds_project
    }

    /// The resolved paths that a known value may name, one for each folder that the shell may be in.
    pub fn resolve_all(&mut self, value: &Value, follows_link: bool) -> Vec<PathBuf> {
        let Some(text) = value.literal().filter(|text| text.len() <= MAX_PATH) else {
            return Vec::new();
        };
        let path = Path::new(text);
        let folders = if path.has_root() {
            Folders::from([self.context.cwd.to_owned()])
        } else {
            self.scope.cwd.clone()
        };
        // With a slash at its end, even `rm` goes through a link.
        let follows_link = follows_link || text.ends_with('/') || text.ends_with("/.");
        let resolve = |cwd: &PathBuf| {
            let parts = cwd.components().count() + path.components().count();
            // With new links about, each start of the path is resolved in turn.
            let rounds = if self.file_system.has_links() {
                parts
            } else {
                1
            };
            self.budget
                .spend(rounds * parts * (STEPS_PER_PART + parts / 2))
                .then_some(())?;
            Some(if follows_link {
                self.file_system.resolve(cwd, path)
            } else {
                self.file_system.resolve_parent(cwd, path)
            })
        };
        folders.iter().filter_map(resolve).collect()
    }

    /// The one resolved path that a value names.
    pub fn resolve_one(&mut self, value: &Value) -> Option<PathBuf> {
        <[PathBuf; 1]>::try_from(self.resolve_all(&value.without_glob(), true))
            .ok()
            .map(|[place]| place)
    }

    pub fn is_folder(&mut self, value: &Value) -> bool {
        self.resolve_all(value, true)
            .iter()
            .any(|place| self.file_system.is_folder(place))
    }

    pub fn is_file(&mut self, value: &Value) -> bool {
        self.resolve_all(value, true)
            .iter()
            .any(|place| place.is_file())
    }

    /// `by` names the writer, for the message about a target that isn't known.
    pub fn write(&mut self, by: &str, target: &Value, reach: WriteScope) {
        self.change(by, target, reach, reach != WriteScope::Removal);
    }

    /// A write that goes below `target` if that is a folder.
    pub fn write_all(&mut self, by: &str, target: &Value) {
        for target in self.glob_matches(target, MAX_MATCHES) {
            let reach = if self.is_folder(&target) {
                WriteScope::Tree
            } else {
                WriteScope::File
            };
            self.write(by, &target, reach);
        }
    }

    pub fn change(&mut self, by: &str, target: &Value, reach: WriteScope, follows_link: bool) {
        for target in self.glob_matches(target, MAX_MATCHES) {
            if !self.budget.spend_on_text(target.text.len())
                || target.is("")
                || target.literal().is_some_and(is_device)
            {
                continue;
            }
            let places = self.resolve_all(&target, follows_link);
            if places.is_empty() {
                self.unnamed_write_below(&format!("{by} {}", target.text), NAME_THE_PATH, &target);
            }
            for path in places {
                if matches!(reach, WriteScope::Folder | WriteScope::Tree) {
                    self.file_system.make_folder(&path);
                }
                self.actions.push(Action::Write { path, reach });
            }
        }
    }

    /// Moves to `folder` for a program that has a `-C` option. The caller restores the scope.
    pub fn enter_folder(&mut self, folder: &Value) {
        self.scope.cwd = self.resolve_all(&folder.without_glob(), true).into();
    }
}

fn is_device(path: &str) -> bool {
    let name = path
        .strip_prefix("/dev/")
        .or_else(|| path.strip_prefix("/proc/self/"))
        .unwrap_or_default();
    DEVICES.contains(
        &name
            .trim_end_matches(|digit: char| digit.is_ascii_digit())
            .trim_end_matches('/'),
    )
}
