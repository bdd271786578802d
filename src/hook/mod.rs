//! What each of the host's events leads to. Nothing here knows the host's own names for things.

mod after;
mod before;
mod briefing;
mod call;
mod command;
mod event;
mod guard;
mod harness;
mod prompt;
mod replay;
mod reply;
mod session;
mod settings;
mod stash;
mod stop;
mod turn;

use std::io::Write;
use std::panic::{self, AssertUnwindSafe};
use std::time::Instant;

use anyhow::{Result, anyhow};

use crate::base::platform;
use crate::project::Project;
use crate::run::Run;
use crate::run::log::{self, Decision, Record};
pub use before::{judge, refusal};
pub use call::{Call, Content, Effect, FileEdit, Replacement};
pub use event::{Event, Kind};
pub use guard::reach_for_a_persons_verb;
pub use reply::{Reply, Stance};

/// One event on its way to a reply.
struct Hook<'a> {
    project: &'a Project,
    event: &'a Event<'a>,
    reply: Reply,
    record: Record,
    /// Whether the call could change anything, as far as is known so far.
    could_write: bool,
    /// The steps taken, if `HOOK_DEBUG` asks for them.
    trace: Option<Vec<String>>,
}

/// `started` is when the process began its work.
pub fn handle(project: &Project, event: &Event, started: Instant) -> Reply {
    let is_ours = || project.has_manifest() || project.store.exists();
    let was_ours = is_ours();
    if !was_ours && !matches!(event.kind, Kind::Command { .. }) {
        return Reply::default();
    }
    let record = Record {
        event: event.name.to_owned(),
        session: event.session.to_owned(),
        key: event.key.clone(),
        ..Record::default()
    };
    let trace = platform::is_switched_on("HOOK_DEBUG").then(Vec::new);
    let mut hook = Hook {
        project,
        event,
        reply: Reply::default(),
        record,
        could_write: true,
        trace,
    };
    let outcome =
        panic::catch_unwind(AssertUnwindSafe(|| hook.dispatch())).unwrap_or_else(|panic| {
            let message = panic
                .downcast_ref::<String>()
                .map(String::as_str)
                .or(panic.downcast_ref::<&str>().copied());
            Err(anyhow!(
                "it crashed: {}",
                message.unwrap_or("no cause was given")
            ))
        });
    if let Err(error) = outcome {
        hook.fail(&error);
    }
    if (was_ours || is_ours())
        && let Err(error) = hook.log(started)
        && hook.could_write
        && matches!((&event.kind, &hook.reply.verdict), (Kind::Before(_), None))
    {
        // A folder that takes no log would take no breach either.
        hook.fail(&error);
    }
    hook.reply
}

impl Hook<'_> {
    fn dispatch(&mut self) -> Result<()> {
        // Lets the tests show what a crash leads to. A release build has no such switch.
        #[cfg(debug_assertions)]
        assert!(
            !platform::is_switched_on("PHASEGATE_TEST_PANIC"),
            "PHASEGATE_TEST_PANIC is set"
        );
        match &self.event.kind {
            Kind::Before(call) => before::handle(self, call),
            Kind::After {
                call,
                failed,
                goes_on,
            } => after::handle(self, call, *failed, *goes_on),
            Kind::Prompt { text, is_typed } => prompt::handle(self, text, *is_typed),
            Kind::Command { name, args } => command::handle(self, name, args),
            Kind::SessionStart => session::handle(self),
            Kind::Stop { again, waiting } => stop::handle(self, *again, *waiting),
            Kind::Interrupt => stop::interrupted(self),
            Kind::SettingsChange { file, as_plugin } => settings::handle(self, file, *as_plugin),
            Kind::Unreadable { cause, .. } => Err(anyhow!("{cause}")),
        }
    }

    fn open_run(&mut self) -> Result<Option<Run>> {
        let Some(mut run) = self.project.open_run()? else {
            self.trace(|| "no run".to_owned());
            return Ok(None);
        };
        self.trace(|| crate::render::place(&run));
        run.event_key.clone_from(&self.event.key);
        if !run.state.status.is_over() {
            (self.record.game, self.record.phase) = (
                Some(run.state.game.clone()),
                Some(run.state.phase_name.clone()),
            );
        }
        Ok(Some(run))
    }

    /// Stores the run, and passes its notices on to the model and the person.
    fn close_run(&mut self, mut run: Run) -> Result<()> {
        run.save()?;
        self.reply
            .for_model
            .splice(..0, run.notices.iter().cloned());
        self.reply.for_person.splice(..0, run.notices);
        Ok(())
    }

    fn trace(&mut self, line: impl FnOnce() -> String) {
        if let Some(trace) = &mut self.trace {
            trace.push(line());
        }
    }

    /// In a run, an error refuses a call that could write. It never blocks a prompt or a stop.
    fn fail(&mut self, error: &anyhow::Error) {
        let cause = format!("phasegate could not do its work: {error:#}");
        self.trace(|| cause.clone());
        self.record.decision = Decision::Error;
        let is_call = matches!(
            self.event.kind,
            Kind::Before(_) | Kind::Unreadable { is_call: true, .. }
        );
        let in_run = || {
            self.project.store.peek().map_or(true, |state| {
                state.is_some_and(|state| state.status.is_active())
            })
        };
        if is_call && self.could_write && in_run() {
            self.reply.decide(Stance::Deny, format!(
                "{cause}\nUntil that is put right, calls that could write are refused.\nNext: tell the person. They can see to the cause, or end the run with /game-abort or `phasegate abort`."
            ));
        } else if is_call && fails_closed() {
            self.reply.decide(
                Stance::Deny,
                format!("{cause}\nHOOKS_FAIL_CLOSED is set, so the call is refused.\nNext: tell the person."),
            );
        } else if matches!(self.event.kind, Kind::After { .. }) && fails_closed() {
            self.reply.decide(
                Stance::Block,
                format!("{cause}\nThe change was not checked.\nNext: tell the person."),
            );
        }
        self.reply.for_person.push(cause);
    }

    fn log(&mut self, started: Instant) -> Result<()> {
        self.record.decision = match &self.reply.verdict {
            _ if self.record.decision == Decision::Error => Decision::Error,
            Some((Stance::Deny, _)) => Decision::Deny,
            Some((Stance::Ask, _)) => Decision::Ask,
            Some((Stance::Block, _)) => Decision::Block,
            Some((Stance::Answer, _)) => Decision::Answer,
            None => self.record.decision,
        };
        self.record.at = chrono::Utc::now();
        self.record.micros = u64::try_from(started.elapsed().as_micros()).unwrap_or(u64::MAX);
        log::append(&self.project.store, &self.record)?;
        let Some(trace) = &self.trace else {
            return Ok(());
        };
        let reason = self
            .reply
            .verdict
            .iter()
            .filter_map(|(_, reason)| reason.lines().next());
        let steps: String = trace
            .iter()
            .map(String::as_str)
            .chain(reason)
            .map(|step| format!("  {step}\n"))
            .collect();
        let mut file = fs_err::OpenOptions::new()
            .append(true)
            .create(true)
            .open(self.project.store.folder.join("debug.log"))?;
        let entry = format!("{}\n{steps}", serde_json::to_string(&self.record)?);
        Ok(file.write_all(crate::base::text::printable(&entry).as_bytes())?)
    }
}

fn fails_closed() -> bool {
    platform::is_switched_on("HOOKS_FAIL_CLOSED")
}
