//! The change budget: how much has been written since a person last looked.

mod baseline;
mod free;
mod score;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::base::disk::{self, Lock};
use crate::base::globs;
use crate::checkout::{self, Change, Hash, Tree};
use crate::manifest::BudgetConfig;
use crate::project::Project;
use baseline::Baseline;
pub use score::{FileChange, Score};

const VERSION: u32 = 1;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum View {
    #[default]
    Tree,
    Bars,
    Stat,
}

/// `.game-state/budget/budget.json`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Tally {
    version: u32,
    pub paused: bool,
    pub view: View,
    /// The highest warning given, in per cent.
    warned: u32,
    head: Option<String>,
    /// The notes folders of the games played here, which cost nothing.
    notes: BTreeSet<String>,
    pub files: BTreeMap<String, FileChange>,
}

/// The tally under its lock.
pub struct Budget<'a> {
    pub tally: Tally,
    pub threshold: u32,
    config: &'a BudgetConfig,
    tree: Tree,
    folder: PathBuf,
    stored: Tally,
    _lock: Lock,
}

impl Tally {
    pub fn peek(project: &Project) -> Result<Option<Self>> {
        let path = project.store.folder.join("budget/budget.json");
        let broken = || {
            format!(
                "{} can't be used; a person can start afresh with `phasegate budget reset`",
                project.shown(&path)
            )
        };
        let tally: Option<Self> = disk::optional(disk::read(&path))?
            .map(|bytes| serde_json::from_slice(&bytes))
            .transpose()
            .with_context(broken)?;
        anyhow::ensure!(
            tally.as_ref().is_none_or(|tally| tally.version <= VERSION),
            "{} is from a newer phasegate",
            project.shown(&path)
        );
        Ok(tally)
    }

    pub fn score(&self) -> Score {
        Score::of(self.files.values())
    }
}

impl<'a> Budget<'a> {
    /// Opens the budget, if the project has one. The first baseline is the tree as it is found.
    pub fn open(project: &'a Project) -> Result<Option<Self>> {
        let Some(config) = &project.config()?.budget else {
            return Ok(None);
        };
        let state = project.store.peek().ok().flatten();
        let notes = state
            .as_ref()
            .and_then(|state| state.internal.definition.notes_folder());
        let _lock = project
            .store
            .lock_named("budget.lock", Duration::from_secs(120))?;
        let stored = Tally::peek(project)?.unwrap_or_default();
        let (tree, folder) = (
            project.tree(notes.map(str::to_owned)),
            project.store.folder.join("budget"),
        );
        let mut budget = Self {
            tally: stored.clone(),
            threshold: config.threshold(),
            config,
            tree,
            folder,
            stored,
            _lock,
        };
        budget.tally.notes.extend(notes.map(str::to_owned));
        if budget.tally.version == 0 {
            budget.reset()?;
        }
        Ok(Some(budget))
    }

    /// Moves the budget's files out of the way, so that the next opening starts afresh.
    pub fn set_aside(project: &Project) -> Result<()> {
        let kept = format!(
            "budget.broken-{}",
            chrono::Utc::now().format("%Y%m%d-%H%M%S%.3f")
        );
        Ok(fs_err::rename(
            project.store.folder.join("budget"),
            project.store.folder.join(kept),
        )?)
    }

    pub fn is_spent(&self) -> bool {
        !self.tally.paused && self.tally.score().points >= self.threshold
    }

    pub fn head_has_moved(&self) -> bool {
        self.tree.head() != self.tally.head
    }

    /// Whether a change to this path could cost anything.
    pub fn counts(&self, path: &str) -> bool {
        !self
            .tally
            .notes
            .iter()
            .any(|notes| globs::is_within(path, notes))
            && !free::by_name(path, &self.config.free)
    }

    /// Takes the tree as it stands for the baseline.
    pub fn reset(&mut self) -> Result<()> {
        let mut baseline = Baseline::open(&self.folder)?;
        let changes = baseline.changes_to(&self.tree.look());
        baseline.take(changes.into_iter().map(|change| {
            let content = self
                .counts(&change.path)
                .then(|| disk::read(&self.tree.root.join(&change.path)).ok())
                .flatten();
            (change.path, change.after, content)
        }))?;
        self.tally = Tally {
            version: VERSION,
            head: self.tree.head(),
            warned: 0,
            files: BTreeMap::new(),
            ..self.tally.clone()
        };
        Ok(())
    }

    /// Scores the whole tree.
    pub fn update(&mut self) -> Result<()> {
        let mut baseline = Baseline::open(&self.folder)?;
        self.follow_head(&mut baseline)?;
        let mut changes = baseline.changes_to(&self.tree.look());
        self.tree.drop_by_products(&mut changes);
        // A file that was only moved isn't new.
        let mut removed: HashSet<_> = changes
            .iter()
            .filter(|change| change.after.is_none())
            .filter_map(|change| change.before)
            .collect();
        changes.retain(|change| {
            change.before.is_some() || !change.after.is_some_and(|hash| removed.remove(&hash))
        });
        let known = std::mem::take(&mut self.tally.files);
        self.measure(&baseline, changes, known)
    }

    /// Scores one file that is known to have been written.
    pub fn update_file(&mut self, path: &str) -> Result<()> {
        if self.head_has_moved() {
            return self.update();
        } else if !self.counts(path) || !self.tree.would_hold(path) {
            return Ok(());
        }
        let baseline = Baseline::open(&self.folder)?;
        let mut changes = vec![Change {
            path: path.to_owned(),
            before: baseline.hash(path),
            after: checkout::hash_file(&self.tree.root.join(path)),
        }];
        changes.retain(|change| change.before != change.after);
        self.tree.drop_by_products(&mut changes);
        self.tally.files.remove(path);
        self.measure(&baseline, changes, BTreeMap::new())
    }

    fn measure(
        &mut self,
        baseline: &Baseline,
        changes: Vec<Change>,
        mut known: BTreeMap<String, FileChange>,
    ) -> Result<()> {
        let marked = free::marked_in_git(&self.tree, &changes);
        for Change {
            path,
            before,
            after,
        } in changes
        {
            if !self.counts(&path) || marked.contains(&path) {
                continue;
            }
            let hash = after.map(Hash::hex);
            let change = match known.remove(&path).filter(|known| known.hash == hash) {
                Some(known) => known,
                None => {
                    let content = after
                        .and_then(|_| disk::read(&self.tree.root.join(&path)).ok())
                        .unwrap_or_default();
                    let (added, removed) = if free::by_content(&content) {
                        (0, 0)
                    } else {
                        baseline.compare(&path, &content)?
                    };
                    FileChange {
                        added,
                        removed,
                        is_new: before.is_none(),
                        hash,
                    }
                }
            };
            self.tally.files.insert(path, change);
        }
        Ok(())
    }

    /// What a commit or a pull changed becomes part of the baseline. What it left uncommitted still counts.
    fn follow_head(&mut self, baseline: &mut Baseline) -> Result<()> {
        let (Some(git), Some(head)) = (&self.tree.git, self.tree.head()) else {
            return Ok(());
        };
        if self.tally.head.as_ref() == Some(&head) {
            return Ok(());
        }
        let edited = git.differing_from_disk(&head);
        baseline.take(
            git.differing(self.tally.head.as_deref(), &head)
                .into_iter()
                .map(|path| {
                    let file = self.tree.root.join(&path);
                    let content = if edited.contains(&path) {
                        git.content(&head, &path)
                    } else {
                        disk::read(&file).ok()
                    };
                    let hash = if edited.contains(&path) {
                        content.as_deref().map(Hash::of)
                    } else {
                        checkout::hash_file(&file)
                    };
                    (path, hash, content)
                }),
        )?;
        self.tally.head = Some(head);
        self.tally.files.clear();
        Ok(())
    }

    /// The level, in per cent, that the score has newly reached: 70, 90 or 100.
    pub fn take_warning(&mut self) -> Option<u32> {
        let used = u64::from(self.tally.score().points) * 100 / u64::from(self.threshold);
        let level = [100, 90, 70]
            .into_iter()
            .find(|level| !self.tally.paused && used >= u64::from(*level))
            .unwrap_or(0);
        (level > std::mem::replace(&mut self.tally.warned, level)).then_some(level)
    }

    pub fn save(&mut self) -> Result<()> {
        if self.tally != self.stored {
            disk::write(
                &self.folder.join("budget.json"),
                &serde_json::to_vec_pretty(&self.tally)?,
            )?;
            self.stored = self.tally.clone();
        }
        Ok(())
    }
}
