//! A game being played: its lifecycle, its stored state and its journal.

mod clock;
pub mod journal;
mod lifecycle;
pub mod log;
mod moves;
mod state;
mod store;
mod tracked;

use anyhow::Result;

use crate::base::disk::Lock;
use crate::checkout::Tree;
use crate::game::{self, Game, Phase};
use crate::gate::{self, CriterionState, Facts, Gate, Outcome};
use journal::Entry;
pub use journal::{Actor, Event};
pub use lifecycle::Input;
pub use state::{Breach, BreachKind, Repeatable, State, Status, Turn, Visit, Watch, WatchKind};
pub use store::Store;
use tracked::Tracked;

/// The state under its lock. Changes are made in memory and stored at once by [`Run::save`].
pub struct Run {
    pub state: Tracked<State>,
    pub game: Game,
    pub tree: Tree,
    /// What both the person and the model must be told, such as a repair or a breach.
    pub notices: Vec<String>,
    /// Names the event being handled, so that a second delivery of it can be told from a new one.
    pub event_key: Option<String>,
    store: Store,
    journal: Vec<Entry>,
    /// The state as it is on disk.
    stored: Vec<u8>,
    _lock: Option<Lock>,
}

impl Run {
    /// Locks and loads the state, putting it right from its second copy if need be.
    pub fn open(store: &Store, tree: impl FnOnce(Option<String>) -> Tree) -> Result<Option<Self>> {
        if !store.exists() {
            return Ok(None);
        }
        let lock = store.lock()?;
        let Some(loaded) = store.load()? else {
            return Ok(None);
        };
        let mut run = Self::of(loaded.state, store, tree)?;
        (run.stored, run._lock) = (loaded.bytes, Some(lock));
        if let Some(repair) = loaded.repair {
            run.record(Event::Repair).note = Some(repair.clone());
            run.notices.push(repair);
            run.save()?;
        }
        Ok(Some(run))
    }

    /// A state that the caller has read or made, with no lock.
    pub fn of(
        state: State,
        store: &Store,
        tree: impl FnOnce(Option<String>) -> Tree,
    ) -> Result<Self> {
        let game = game::playable(&state.internal.definition, &state.vars)?;
        anyhow::ensure!(
            (1..=game.phases.len()).contains(&state.phase),
            "the state names phase {}, which {} doesn't have",
            state.phase,
            game.name
        );
        let (tree, store) = (tree(game.notes.clone()), store.clone());
        Ok(Self {
            state: Tracked::new(state),
            game,
            tree,
            store,
            notices: Vec::new(),
            event_key: None,
            journal: Vec::new(),
            stored: Vec::new(),
            _lock: None,
        })
    }

    /// Lets go of the lock, and keeps what has been seen of the checkout.
    pub fn into_tree(self) -> Tree {
        self.tree
    }

    pub fn phase(&self) -> &Phase {
        &self.game.phases[self.state.phase - 1]
    }

    pub fn visit(&mut self) -> &mut Visit {
        &mut self.state.internal.visit
    }

    pub fn facts(&self) -> Facts<'_> {
        let (internal, visit) = (&self.state.internal, &self.state.internal.visit);
        Facts {
            tree: &self.tree,
            run_began: &internal.began,
            phase_began: &visit.began,
            evidence: &visit.evidence,
            approvals: &visit.approvals,
            leftovers: &internal.leftovers,
        }
    }

    /// Judges the gate on the files as they stand. No command is run.
    pub fn evaluate(&mut self) -> Result<Gate> {
        let outcomes = self
            .phase()
            .criteria
            .iter()
            .map(|criterion| self.facts().evaluate(criterion))
            .collect::<Result<_>>()?;
        let gate = Gate::new(outcomes, !self.state.breaches.is_empty());
        self.visit().code_written = false;
        let phase = self.state.phase_name.clone();
        self.state.gates.insert(phase, gate.clone());
        Ok(gate)
    }

    /// The gate without a walk of the checkout: what would take one stands as it was last judged.
    pub fn glance(&self) -> Result<Gate> {
        let last = self
            .state
            .gates
            .get(&self.state.phase_name)
            .map_or(&[][..], |gate| &gate.criteria);
        let outcome = |criterion: &game::Criterion| match last
            .iter()
            .find(|outcome| outcome.id == criterion.id)
        {
            Some(last) if gate::needs_tree(criterion) => {
                let outdated = self.state.internal.visit.code_written
                    && last.is_met()
                    && criterion.runs_command();
                Ok(Outcome {
                    state: if outdated {
                        CriterionState::Stale
                    } else {
                        last.state
                    },
                    ..last.clone()
                })
            }
            _ => self.facts().evaluate(criterion),
        };
        Ok(Gate::new(
            self.phase()
                .criteria
                .iter()
                .map(outcome)
                .collect::<Result<_>>()?,
            !self.state.breaches.is_empty(),
        ))
    }

    /// Whether a person's approval is all that the gate lacks.
    pub fn awaits_approval(&self, gate: &Gate) -> bool {
        let mut unmet = self
            .phase()
            .criteria
            .iter()
            .zip(&gate.criteria)
            .filter(|(_, outcome)| !outcome.is_met());
        !gate.passed
            && self.state.breaches.is_empty()
            && unmet.all(|(criterion, _)| criterion.takes_approval())
    }

    /// Whether the gate holds as far as can be told without a walk of the checkout.
    pub fn might_pass(&self) -> Result<bool> {
        let gate = self.glance()?;
        let mut judged = self.phase().criteria.iter().zip(&gate.criteria);
        Ok(judged.all(|(criterion, outcome)| outcome.is_met() || gate::needs_tree(criterion)))
    }

    /// Names the run's place and the files as they stand, to tell later that nothing has happened since.
    pub fn standing(&self) -> String {
        format!(
            "{} {} {}",
            self.state.run_id,
            self.state.internal.revision,
            self.tree.look().id()
        )
    }

    /// Adds an entry to the journal, for the caller to fill in.
    pub fn record(&mut self, event: Event) -> &mut Entry {
        self.journal.push_mut(Entry::new(&self.state, event))
    }

    /// Stores the state if it has changed, and then the journal's new entries.
    pub fn save(&mut self) -> Result<()> {
        if self.journal.is_empty()
            && (!self.state.is_touched() || self.state.same_as_stored(&self.stored)?)
        {
            return Ok(());
        }
        self.state.internal.sequence += 1;
        self.stored = self.state.seal_for_storing()?;
        // Bookkeeping can be lost to a power cut; a transition must not be.
        self.store.write(
            &self.stored,
            self.journal.iter().any(|entry| entry.event != Event::Check),
        )?;
        self.tree.shelf.tidy(self.state.snapshots());
        journal::append(&self.store, &std::mem::take(&mut self.journal))
    }
}
