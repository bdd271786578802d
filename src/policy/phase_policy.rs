//! Holds a call's actions against the phase.
//!
//! Each action gets a verdict of its own, and the strictest of them is the call's.

use std::collections::HashSet;
use std::path::Path;

use super::verdict::{Objection, Verdict};
use crate::action::{Action, Invocation, WriteScope};
use crate::base::{globs, paths};
use crate::checkout::PathClass;
use crate::game::{Phase, UnknownCallPolicy};

/// What the policy has to know of paths. Each is absolute, with its symlinks resolved.
pub trait PathFacts {
    fn root(&self) -> &Path;

    fn classify(&self, path: &Path) -> PathClass;

    /// Whether something protected lies at or below this path.
    fn holds_protected(&self, path: &Path) -> bool;

    /// The first file of code below a folder for which `wanted` holds, from the root.
    fn find_code_below(&self, folder: &Path, wanted: &dyn Fn(&str) -> bool) -> Option<String>;
}

pub struct Policy<'a> {
    pub paths: &'a dyn PathFacts,
    pub phase: &'a Phase,
    pub notes: Option<&'a str>,
    /// While a run is escalated, the agent may only read and write notes.
    pub is_escalated: bool,
    /// The paths of breaches, which may be written in order to undo them.
    pub breached_paths: HashSet<&'a str>,
    /// Whether the phase's criteria hold. It is only read for a call with a gated command.
    pub gate_holds: bool,
    /// Whether the agent can type into a running command without a hook seeing it.
    pub has_unhooked_input: bool,
}

/// The first of `patterns` that one of a call's commands matches.
pub fn matching_pattern<'a>(patterns: &'a [String], actions: &[Action]) -> Option<&'a String> {
    let commands = || actions.iter().filter_map(Action::command);
    patterns
        .iter()
        .find(|pattern| commands().any(|command| command.matches(pattern)))
}

impl Policy<'_> {
    pub fn judge(&self, actions: &[Action]) -> Verdict {
        let mut verdict = Verdict::Pass;
        // The command that the following writes belong to.
        let mut program: Option<&Invocation> = None;
        let mut may_have_written = false;
        for action in actions {
            program = action.command().or(program);
            verdict = verdict.or_stricter(self.judge_action(action, program, may_have_written));
            may_have_written |= self.may_change_checkout(action);
        }
        verdict
    }

    /// Whether the phase lets this file of code change. The path is given from the root.
    pub fn allows_change(&self, path: &str) -> bool {
        !self.is_escalated && self.phase.write.matches(path)
    }

    pub fn restricts_writes(&self) -> bool {
        self.is_escalated || self.phase.restricts_writes()
    }

    fn judge_action(
        &self,
        action: &Action,
        program: Option<&Invocation>,
        may_have_written: bool,
    ) -> Verdict {
        match action {
            Action::Tool(name) => self.judge_tool(name),
            Action::Command(command) => self.judge_command(command, may_have_written),
            Action::Write { path, reach } => self.judge_write(path, *reach, program),
            Action::UnnamedWrite {
                what,
                instead,
                within,
            } => self.judge_unnamed_write(what, instead, within.as_deref()),
            Action::Unknown { what } => self.judge_unknown(what),
            Action::Worktree => Verdict::Refuse(Objection::Worktree),
            Action::InteractiveShell { what } if self.has_unhooked_input => {
                Verdict::Refuse(Objection::InteractiveShell { what: what.clone() })
            }
            Action::InteractiveShell { .. }
            | Action::Patch { .. }
            | Action::Detach
            | Action::Prompt(_) => Verdict::Pass,
        }
    }

    fn may_change_checkout(&self, action: &Action) -> bool {
        match action {
            Action::Write { path, reach } => {
                *reach != WriteScope::Folder && path.starts_with(self.paths.root())
            }
            other => other.has_unknown_effect(),
        }
    }

    fn judge_tool(&self, name: &str) -> Verdict {
        let matches =
            |glob: &String| fast_glob::glob_match(glob.to_lowercase(), name.to_lowercase());
        if self.phase.deny_tools.iter().any(matches) {
            return Verdict::Refuse(Objection::DeniedTool {
                name: name.to_owned(),
            });
        }
        Verdict::Pass
    }

    fn judge_command(&self, command: &Invocation, may_have_written: bool) -> Verdict {
        let while_escalated: &[&str] = if self.is_escalated {
            &["git commit", "git push"]
        } else {
            &[]
        };
        let of_phase = self.phase.deny_commands.iter().map(String::as_str);
        let mut denied = of_phase.chain(while_escalated.iter().copied());
        if let Some(pattern) = denied.find(|pattern| command.matches(pattern)) {
            return Verdict::Refuse(Objection::DeniedCommand {
                pattern: pattern.to_owned(),
            });
        }

        let mut gated = self.phase.gated_commands.iter();
        let Some(pattern) = gated.find(|pattern| command.matches(pattern)).cloned() else {
            return Verdict::Pass;
        };
        if self.is_escalated || !self.gate_holds {
            Verdict::Refuse(Objection::Gated { pattern })
        } else if may_have_written {
            Verdict::Refuse(Objection::GatedAfterWrite { pattern })
        } else {
            Verdict::Pass
        }
    }

    fn judge_write(&self, path: &Path, scope: WriteScope, program: Option<&Invocation>) -> Verdict {
        let root = self.paths.root();
        let below = paths::relative(root, path);
        let shown = match &below {
            Some(below) if !below.is_empty() => below.clone(),
            _ => path.display().to_string(),
        };
        if self.breached_paths.contains(shown.as_str()) {
            return Verdict::Pass;
        }

        // The git folder is protected, but `git config` is left to the phase's `write`.
        let is_git_setting =
            path.ends_with(".git/config") && program.is_some_and(|git| git.matches("git config"));
        let class = match (is_git_setting, &below) {
            (true, Some(_)) => PathClass::Code,
            (true, None) => PathClass::Outside,
            (false, _) => self.paths.classify(path),
        };
        let removes_protected = scope == WriteScope::Removal && self.paths.holds_protected(path);
        if class == PathClass::Protected || removes_protected {
            return Verdict::Refuse(Objection::Protected { path: shown });
        }

        let covers_root = scope == WriteScope::Tree && root.starts_with(path);
        let is_allowed = match class {
            PathClass::Outside if !covers_root => return Verdict::Pass,
            PathClass::Notes | PathClass::HostMemory => true,
            PathClass::BuildOutput => self.unwritable_code_removed(path, scope).is_none(),
            _ => self.is_writable(below.as_deref().unwrap_or_default(), scope),
        };
        if !is_allowed {
            return Verdict::Refuse(Objection::NotWritable { path: shown });
        }

        // A writable folder may hold frozen files, which would be removed with it.
        let has_exceptions = self.phase.write.has_exceptions();
        if has_exceptions && let Some(path) = self.unwritable_code_removed(path, scope) {
            return Verdict::Refuse(Objection::NotWritable { path });
        }
        // What will land below a folder isn't known, and may be frozen or protected.
        if scope == WriteScope::Tree && (has_exceptions || self.paths.holds_protected(path)) {
            return Verdict::Watch;
        }
        Verdict::Pass
    }

    /// A file of code that a removal would take with it, and that the phase doesn't let change.
    fn unwritable_code_removed(&self, path: &Path, scope: WriteScope) -> Option<String> {
        if scope != WriteScope::Removal || !self.restricts_writes() {
            return None;
        }
        let is_unwritable =
            |file: &str| !self.allows_change(file) && !self.breached_paths.contains(file);
        self.paths.find_code_below(path, &is_unwritable)
    }

    fn is_writable(&self, below: &str, scope: WriteScope) -> bool {
        let write = &self.phase.write;
        let leads_to_notes = self
            .notes
            .is_some_and(|notes| globs::is_within(notes, below));
        match scope {
            WriteScope::Folder if leads_to_notes => true,
            _ if self.is_escalated => false,
            WriteScope::File => write.matches(below),
            WriteScope::Folder => write.matches(below) || write.leads_through(below),
            WriteScope::Tree | WriteScope::Removal => {
                write.matches(below) || write.matches_inside(below)
            }
        }
    }

    fn judge_unnamed_write(&self, what: &str, instead: &str, within: Option<&Path>) -> Verdict {
        let is_harmless = match within.map(|folder| (folder, self.paths.classify(folder))) {
            Some((folder, PathClass::Protected)) => {
                return self.judge_write(folder, WriteScope::Tree, None);
            }
            Some((folder, PathClass::Outside)) => !self.paths.root().starts_with(folder),
            Some((_, class)) => matches!(class, PathClass::Notes | PathClass::BuildOutput),
            None => false,
        };
        if is_harmless || !self.restricts_writes() {
            return Verdict::Watch;
        }
        Verdict::Refuse(Objection::UnnamedWrite {
            what: what.to_owned(),
            instead: instead.to_owned(),
        })
    }

    fn judge_unknown(&self, what: &str) -> Verdict {
        let objection = || Objection::UnknownEffect {
            what: what.to_owned(),
        };
        match self.phase.unknown {
            _ if self.is_escalated => Verdict::Refuse(objection()),
            UnknownCallPolicy::Watch => Verdict::Watch,
            UnknownCallPolicy::Ask => Verdict::Ask(objection()),
            UnknownCallPolicy::Deny => Verdict::Refuse(objection()),
        }
    }
}
