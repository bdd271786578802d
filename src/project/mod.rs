//! One project, as the use cases see it: its root, manifest, state and checkout, each loaded only when asked for.

mod host;

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};

use crate::action::Action;
use crate::base::disk;
use crate::base::globs::Globs;
use crate::base::paths;
use crate::base::source::LoadError;
use crate::checkout::{self, Hash, Root, Snapshot, SnapshotStore, Tree};
use crate::manifest::{MANIFEST, Manifest};
use crate::policy::{Protected, Situation};
use crate::run::{BreachKind, Run, State, Status, Store};
use crate::shell;
pub use host::{Host, Wiring};

pub struct Project {
    pub root: Root,
    pub store: Store,
    pub host: &'static dyn Host,
    config: OnceCell<Result<Manifest, LoadError>>,
}

impl Project {
    pub fn find(start: &Path, host: &'static dyn Host) -> Self {
        let root = Root::find(start);
        let store = Store {
            folder: root.state_folder(),
            second: root.second_folder(),
        };
        Self {
            root,
            store,
            host,
            config: OnceCell::new(),
        }
    }

    pub fn path(&self) -> &Path {
        &self.root.path
    }

    /// A path as messages give it: from the root where it lies below it.
    pub fn shown(&self, path: &Path) -> String {
        paths::relative(self.path(), path).unwrap_or_else(|| path.display().to_string())
    }

    pub fn has_manifest(&self) -> bool {
        self.path().join(MANIFEST).symlink_metadata().is_ok()
    }

    /// Whether a run may be under way. A state that can't be read counts as one.
    pub fn may_have_live_run(&self) -> bool {
        self.store.peek().map_or(true, |state| {
            state.is_some_and(|state| !state.status.is_over())
        })
    }

    /// Whether this process descends from the shell of an agent that is at work in the run.
    pub fn is_below_agent(&self) -> bool {
        let above = self.host.agent_sessions_above();
        let knows = |state: State| {
            above
                .iter()
                .any(|session| state.known_session(session).is_some())
        };
        !above.is_empty() && self.store.peek().ok().flatten().is_some_and(knows)
    }

    pub fn config(&self) -> Result<&Manifest> {
        self.config
            .get_or_init(|| Manifest::load(self.path()))
            .as_ref()
            .map_err(|error| anyhow!(LoadError(error.0.clone())))
    }

    /// A broken manifest ignores nothing: whoever needs the rest of it reports the error.
    pub fn tree(&self, notes: Option<String>) -> Tree {
        let ours = Root::own_files()
            .into_iter()
            .chain(self.host.own_files().iter().copied())
            .map(|glob| format!("/{glob}"));
        let ignored = self
            .config()
            .map(|config| config.ignore.to_vec())
            .unwrap_or_default();
        let shelf = SnapshotStore::new(&self.store.folder, &self.store.second);
        Tree::new(
            self.path().to_owned(),
            self.root.git.clone(),
            shelf,
            Globs::anywhere(ours.chain(ignored)),
            notes,
        )
    }

    pub fn open_run(&self) -> Result<Option<Run>> {
        Run::open(&self.store, |notes| self.tree(notes))
    }

    /// The run, for a verb that needs one.
    pub fn run(&self) -> Result<Run> {
        self.open_run()?.ok_or_else(|| self.no_run())
    }

    pub fn no_run(&self) -> anyhow::Error {
        anyhow!(
            "there is no run in {}. A person can start one: /game-start <game>, or `phasegate start <game>`.",
            self.path().display()
        )
    }

    pub fn read_shell_line(
        &self,
        line: &str,
        cwd: &Path,
    ) -> Result<Vec<Action>, shell::TooComplex> {
        let programs = self.config().map_or(&[][..], |config| &config.program);
        shell::read(
            line,
            &shell::Context {
                cwd,
                home: std::env::home_dir().as_deref(),
                programs,
                marker_variables: &[self.host.marker_variable()],
            },
        )
    }

    /// The paths that no phase may write, as far as these actions could reach them.
    pub fn protected(&self, actions: &[Action]) -> Protected {
        let written: Vec<_> = actions.iter().filter_map(Action::write_location).collect();
        if written.is_empty() {
            return Protected::default();
        }
        let git = self
            .root
            .git
            .iter()
            .flat_map(|git| [git.top.join(".git"), git.common_folder()]);
        let fixed = [
            self.store.folder.clone(),
            self.store.second.clone(),
            self.path().join(MANIFEST),
            self.path().join(GAMES_FOLDER),
        ];
        let mut paths: Vec<_> = fixed
            .into_iter()
            .chain(git)
            .chain(self.host.settings_files(self.path()))
            .collect();
        for folder in self.host.stub_folders(self.path()) {
            let real = paths::resolve(&folder, Path::new(""));
            if written.iter().any(|path| {
                [&folder, &real]
                    .iter()
                    .any(|folder| path.starts_with(folder) || folder.starts_with(path))
            }) {
                paths.extend(
                    disk::list(&folder)
                        .into_iter()
                        .filter(|file| self.host.is_stub(file)),
                );
            }
        }
        // A protected file may be a symlink: both it and its target are kept.
        let targets: Vec<_> = paths
            .iter()
            .filter_map(|path| paths::link_target(self.path(), path))
            .collect();
        Protected(paths.into_iter().chain(targets).collect())
    }

    /// The protected files as they stand. Of the settings, only what bears on hooks counts.
    pub fn guarded(&self) -> Snapshot {
        let stubs = self
            .host
            .stub_folders(self.path())
            .into_iter()
            .flat_map(|folder| disk::list(&folder))
            .filter(|file| self.host.is_stub(file));
        let whole = checkout::files_below(&self.path().join(GAMES_FOLDER), None)
            .chain([self.path().join(MANIFEST)])
            .chain(stubs);
        let whole =
            whole.filter_map(|path| disk::read(&path).ok().map(|bytes| (path, Hash::of(&bytes))));
        let settings = self
            .host
            .settings_files(self.path())
            .into_iter()
            .filter_map(|path| {
                self.wiring(&path)
                    .all
                    .map(|all| (path, Hash::of(all.as_bytes())))
            });
        let files: std::collections::BTreeMap<_, _> = whole
            .chain(settings)
            .map(|(path, hash)| (self.shown(&path), hash))
            .collect();
        Snapshot::new(files.iter().map(|(path, hash)| (path.as_str(), *hash)))
    }

    pub fn wiring(&self, settings: &Path) -> Wiring {
        self.host
            .wiring(&disk::read_text(settings).unwrap_or_default())
    }

    /// The settings files that switch our hooks on.
    pub fn wired_settings(&self) -> impl Iterator<Item = String> {
        let files: Vec<PathBuf> = self.host.settings_files(self.path());
        files
            .into_iter()
            .filter(|path| self.wiring(path).switches_on)
            .map(|path| self.shown(&path))
    }
}

/// The plain facts that the policy judges a call on.
pub fn situation<'a>(run: &'a Run, protected: &'a Protected, gate_holds: bool) -> Situation<'a> {
    let of_files = run
        .state
        .breaches
        .iter()
        .filter(|breach| breach.kind != BreachKind::Commit);
    Situation {
        root: &run.tree.root,
        protected,
        phase: run.phase(),
        notes: run.game.notes.as_deref(),
        escalated: run.state.status == Status::Escalated,
        undoable: of_files.map(|breach| breach.path.as_str()).collect(),
        gate_holds,
    }
}

pub const GAMES_FOLDER: &str = ".claude/games";

pub fn is_protected(path: &str) -> bool {
    use crate::base::globs::is_within;
    let kept = [".game-state", ".git", GAMES_FOLDER, MANIFEST];
    kept.iter()
        .any(|kept| is_within(path, kept) || is_within(kept, path))
}
