//! (phase, plain facts, actions) → verdict. No side effects.

mod protected;

use std::path::Path;

use crate::action::{Action, Invocation, WriteScope};
use crate::base::globs;
use crate::base::paths;
use crate::game::{Phase, UnknownCallPolicy};
pub use protected::Protected;

pub struct Situation<'a> {
    pub root: &'a Path,
    pub protected: &'a Protected,
    pub phase: &'a Phase,
    pub notes: Option<&'a str>,
    pub escalated: bool,
    /// Paths of breaches, which may be written in order to undo them.
    pub undoable: Vec<&'a str>,
    /// Whether the phase's criteria hold. Only read for a call with a gated command.
    pub gate_holds: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    Pass,
    /// It may run, between two looks.
    Watch,
    /// The person decides; if it runs, it is watched.
    Ask(Objection),
    Refuse(Objection),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Objection {
    Protected { path: String },
    Worktree,
    NotWritable { path: String },
    UnnamedWrite { what: String, instead: String },
    Unknown { what: String },
    DeniedCommand { pattern: String },
    DeniedTool { name: String },
    Gated { pattern: String },
    GatedAfterWrite { pattern: String },
}

impl Objection {
    /// Whether another phase might judge otherwise.
    pub fn depends_on_phase(&self) -> bool {
        !matches!(
            self,
            Self::Protected { .. } | Self::Worktree | Self::GatedAfterWrite { .. }
        )
    }
}

impl Verdict {
    fn strictness(&self) -> u8 {
        match self {
            Self::Pass => 0,
            Self::Watch => 1,
            Self::Ask(_) => 2,
            Self::Refuse(objection) if objection.depends_on_phase() => 3,
            Self::Refuse(_) => 4,
        }
    }
}

/// The pattern among `patterns` that one of the call's commands matches.
pub fn matching<'a>(patterns: &'a [String], actions: &[Action]) -> Option<&'a String> {
    patterns.iter().find(|pattern| {
        actions
            .iter()
            .any(|action| matches!(action, Action::Command(command) if command.matches(pattern)))
    })
}

impl Situation<'_> {
    /// The strictest verdict on any of a call's actions; of equals, the first.
    pub fn judge(&self, actions: &[Action]) -> Verdict {
        self.judge_each(actions)
            .reduce(|first, next| {
                if next.strictness() > first.strictness() {
                    next
                } else {
                    first
                }
            })
            .unwrap_or(Verdict::Pass)
    }

    pub fn judge_each(&self, actions: &[Action]) -> impl Iterator<Item = Verdict> {
        let (mut after_write, mut program) = (false, None);
        actions.iter().map(move |action| {
            let verdict = match action {
                Action::Tool(name) => self.tool(name),
                Action::Command(command) => self.command(program.insert(command), after_write),
                Action::Write { path, reach } => self.write(
                    path,
                    *reach,
                    program.is_some_and(|command| command.matches("git config")),
                ),
                Action::UnnamedWrite {
                    within: Some(folder),
                    ..
                } if self.protected.is_hit(folder, WriteScope::File) => {
                    self.write(folder, WriteScope::Tree, false)
                }
                Action::UnnamedWrite {
                    what,
                    instead,
                    within,
                } if self.reaches_forbidden(within.as_deref()) => {
                    Verdict::Refuse(Objection::UnnamedWrite {
                        what: what.clone(),
                        instead: instead.clone(),
                    })
                }
                Action::UnnamedWrite { .. } => Verdict::Watch,
                Action::Unknown { what } => self.unknown(what),
                Action::Worktree => Verdict::Refuse(Objection::Worktree),
                Action::Detach
                | Action::Prompt(_)
                | Action::Patch { .. }
                | Action::InteractiveShell { .. } => Verdict::Pass,
            };
            after_write |= match action {
                Action::Write { path, reach } => {
                    *reach != WriteScope::Folder && path.starts_with(self.root)
                }
                other => other.has_unknown_effect(),
            };
            verdict
        })
    }

    fn tool(&self, name: &str) -> Verdict {
        let denied = self
            .phase
            .deny_tools
            .iter()
            .any(|glob| fast_glob::glob_match(glob.to_lowercase(), name.to_lowercase()));
        if denied {
            Verdict::Refuse(Objection::DeniedTool {
                name: name.to_owned(),
            })
        } else {
            Verdict::Pass
        }
    }

    fn command(&self, command: &Invocation, after_write: bool) -> Verdict {
        let find = |patterns: &[String]| {
            patterns
                .iter()
                .find(|pattern| command.matches(pattern))
                .cloned()
        };
        let beyond_reading = || {
            ["git commit", "git push"]
                .into_iter()
                .find(|pattern| self.escalated && command.matches(pattern))
        };
        if let Some(pattern) =
            find(&self.phase.deny_commands).or_else(|| beyond_reading().map(str::to_owned))
        {
            return Verdict::Refuse(Objection::DeniedCommand { pattern });
        }
        match find(&self.phase.gated_commands) {
            Some(pattern) if self.escalated || !self.gate_holds => {
                Verdict::Refuse(Objection::Gated { pattern })
            }
            Some(pattern) if after_write => Verdict::Refuse(Objection::GatedAfterWrite { pattern }),
            _ => Verdict::Pass,
        }
    }

    fn write(&self, path: &Path, reach: WriteScope, by_git_config: bool) -> Verdict {
        let below = paths::relative(self.root, path);
        let shown = || {
            below
                .clone()
                .filter(|below| !below.is_empty())
                .unwrap_or_else(|| path.display().to_string())
        };
        if self.undoable.contains(&shown().as_str()) {
            return Verdict::Pass;
        }
        let is_git_setting = by_git_config && path.ends_with(".git/config");
        if self.protected.is_hit(path, reach) && !is_git_setting {
            return Verdict::Refuse(Objection::Protected { path: shown() });
        }
        let covers_root = reach == WriteScope::Tree && self.root.starts_with(path);
        let Some(below) = below.clone().or(covers_root.then(String::new)) else {
            return Verdict::Pass;
        };
        let write = &self.phase.write;
        let allowed = match reach {
            _ if self.is_note(&below) => true,
            WriteScope::Folder
                if self
                    .notes
                    .is_some_and(|notes| globs::is_within(notes, &below)) =>
            {
                true
            }
            _ if self.escalated => false,
            WriteScope::File => write.matches(&below),
            WriteScope::Folder => write.matches(&below) || write.leads_through(&below),
            WriteScope::Tree | WriteScope::Removal => {
                write.matches(&below) || write.matches_inside(&below)
            }
        };
        match allowed {
            false => Verdict::Refuse(Objection::NotWritable { path: shown() }),
            // What lands below a folder isn't known, and may be excepted or protected.
            true if reach == WriteScope::Tree
                && (write.has_exceptions() || self.protected.lies_below(path)) =>
            {
                Verdict::Watch
            }
            true => Verdict::Pass,
        }
    }

    fn is_note(&self, path: &str) -> bool {
        self.notes
            .is_some_and(|notes| globs::is_within(path, notes))
    }

    /// Whether a file of the checkout may change now.
    pub fn may_change(&self, path: &str) -> bool {
        self.is_note(path) || !self.escalated && self.phase.write.matches(path)
    }

    fn reaches_forbidden(&self, within: Option<&Path>) -> bool {
        let harmless = |folder: &Path| match paths::relative(self.root, folder) {
            Some(below) => self.is_note(&below),
            None => !self.root.starts_with(folder),
        };
        (self.escalated || self.phase.restricts_writes()) && !within.is_some_and(harmless)
    }

    fn unknown(&self, what: &str) -> Verdict {
        let objection = || Objection::Unknown {
            what: what.to_owned(),
        };
        match self.phase.unknown {
            _ if self.escalated => Verdict::Refuse(objection()),
            UnknownCallPolicy::Watch => Verdict::Watch,
            UnknownCallPolicy::Ask => Verdict::Ask(objection()),
            UnknownCallPolicy::Deny => Verdict::Refuse(objection()),
        }
    }
}
