//! Transitions. Each goes through the lifecycle and into the journal.

use anyhow::{Result, anyhow};

use super::journal::Entry;
use super::{Event, Input, Run, Status, Visit, lifecycle};
use crate::game::Next;

impl Run {
    /// An error that says how the run stands, for a verb that doesn't apply now.
    pub fn not_now(&self) -> anyhow::Error {
        let hint = match self.state.status {
            Status::Paused | Status::Escalated => {
                "A person can resume it (/game-resume, or `phasegate resume`) or abort it."
            }
            Status::Finished | Status::Aborted => {
                "A person can start another (/game-start, or `phasegate start <game>`)."
            }
            Status::Playing => "Nothing has to be done for that.",
        };
        anyhow!(
            "the {} run is {}. {hint}",
            self.state.game,
            self.state.status.word()
        )
    }

    /// Changes the status, and gives the journal's entry for it.
    pub fn apply(&mut self, input: Input, event: Event) -> Result<&mut Entry> {
        let next = lifecycle::next(
            self.state.status,
            self.state.internal.paused_while_escalated,
            input,
        );
        (
            self.state.status,
            self.state.internal.paused_while_escalated,
        ) = next.ok_or_else(|| self.not_now())?;
        self.state.internal.revision += 1;
        if self.state.status != Status::Playing {
            self.visit().ticking_since = None;
        }
        if !self.state.status.is_active() {
            self.state.internal.watches.clear();
        }
        if self.state.status.is_over() {
            self.state.ended_at = Some(chrono::Utc::now());
        }
        Ok(self.record(event))
    }

    /// Leaves the phase by its gate ([`Event::Gate`]) or by somebody's word.
    pub fn go(&mut self, to: Next, event: Event) -> Result<&mut Entry> {
        let input = match (to, event) {
            (Next::Phase(_), Event::Gate) => Input::Advance,
            (Next::End, Event::Gate) => Input::Complete,
            (Next::Phase(_), _) => Input::Redirect,
            (Next::End, _) => Input::Finish,
        };
        let (name, gate) = (
            self.game.name_of(to).to_owned(),
            self.state.gates.get(&self.state.phase_name).cloned(),
        );
        let entry = self.apply(input, event)?;
        entry.to = Some(name);
        entry.set_gate(&gate.unwrap_or_default());
        let position = self.journal.len() - 1;
        if let Next::Phase(index) = to {
            self.enter(index)?;
        }
        Ok(&mut self.journal[position])
    }

    fn enter(&mut self, index: usize) -> Result<()> {
        (self.state.phase, self.state.phase_name) =
            (index + 1, self.game.phases[index].name.clone());
        let began = self.tree.mark()?;
        // A call that is still running answers to the new phase from here on.
        let snapshot = self
            .phase()
            .restricts_writes()
            .then(|| began.snapshot.clone());
        self.state
            .internal
            .watches
            .iter_mut()
            .for_each(|watch| watch.snapshot.clone_from(&snapshot));
        let ticking_since = self.visit().ticking_since.map(|_| chrono::Utc::now());
        *self.visit() = Visit {
            ticking_since,
            ..Visit::new(began, self.event_key.clone())
        };
        self.evaluate().map(drop)
    }

    pub fn escalate(&mut self, why: String) -> Result<()> {
        self.apply(Input::Escalate, Event::Escalate)?.note = Some(why.clone());
        self.visit().escalation = Some(why);
        Ok(())
    }

    /// Whether the event being handled has already moved the run, at an earlier delivery or this one.
    pub fn has_moved(&self) -> bool {
        self.event_key.is_some() && self.event_key == self.state.internal.visit.entered_by
    }
}
