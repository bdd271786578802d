//! Records what a command does as actions, with resolved paths.
//!
//! A write to a known path becomes a `Write` for each folder that the shell may be in. A write to
//! a path that isn't known becomes an `UnnamedWrite`, with the folder that bounds it if there is
//! one. A parameter called `by` or `what` names the command for messages, and `instead` says what
//! would pass in its place.

use std::path::{Path, PathBuf, is_separator};

use super::outcome::Outcome;
use super::reader::Reader;
use super::scope::Folders;
use super::syntax::abbreviate;
use super::value::Value;
use crate::action::{Action, WriteScope};
use crate::base::{paths, platform};

/// No longer path can be opened.
const MAX_PATH: usize = 4096;
/// A look at the file system costs about this many steps for each component of the path.
const STEPS_PER_COMPONENT: usize = 8;

const DEVICES: [&str; 8] = [
    "null", "stdout", "stderr", "stdin", "tty", "zero", "full", "fd",
];
/// The last is where macOS has each user's.
const TEMPORARY_FOLDERS: [&str; 3] = ["/tmp", "/var/tmp", "/var/folders"];
const NAME_THE_PATH: &str = "Name each path in full, so that it can be judged.";

/// What a command does when the last component of its path is a symlink.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Symlink {
    /// It goes through the link, as `>` does.
    Follow,
    /// It acts on the link itself, as `rm` does.
    NoFollow,
}

impl Reader<'_> {
    /// Records that something runs whose effect can't be told.
    pub fn unknown(&mut self, what: &str) -> Outcome {
        let what = abbreviate(what);
        self.actions.push(Action::Unknown { what });
        Outcome::EITHER
    }

    /// Records that something is left running.
    pub fn detach(&mut self) -> Outcome {
        self.actions.push(Action::Detach);
        Outcome::SUCCESS
    }

    /// Records a write to `target`, or to each of its matches if it is a glob.
    pub fn write(&mut self, by: &str, target: &Value, scope: WriteScope) {
        let symlink = match scope {
            WriteScope::Removal => Symlink::NoFollow,
            _ => Symlink::Follow,
        };
        self.record_write(by, target, scope, symlink);
    }

    pub fn write_each(&mut self, by: &str, targets: &[&Value], scope: WriteScope) {
        for target in targets {
            self.write(by, target, scope);
        }
    }

    /// Records a write that takes the place of a symlink at `target`, as `mv` and `ln` make.
    pub fn overwrite(&mut self, by: &str, target: &Value, scope: WriteScope) {
        self.record_write(by, target, scope, Symlink::NoFollow);
    }

    /// Records a write that also goes below `target`, if that is a folder.
    pub fn write_recursively(&mut self, by: &str, target: &Value) {
        for target in self.glob_matches(target) {
            let scope = tree_or_file(self.is_folder(&target));
            self.write(by, &target, scope);
        }
    }

    fn record_write(&mut self, by: &str, target: &Value, scope: WriteScope, symlink: Symlink) {
        for target in self.glob_matches(target) {
            if !self.budget.spend_on_text(target.text.len()) {
                return;
            }
            if target.is("") || target.literal().is_some_and(is_device) {
                continue;
            }
            let paths = self.resolve_all(&target, symlink);
            if paths.is_empty() {
                let what = format!("{by} {}", target.text);
                self.unnamed_write_below(&what, NAME_THE_PATH, &target);
            }
            for path in paths {
                if matches!(scope, WriteScope::Folder | WriteScope::Tree) {
                    self.file_system.add_folder(&path);
                }
                self.actions.push(Action::Write { path, reach: scope });
            }
        }
    }

    pub fn unnamed_write(&mut self, what: &str, instead: &str, within: Option<PathBuf>) -> Outcome {
        self.actions.push(Action::UnnamedWrite {
            what: abbreviate(what),
            instead: instead.to_owned(),
            within,
        });
        Outcome::EITHER
    }

    /// Records a change somewhere in the project that the command runs in. If one of `args` could
    /// lead it to another project, the change could be anywhere.
    pub fn unnamed_write_in_project(
        &mut self,
        what: &str,
        instead: &str,
        args: &[Value],
    ) -> Outcome {
        let project = self.project_changed_by(args);
        self.unnamed_write(what, instead, project)
    }

    fn project_changed_by(&mut self, args: &[Value]) -> Option<PathBuf> {
        let cwd = self.resolve_one(&Value::known("."))?;
        if self.scope.get("GIT_DIR").is_some() || self.scope.get("GIT_WORK_TREE").is_some() {
            return None;
        }
        let project = self.file_system.project_root(&cwd);
        if args.iter().any(|arg| self.may_lead_out_of(project, arg)) {
            return None;
        }
        Some(project.to_owned())
    }

    /// Whether an argument could lead a tool from `project` to another one.
    fn may_lead_out_of(&mut self, project: &Path, arg: &Value) -> bool {
        let Some(text) = arg.literal() else {
            return true;
        };
        let path = text.split_once('=').map_or(text, |(_, path)| path);
        let climbs = path.split(is_separator).any(|component| component == "..");
        if !climbs && !Path::new(path).has_root() {
            return false;
        }
        let Some(path) = self.resolve_one(&Value::known(path)) else {
            return true;
        };
        if path.starts_with(project) {
            return false;
        }
        !self.is_scratch(&path) || self.file_system.checkout_root(&path).is_some()
    }

    /// Records a change to files at or below `target`, without saying which.
    pub fn unnamed_write_below(&mut self, what: &str, instead: &str, target: &Value) {
        let target = target.without_glob();
        let known_folder = known_folder(&target);
        let folder = self.resolve_one(&Value::known(known_folder.unwrap_or(".")));
        // `/tmp/$name` could climb into the project, but nearly never does. It is reported as an
        // unknown effect, so that it is watched and not refused.
        let is_in_scratch = !target.is_known()
            && known_folder.is_some()
            && folder.as_ref().is_some_and(|path| self.is_scratch(path));
        if is_in_scratch {
            self.unknown(what);
        } else if target.is_known() || target.is_below_known_folder() {
            self.unnamed_write(what, instead, folder);
        } else {
            self.unnamed_write(what, instead, None);
        }
    }

    /// Whether `path` is in a temporary folder, and neither in the project nor above it. The
    /// temporary folder itself counts even if the project lies in it.
    fn is_scratch(&self, path: &Path) -> bool {
        let first_cwd = self.file_system.resolve(self.context.cwd, Path::new(""));
        let project = self.file_system.project_root(&first_cwd);
        if path.starts_with(project) {
            return false;
        }
        // On macOS they are symlinks, and `path` has none in it.
        let resolve = |top| paths::resolve(&first_cwd, &platform::path_from_shell(top));
        let mut tops = TEMPORARY_FOLDERS.into_iter().map(resolve);
        tops.any(|top| path == top || path.starts_with(top) && !project.starts_with(path))
    }

    /// The resolved paths that a value names, one for each folder that the shell may be in. There
    /// are none if the value or the folder isn't known.
    pub fn resolve_all(&mut self, value: &Value, symlink: Symlink) -> Vec<PathBuf> {
        let text = value.text.as_str();
        if !value.is_known() || text.len() > MAX_PATH {
            return Vec::new();
        }
        let path = &*platform::path_from_shell(text);
        let folders = if path.has_root() {
            Folders::from([self.context.cwd.to_owned()])
        } else {
            self.scope.cwd.clone()
        };
        // With a slash at its end, even `rm` goes through a link.
        let follows = symlink == Symlink::Follow || text.ends_with('/') || text.ends_with("/.");
        let mut resolved = Vec::new();
        for cwd in folders.iter() {
            if !self.budget.spend(self.steps_to_resolve(cwd, path)) {
                break;
            }
            if follows {
                resolved.push(self.file_system.resolve(cwd, path));
            } else {
                resolved.push(self.file_system.resolve_parent(cwd, path));
            }
        }
        resolved
    }

    fn steps_to_resolve(&self, cwd: &Path, path: &Path) -> usize {
        let components = cwd.components().count() + path.components().count();
        let steps = components * (STEPS_PER_COMPONENT + components / 2);
        // Once the line has made links, each prefix of the path is resolved in turn.
        if self.file_system.has_new_links() {
            steps * components
        } else {
            steps
        }
    }

    /// The resolved path that a value names, if there is exactly one.
    pub fn resolve_one(&mut self, value: &Value) -> Option<PathBuf> {
        let mut paths = self.resolve_all(&value.without_glob(), Symlink::Follow);
        if paths.len() == 1 { paths.pop() } else { None }
    }

    pub fn is_folder(&mut self, value: &Value) -> bool {
        let paths = self.resolve_all(value, Symlink::Follow);
        paths.iter().any(|path| self.file_system.is_folder(path))
    }

    pub fn is_file(&mut self, value: &Value) -> bool {
        let paths = self.resolve_all(value, Symlink::Follow);
        paths.iter().any(|path| path.is_file())
    }

    /// Moves to `folder` for a program that has a `-C` option. The caller restores the scope.
    pub fn enter_folder(&mut self, folder: &Value) {
        let folders = self.resolve_all(&folder.without_glob(), Symlink::Follow);
        self.scope.cwd = folders.into();
    }
}

pub fn tree_or_file(is_tree: bool) -> WriteScope {
    if is_tree {
        WriteScope::Tree
    } else {
        WriteScope::File
    }
}

/// The whole of a known path, or the folders at the start of one that is known in part.
fn known_folder(path: &Value) -> Option<&str> {
    let mut known = path.known_start();
    if !path.is_known() {
        known = &known[..=known.rfind(is_separator)?];
    }
    (!known.is_empty()).then_some(known)
}

/// Whether writing to `path` changes no file, as with `/dev/null` and `/proc/self/fd/1`.
fn is_device(path: &str) -> bool {
    let in_dev = path.strip_prefix("/dev/");
    let Some(name) = in_dev.or_else(|| path.strip_prefix("/proc/self/")) else {
        return false;
    };
    let without_number = name.trim_end_matches(|c: char| c.is_ascii_digit());
    DEVICES.contains(&without_number.trim_end_matches('/'))
}
