//! Runs the commands of one check, in the gate's order.
//!
//! "Tests pass" and the claims about those tests all name the same line. It is run once in the
//! working tree, with the runner asked for each test's result, and that run serves them all.

use std::collections::HashMap;
use std::rc::Rc;
use std::time::Instant;

use anyhow::Result;

use super::change_set::ChangeSet;
use super::claims::Trial;
use super::command_run::{self, CommandRun, OldReports};
use crate::base::process::Finished;
use crate::base::text;
use crate::checkout::{Snapshot, WorkTree};
use crate::engine::caller::{Activity, Caller};
use crate::game::{Claim, Command, Criterion, Expect, Phase, Since};
use crate::gate::{self, Judged};
use crate::run::State;
use crate::suite::{self, Finding, Suite, SuiteRun};

pub struct Runner<'a> {
    caller: &'a Caller<'a>,
    tree: WorkTree,
    phase: &'a Phase,
    due: &'a [Criterion],
    /// The files as they were before any command ran. The change sets are taken from these.
    start: Rc<Snapshot>,
    change_sets: HashMap<Option<Since>, ChangeSet>,
    /// By criterion id.
    old_reports: HashMap<&'a str, OldReports>,
    /// By command line.
    suite_runs: HashMap<String, SuiteRun>,
    runs: Vec<CommandRun>,
}

impl<'a> Runner<'a> {
    pub fn new(
        caller: &'a Caller<'a>,
        tree: WorkTree,
        state: &State,
        phase: &'a Phase,
        due: &'a [Criterion],
    ) -> Result<Self> {
        let mut change_sets = HashMap::new();
        let mut old_reports = HashMap::new();
        for (criterion, command) in commands(due) {
            old_reports.insert(criterion.id.as_str(), OldReports::of(tree.root(), command));
            if change_sets.contains_key(&command.since) {
                continue;
            }
            let baseline = match command.since {
                None => state.base(),
                Some(Since::Run) => state.baseline(),
                Some(Since::Phase) => state.phase_baseline(),
            };
            let name = command.since.map_or("base", Since::noun);
            change_sets.insert(command.since, ChangeSet::new(&tree, baseline, name)?);
        }
        Ok(Self {
            caller,
            start: tree.snapshot(),
            tree,
            phase,
            due,
            change_sets,
            old_reports,
            suite_runs: HashMap::new(),
            runs: Vec::new(),
        })
    }

    /// Of an `any_of`, each command is run until one passes.
    pub fn run_all(mut self) -> Result<Vec<CommandRun>> {
        for criterion in self.due {
            for (part, command) in commands(std::slice::from_ref(criterion)) {
                let run = self.run(part, command)?;
                let has_passed = run.judged.passed;
                self.runs.push(run);
                if has_passed {
                    break;
                }
            }
        }
        Ok(self.runs)
    }

    fn run(&mut self, criterion: &Criterion, command: &Command) -> Result<CommandRun> {
        let caller = self.caller;
        let started = Instant::now();
        let activity = Activity::Running {
            description: &criterion.description,
            line: &command.line,
        };
        let mut before = self.tree.snapshot();
        let mut which_run = String::new();
        let (mut judged, finished) = if self.uses_suite_run(command) {
            before = Rc::clone(&self.start);
            caller.during(activity, || self.judge_by_suite_run(criterion, command))?
        } else {
            let env = &self.change_sets[&command.since].env;
            let run = || command_run::run_repeatedly(&self.tree, command, env);
            let (judged, finished, count) = caller.during(activity, run)?;
            if command.repeat > 1 {
                which_run = format!("run {count} of {}, ", command.repeat);
            }
            (judged, finished)
        };
        judged.result += &format!(" ({which_run}{})", text::duration(started.elapsed()));

        self.tree.refresh();
        Ok(CommandRun {
            id: criterion.id.clone(),
            command: command.clone(),
            judged,
            finished,
            changes: before.changes_to(&self.tree.snapshot()),
            before,
        })
    }

    fn uses_suite_run(&self, command: &Command) -> bool {
        let is_claim_on_line =
            |(_, other): (_, &Command)| other.claim().is_some() && other.line == command.line;
        let runs_once_in_place = command.repeat == 1 && !command.fresh_copy;
        let needs_results = is_report(command) || commands(self.due).any(is_claim_on_line);
        command.claim().is_some() || runs_once_in_place && needs_results
    }

    fn judge_by_suite_run(
        &mut self,
        criterion: &Criterion,
        command: &Command,
    ) -> Result<(Judged, Finished)> {
        let show_step = |step: &str| {
            (self.caller.show_activity)(Some(Activity::Running {
                description: &criterion.description,
                line: step,
            }));
        };
        let change_set = &self.change_sets[&command.since];
        let workspace = change_set.workspace(&show_step)?;
        let suite = suite_of(self.phase, command);
        if !self.suite_runs.contains_key(&command.line) {
            let run = suite::run(&workspace, &suite)?;
            self.suite_runs.insert(command.line.clone(), run);
        }
        let now = &self.suite_runs[&command.line];
        let root = self.tree.root();
        let old_reports = &self.old_reports[criterion.id.as_str()];

        let judged = match command.claim() {
            None => {
                let judged = command_run::judge(root, command, &now.finished, old_reports)?;
                // A known failure excuses only itself, and not whatever else made the command fail.
                let mut fault = None;
                if judged.passed && is_report(command) && change_set.ensure_complete().is_ok() {
                    fault = suite::cut_short(&workspace, &suite, now)?;
                }
                fault.map_or(judged, |fault| Err(fault).into())
            }
            Some(Claim::FailsWithoutChange | Claim::LinesCovered { .. })
                if self.tests_fail(&suite, now) =>
            {
                Err(format!("{}, and has to pass first", now.finished.exit)).into()
            }
            Some(claim) => {
                let trial = Trial {
                    workspace: &workspace,
                    suite: &suite,
                    now,
                    reports: old_reports.written_since(root, command),
                };
                let judged = change_set
                    .ensure_complete()
                    .and_then(|()| trial.judge(claim));
                judged.unwrap_or_else(|error| {
                    let cause = format!("{error:#}");
                    gate::with_findings(vec![Finding::could_not_tell(self.start.id(), &cause)])
                })
            }
        };
        Ok((judged, now.finished.clone()))
    }

    /// A command that writes JUnit XML may fail for known failures, which its own criterion judges.
    fn tests_fail(&self, suite: &Suite, now: &SuiteRun) -> bool {
        let mut runs = self
            .runs
            .iter()
            .filter(|run| run.command.line == suite.command);
        match suite.report {
            Some(_) => runs.any(|run| run.command.claim().is_none() && !run.judged.passed),
            None => !now.succeeded(),
        }
    }
}

fn is_report(command: &Command) -> bool {
    matches!(command.expect, Expect::Report { .. })
}

fn commands(criteria: &[Criterion]) -> impl Iterator<Item = (&Criterion, &Command)> {
    let parts = criteria.iter().flat_map(Criterion::with_parts);
    parts.filter_map(|part| Some((part, part.command()?)))
}

/// The criteria that share a line share its longest time-out, and its JUnit report.
fn suite_of<'a>(phase: &'a Phase, command: &'a Command) -> Suite<'a> {
    let mut suite = Suite {
        command: &command.line,
        tests: None,
        timeout: command.timeout,
        report: None,
    };
    if let Expect::Claim { tests, .. } = &command.expect {
        suite.tests = tests.as_ref();
    }
    for (_, other) in commands(&phase.criteria).filter(|(_, it)| it.line == command.line) {
        suite.timeout = suite.timeout.max(other.timeout);
        if let Expect::Report { path, .. } = &other.expect {
            suite.report = Some(path);
        }
    }
    suite
}
