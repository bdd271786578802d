//! A run in memory, and the one function that changes it.
//!
//! [`Run::apply`] does no input or output. It changes the state and collects journal entries, which
//! stay here until the store saves them together.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ops::Deref;
use std::rc::Rc;

use anyhow::{Result, ensure};
use chrono::Utc;

use super::carry_over;
use super::default_run::DefaultRun;
use super::exchange::Exchange;
use super::journal::{Actor, Entry, EntryKind};
use super::journal_marks::Seal;
use super::lifecycle::{self, Stage, Status};
use super::moves::{Attempt, Exit, Move, Observation};
use super::proof_records::ProofRecords;
use super::records::{Breach, Session};
use super::state::{Internal, State, VERSION, Visit};
use crate::base::{globs, text};
use crate::checkout::Baseline;
use crate::game::{self, Check, Criterion, Packages, Phase, PinnedGame, Vars};

/// The most sessions that are remembered. One that is forgotten is only briefed again.
const MAX_SESSIONS: usize = 200;

pub struct Run {
    pub(super) state: State,
    /// The current phase, with the vars filled in.
    phase: Rc<Phase>,
    pub(super) unsaved_entries: Vec<Entry>,
    pub(super) is_unsaved: bool,
}

/// What a run starts with.
pub struct NewRun<'a> {
    pub id: String,
    pub game: PinnedGame,
    pub goal: String,
    pub vars: Vars,
    pub packages: Packages,
    pub by: Actor,
    pub baseline: Baseline,
    pub command_prefix: String,
    pub hooked_settings: BTreeSet<String>,
    /// The event that starts it, if an event does.
    pub delivery: Option<String>,
    /// The digest of each note that is there already, by its path.
    pub earlier_notes: BTreeMap<String, String>,
    /// The run before it in this project.
    pub previous: Option<&'a State>,
}

pub enum MoveError {
    /// The run's status doesn't allow the move.
    WrongStatus,
    /// The phase that it leads to can't be played with the run's vars.
    Unplayable(anyhow::Error),
}

impl Deref for Run {
    type Target = State;

    fn deref(&self) -> &State {
        &self.state
    }
}

impl Run {
    pub fn new_id() -> String {
        let now = chrono::Utc::now();
        let unique = text::digest(format!("{now} {}", std::process::id()).as_bytes());
        format!("{}-{unique:.6}", now.format("%Y%m%d-%H%M%S"))
    }

    pub fn start(new: NewRun) -> Result<Self> {
        let state = State {
            version: VERSION,
            game: new.game.name().to_owned(),
            run_id: new.id,
            status: Status::Playing,
            phase: 1,
            phase_name: new.game.phase_name(0).to_owned(),
            goal: new.goal,
            vars: new.vars,
            started_at: Utc::now(),
            ended_at: None,
            gates: BTreeMap::new(),
            breaches: Vec::new(),
            internal: Internal {
                // A backup that is left from the previous run must not seem to be ahead.
                sequence: new
                    .previous
                    .map_or(0, |previous| previous.internal.sequence),
                revision: 1,
                definition: new.game,
                command_prefix: new.command_prefix,
                paused_while_escalated: false,
                visit: Visit::new(new.baseline.clone(), new.delivery),
                baseline: new.baseline,
                left: BTreeMap::new(),
                last_approval: None,
                proof: ProofRecords::default(),
                packages: new.packages,
                exchange: Exchange::default(),
                default_run: None,
                leftovers: BTreeSet::new(),
                expectations: BTreeSet::new(),
                watches: Vec::new(),
                sessions: Vec::new(),
                hooked_settings: new.hooked_settings,
                earlier_notes: new.earlier_notes,
                pending_journal: new
                    .previous
                    .and_then(|previous| previous.internal.pending_journal.clone()),
                journal_seal: Some(Seal::default()),
                seal: String::new(),
                checksum: String::new(),
            },
        };
        let mut run = Self::resume(state)?;
        let entry = run.entry(EntryKind::Start).by(new.by).with_note(run.goal());
        run.unsaved_entries.push(entry);
        run.is_unsaved = true;
        Ok(run)
    }

    /// Starts the default game. What people have accepted so far still stands, and a run of that
    /// game which has just given way also hands on what it knew of the sessions and the files.
    pub fn start_by_default(new: NewRun, default_run: DefaultRun) -> Result<Self> {
        let previous = new.previous;
        let mut run = Self::start(new)?;
        for entry in &mut run.unsaved_entries {
            entry.by = None;
            entry.note = Some("as the default game".to_owned());
        }
        let internal = &mut run.state.internal;
        internal.default_run = Some(default_run);
        if let Some(State { internal: old, .. }) = previous {
            internal.proof.accepted.clone_from(&old.proof.accepted);
            if old.default_run.as_ref().is_some_and(|it| it.gave_way) {
                internal.revision = old.revision;
                internal.sessions.clone_from(&old.sessions);
                internal.leftovers.clone_from(&old.leftovers);
            }
        }
        Ok(run)
    }

    /// Takes up a stored state. Only its current phase is resolved, since no hook needs more.
    pub fn resume(state: State) -> Result<Self> {
        let is_in_game = (1..=state.game().phase_count()).contains(&state.phase);
        ensure!(
            is_in_game,
            "the state names phase {}, which {} doesn't have",
            state.phase,
            state.game
        );
        let phase = Rc::new(state.game().phase(state.phase_index(), &state.vars)?);
        Ok(Self {
            state,
            phase,
            unsaved_entries: Vec::new(),
            is_unsaved: false,
        })
    }

    pub fn phase(&self) -> &Rc<Phase> {
        &self.phase
    }

    /// Whether the game is one phase that leads nowhere, as `verify` is.
    pub fn is_standing(&self) -> bool {
        self.game().phase_count() == 1 && self.phase.next.is_empty()
    }

    pub fn has_unsaved_changes(&self) -> bool {
        self.is_unsaved
    }

    /// After an error the run is as it was.
    pub fn apply(&mut self, change: Move) -> Result<(), MoveError> {
        let stage = Stage {
            status: self.state.status,
            paused_while_escalated: self.state.internal.paused_while_escalated,
        };
        let next = lifecycle::next(stage, change.input()).ok_or(MoveError::WrongStatus)?;
        let is_news = change.is_news();
        let entry = self.carry_out(change).map_err(MoveError::Unplayable)?;

        if next != stage {
            self.change_stage(next);
        }
        if is_news {
            self.state.internal.revision += 1;
        }
        if let Some(entry) = entry {
            self.unsaved_entries.push(entry);
            self.is_unsaved = true;
        }
        Ok(())
    }

    /// Changes all but the status, and gives the journal's entry.
    fn carry_out(&mut self, change: Move) -> Result<Option<Entry>> {
        Ok(Some(match change {
            Move::Enter {
                phase,
                exit,
                baseline,
                delivery,
                left,
            } => {
                let entry = self.exit_entry(exit, self.game().phase_name(phase));
                self.enter(phase, baseline, delivery)?;
                self.state.internal.left.insert(entry.phase.clone(), left);
                entry
            }
            Move::End(exit) => self.exit_entry(exit, "end"),
            Move::GiveWay(reason) => {
                self.state
                    .internal
                    .default_run
                    .get_or_insert_default()
                    .gave_way = true;
                self.entry(EntryKind::Finish).with_note(&reason)
            }
            Move::Escalate(limit) => {
                self.visit().escalation = Some(limit.to_string());
                self.entry(EntryKind::Escalate)
                    .with_note(&limit.to_string())
            }
            Move::Pause(by) => self.entry(EntryKind::Pause).by(by),
            Move::Resume(by) => {
                if self.state.status == Status::Escalated {
                    self.renew_allowance();
                }
                self.entry(EntryKind::Resume).by(by)
            }
            Move::Abort(by) => self.entry(EntryKind::Abort).by(by),
            Move::Approve {
                by,
                role,
                criteria,
                approved,
                notes,
                comment,
            } => {
                self.state.internal.exchange.approve(comment.clone());
                self.state.internal.proof.approved_notes.extend(notes);
                for id in criteria {
                    self.visit().approvals.insert(id, approved.snapshot.clone());
                }
                self.state.internal.last_approval = Some(approved);
                Entry {
                    comment,
                    ..self.entry(EntryKind::Approval).by(by).with_note(&role)
                }
            }
            Move::Reject { comment, snapshot } => {
                let entry = self
                    .entry(EntryKind::Reject)
                    .by(Actor::Person)
                    .with_note(&comment);
                self.visit().approvals.clear();
                self.state.internal.exchange.reject(comment, snapshot);
                entry
            }
            Move::AmendNotes(paths) => {
                for path in &paths {
                    self.mark_note(path, true);
                }
                self.entry(EntryKind::Amend).with_note(&paths.join(", "))
            }
            Move::AcceptFindings(findings) => {
                self.state.internal.proof.accept(&findings);
                Entry {
                    findings: findings.into_iter().map(|it| it.summary).collect(),
                    ..self.entry(EntryKind::Accept).by(Actor::Person)
                }
            }
            Move::SetVars { by, vars, names } => {
                self.set_vars(vars)?;
                self.entry(EntryKind::Set)
                    .by(by)
                    .with_note(&names.join(", "))
            }
            Move::Check { by, attempt } => self.record_check(by, attempt),
            Move::AddBreaches(breaches) => {
                let entry = self
                    .entry(EntryKind::Breach)
                    .with_note(&paths_of(&breaches));
                self.state.breaches.extend(breaches);
                entry
            }
            Move::UndoBreaches(breaches) => {
                let undone: HashSet<_> = breaches.iter().map(|breach| &breach.path).collect();
                self.state
                    .breaches
                    .retain(|breach| !undone.contains(&breach.path));
                self.entry(EntryKind::Undone)
                    .with_note(&paths_of(&breaches))
            }
            Move::AcceptBreaches(by) => {
                let accepted = std::mem::take(&mut self.state.breaches);
                self.entry(EntryKind::Accept)
                    .by(by)
                    .with_note(&paths_of(&accepted))
            }
            Move::Restore { by, paths, patch } => {
                let note = format!("{}; what was there is in {patch}", text::some_of(paths, 20));
                self.entry(EntryKind::Restore).by(by).with_note(&note)
            }
            Move::Repair(cause) => self.entry(EntryKind::Repair).with_note(&cause),
            Move::Observe(observation) => {
                self.is_unsaved |= self.observe(observation);
                return Ok(None);
            }
        }))
    }

    fn change_stage(&mut self, next: Stage) {
        self.state.status = next.status;
        self.state.internal.paused_while_escalated = next.paused_while_escalated;
        if next.status != Status::Playing {
            self.visit().working_since = None;
        }
        if !next.status.is_active() {
            self.state.internal.watches.clear();
        }
        if next.status.is_over() {
            self.state.ended_at = Some(Utc::now());
        }
    }

    fn enter(&mut self, index: usize, baseline: Baseline, delivery: Option<String>) -> Result<()> {
        let phase = Rc::new(self.game().phase(index, &self.state.vars)?);
        let evidence = carry_over::passes(&self.state, &self.phase, &phase);
        self.phase = phase;
        // Back in its own phase, a note is open to change again.
        let approved_notes = &mut self.state.internal.proof.approved_notes;
        approved_notes.retain(|_, note| note.phase != self.phase.name);
        self.state.phase = index + 1;
        self.state.phase_name.clone_from(&self.phase.name);

        // A call that is still running answers to the new phase from here on.
        for watch in &mut self.state.internal.watches {
            if watch.snapshot.is_some() || self.phase.restricts_writes() {
                watch.snapshot = Some(baseline.snapshot.clone());
            }
        }
        let made = std::mem::take(&mut self.visit().new_expectations);
        self.state.internal.expectations.extend(made);
        let is_working = self.visit().working_since.is_some();
        *self.visit() = Visit::new(baseline, delivery);
        self.visit().evidence = evidence;
        self.visit().working_since = is_working.then(Utc::now);
        Ok(())
    }

    fn renew_allowance(&mut self) {
        let visit = self.visit();
        visit.attempts.clear();
        visit.worked_ms = 0;
        visit.escalation = None;
    }

    fn set_vars(&mut self, vars: Vars) -> Result<()> {
        let phase = self.game().phase(self.phase_index(), &vars)?;
        // Evidence speaks only for the command that gave it.
        let is_unchanged = |id: &str| {
            let id = game::whole_id(id);
            check_of(&self.phase, id) == check_of(&phase, id)
        };
        self.state
            .internal
            .visit
            .evidence
            .retain(|id, _| is_unchanged(id));
        if vars.get("repro") != self.state.vars.get("repro") {
            self.state.internal.proof.repro_scripts.clear();
        }
        self.phase = Rc::new(phase);
        self.state.vars = vars;
        Ok(())
    }

    fn record_check(&mut self, by: Actor, attempt: Option<Attempt>) -> Entry {
        let mut entry = self
            .entry(EntryKind::Check)
            .by(by)
            .with_gate(self.last_gate());
        if let Some(Attempt { snapshot, summary }) = attempt {
            entry.attempt = Some(true);
            self.visit().last_attempt = Some(snapshot);
            if self.phase.attempts.is_some() {
                self.visit().attempts.push(summary);
            }
        }
        entry
    }

    /// Says whether anything changed. Most events change nothing, and then nothing is written.
    fn observe(&mut self, observation: Observation) -> bool {
        match observation {
            Observation::Gate(gate) => {
                let is_new = self.last_gate() != Some(&gate);
                if is_new {
                    self.state.gates.insert(self.state.phase_name.clone(), gate);
                }
                replace(&mut self.visit().code_written, false) | is_new
            }
            Observation::Watches(watches) => replace(&mut self.state.internal.watches, watches),
            Observation::Session(session) => self.put_session(session),
            Observation::Write { path, is_one_file } => self.note_write(path, is_one_file),
            Observation::NoteWritten(path) => {
                self.state.internal.earlier_notes.remove(&path).is_some()
            }
            Observation::CodeWritten => replace(&mut self.visit().code_written, true),
            Observation::Clock {
                worked,
                working_since,
            } => {
                let worked_ms = u64::try_from(worked.as_millis()).unwrap_or(u64::MAX);
                let visit = self.visit();
                replace(&mut visit.worked_ms, worked_ms)
                    | replace(&mut visit.working_since, working_since)
            }
            Observation::HooksOn(settings) => self.state.internal.hooked_settings.insert(settings),
            Observation::Base(base) => self.move_base(base),
            Observation::AgentsFiles(files) => {
                let default_run = self.state.internal.default_run.as_mut();
                default_run.is_some_and(|it| {
                    replace(&mut it.agents_files, files) | it.agent_since.take().is_some()
                })
            }
            Observation::Exchange(exchange) => replace(&mut self.state.internal.exchange, exchange),
            Observation::Question(question) => replace(&mut self.proof().question, question),
            Observation::Untold(results) => replace(&mut self.proof().untold, results),
            Observation::NoteRestored(path) => self.mark_note(&path, false),
            Observation::Reproduced(scripts) => replace(&mut self.proof().repro_scripts, scripts),
            Observation::Expectations { made, rewritten } => {
                let internal = &mut self.state.internal;
                internal.visit.new_expectations.extend(made);
                for known in [
                    &mut internal.expectations,
                    &mut internal.visit.new_expectations,
                ] {
                    known.retain(|path| !rewritten.contains(path));
                }
                true
            }
            Observation::CommandsBegin => {
                replace(&mut self.visit().written_in_check, Some(BTreeSet::new()))
            }
            Observation::CommandsDiscarded => replace(&mut self.visit().written_in_check, None),
            Observation::CommandsEnd {
                evidence,
                leftovers,
                changed,
            } => {
                self.state.internal.leftovers.extend(leftovers);
                for (criterion, evidence) in &evidence {
                    self.proof().forget_settled(criterion, evidence);
                }
                let visit = self.visit();
                visit.evidence.extend(evidence);
                visit.changed_in_last_check = changed;
                visit.written_in_check = None;
                true
            }
        }
    }

    fn move_base(&mut self, base: Baseline) -> bool {
        if base == *self.base() {
            return false;
        }
        let has_new_commit = base.head != self.base().head;
        // A default game of one phase never ends, so its start is of no interest once it is past.
        let is_endless = self.default_run().is_some() && self.game().phase_count() == 1;
        if is_endless || !self.baseline().has_snapshot() {
            self.state.internal.baseline = base.clone();
            self.visit().baseline = base.clone();
        }
        if has_new_commit && !self.phase.criteria.iter().any(Criterion::takes_approval) {
            // Where nothing is ever approved, a commit settles what the person has said.
            self.state
                .internal
                .exchange
                .comments
                .retain(|comment| !comment.is_rejection);
        }
        self.proof().base = Some(base);
        true
    }

    fn mark_note(&mut self, path: &str, is_amended: bool) -> bool {
        let note = self.proof().approved_notes.get_mut(path);
        note.is_some_and(|note| replace(&mut note.is_amended, is_amended))
    }

    fn put_session(&mut self, session: Session) -> bool {
        let sessions = &mut self.state.internal.sessions;
        if let Some(known) = sessions.iter_mut().find(|known| known.id == session.id) {
            return replace(known, session);
        }
        sessions.push(session);
        sessions.drain(..sessions.len().saturating_sub(MAX_SESSIONS));
        true
    }

    fn note_write(&mut self, path: String, is_one_file: bool) -> bool {
        let leftovers = &mut self.state.internal.leftovers;
        let count = leftovers.len();
        if is_one_file {
            // What the agent writes is code, even where a gate command first made the file.
            leftovers.retain(|leftover| !globs::is_within(&path, leftover));
        }
        let mut has_changed = leftovers.len() < count;
        if let Some(written) = &mut self.visit().written_in_check {
            has_changed |= written.insert(path);
        }
        has_changed
    }

    fn exit_entry(&self, exit: Exit, to: &str) -> Entry {
        let entry = match exit {
            Exit::Gate => self.entry(EntryKind::Gate),
            Exit::Skip { by, reason } => self.entry(EntryKind::Skip).by(by).with_note(&reason),
            Exit::Back { by, reason } => self.entry(EntryKind::Back).by(by).with_note(&reason),
            Exit::Finish { by } => self.entry(EntryKind::Finish).by(by),
        };
        Entry {
            to: Some(to.to_owned()),
            ..entry.with_gate(self.last_gate())
        }
    }

    fn entry(&self, kind: EntryKind) -> Entry {
        Entry::new(self.run_id(), self.game_name(), self.phase_name(), kind)
    }

    fn proof(&mut self) -> &mut ProofRecords {
        &mut self.state.internal.proof
    }

    fn visit(&mut self) -> &mut Visit {
        &mut self.state.internal.visit
    }
}

/// Sets a value, and says whether it was another one before.
fn replace<T: PartialEq>(place: &mut T, value: T) -> bool {
    let differs = *place != value;
    *place = value;
    differs
}

fn check_of<'a>(phase: &'a Phase, id: &str) -> Option<&'a Check> {
    let criterion = phase.all_criteria().find(|criterion| criterion.id == id)?;
    Some(&criterion.check)
}

fn paths_of(breaches: &[Breach]) -> String {
    text::some_of(breaches.iter().map(|breach| &breach.path), 20)
}
