//! Divides a call's actions among the projects that they reach.
//!
//! A path is judged by the run of the checkout that holds it, wherever the session started. Most
//! calls stay in the event's own project, and finding that out takes a few `stat` calls.
//!
//! Another checkout of the same repository takes its actions over, since a pass speaks only for the
//! checkout that earned it. Any other project with a run judges them as well as the event's does.

use std::collections::HashMap;
use std::path::Path;

use super::project::Project;
use crate::action::{Action, Invocation, Role, WriteScope};

/// Another project, and what a call does there.
pub struct Share {
    pub project: Project,
    pub actions: Vec<Action>,
}

pub struct Shares {
    /// What is left to the event's own project.
    pub here: Vec<Action>,
    pub elsewhere: Vec<Share>,
}

/// An index into [`Owners::others`]. `None` is the event's own project.
type Owner = Option<usize>;

/// `None` if the call reaches no other project that matters.
pub fn divide(home: &Project, cwd: &Path, actions: &[Action]) -> Option<Shares> {
    let does_something = |action: &Action| action.may_write() || action.command().is_some();
    if !actions.iter().any(does_something) {
        return None;
    }
    let mut owners = Owners {
        home,
        others: Vec::new(),
        by_folder: HashMap::new(),
    };
    let of_cwd = owners.of_folder(cwd);
    let of_actions = owners.of_actions(of_cwd, actions);
    if owners.others.is_empty() {
        return None;
    }

    let is_sibling: Vec<_> = owners.others.iter().map(|it| home.is_sibling(it)).collect();
    let share_of = |judge: Owner| {
        let mut share = Vec::new();
        for (action, owner) in actions.iter().zip(&of_actions) {
            let is_judged = match action {
                _ if *owner == judge => true,
                Action::Tool(_) => true,
                // Wherever a program runs, it may well write where the session is.
                Action::Unknown { .. } | Action::Detach if judge == of_cwd => true,
                _ => judge.is_none() && owner.is_some_and(|index| !is_sibling[index]),
            };
            if is_judged {
                share.push(action.clone());
            } else if action.command().is_some() {
                // A blank command keeps its writes from passing for those of the one before it.
                share.push(Action::Command(Invocation::default()));
            }
        }
        share
    };
    let mut elsewhere = Vec::new();
    for (index, project) in owners.others.into_iter().enumerate() {
        if of_actions.contains(&Some(index)) {
            let actions = share_of(Some(index));
            elsewhere.push(Share { project, actions });
        }
    }
    Some(Shares {
        here: share_of(None),
        elsewhere,
    })
}

/// Finds the project that holds a path, asking about each folder only once.
struct Owners<'a> {
    home: &'a Project,
    /// The checkouts of the same repository, and the other projects that have a run or may get one.
    others: Vec<Project>,
    by_folder: HashMap<&'a Path, Owner>,
}

impl<'a> Owners<'a> {
    fn of_actions(&mut self, of_cwd: Owner, actions: &'a [Action]) -> Vec<Owner> {
        let mut owners = Vec::new();
        let mut of_command = of_cwd;
        let mut configures_git = false;
        for action in actions {
            owners.push(match action {
                Action::Command(command) => {
                    let folder = command.folder.as_deref();
                    of_command = folder.map_or(of_cwd, |folder| self.of_folder(folder));
                    configures_git = command.role == Role::ConfiguresGit;
                    of_command
                }
                // The settings that all worktrees share lie in the main checkout.
                Action::Write { path, .. } if configures_git && path.ends_with(".git/config") => {
                    of_command
                }
                Action::Write { path, reach } => self.of_write(path, *reach),
                Action::UnnamedWrite {
                    within: Some(folder),
                    ..
                } => self.of_folder(folder),
                _ => of_command,
            });
        }
        owners
    }

    fn of_write(&mut self, path: &'a Path, scope: WriteScope) -> Owner {
        let folder = match scope {
            WriteScope::File => path.parent()?,
            // Removing a symlink leaves the checkout that it leads to alone.
            WriteScope::Removal if path.is_symlink() => path.parent()?,
            _ => path,
        };
        let index = self.of_folder(folder)?;
        let other = &self.others[index];
        // A whole worktree may be removed, unless a person's run would go with it.
        let may_go = scope == WriteScope::Removal
            && other.path() == path
            && other.root().is_linked_worktree()
            && !other.has_persons_run();
        (!may_go).then_some(index)
    }

    fn of_folder(&mut self, folder: &'a Path) -> Owner {
        if folder == self.home.path() {
            return None;
        }
        if let Some(owner) = self.by_folder.get(folder) {
            return *owner;
        }
        let owner = self.home.other_at(folder).and_then(|it| self.add(it));
        self.by_folder.insert(folder, owner);
        owner
    }

    fn add(&mut self, project: Project) -> Owner {
        let is_same = |known: &Project| known.path() == project.path();
        if let Some(index) = self.others.iter().position(is_same) {
            return Some(index);
        }
        let may_get_run = || project.has_manifest() && project.may_have_setting("default_game");
        if !self.home.is_sibling(&project) && !project.may_have_live_run() && !may_get_run() {
            return None;
        }
        self.others.push(project);
        Some(self.others.len() - 1)
    }
}
