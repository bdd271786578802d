//! Runs a criterion's command, and notes the files before and after it.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Instant;

use anyhow::{Context, Result};

use crate::base::platform::{self, Stat};
use crate::base::process::{self, Finished, Watchdog};
use crate::base::text;
use crate::checkout::{Change, Snapshot, WorkTree};
use crate::engine::caller::{Activity, Caller};
use crate::engine::facts;
use crate::game::{Check, Command, Criterion, Expect};
use crate::gate;

pub struct CommandRun {
    /// The criterion's id.
    pub id: String,
    pub command: Command,
    pub passed: bool,
    /// The rest of a sentence that starts with the command, such as "failed with exit 1".
    pub result: String,
    /// Of a command that is repeated, this is the run that decided it.
    pub finished: Finished,
    pub before: Rc<Snapshot>,
    /// All that changed while it ran.
    pub changes: Vec<Change>,
}

struct Trial {
    passed: bool,
    result: String,
    finished: Finished,
}

/// Of an `any_of`, each command is run until one passes.
pub fn run_criterion(
    caller: &Caller,
    tree: &mut WorkTree,
    criterion: &Criterion,
) -> Result<Vec<CommandRun>> {
    let mut runs = Vec::new();
    for part in criterion.with_parts() {
        let Check::Command(command) = &part.check else {
            continue;
        };
        let before = tree.snapshot();
        let activity = Activity::Running {
            description: &part.description,
            line: &command.line,
        };
        let Trial {
            passed,
            result,
            finished,
        } = caller.during(activity, || run_repeatedly(tree, command))?;
        tree.refresh();
        let changes = before.changes_to(&tree.snapshot());
        runs.push(CommandRun {
            id: part.id.clone(),
            command: command.clone(),
            passed,
            result,
            finished,
            before,
            changes,
        });
        if passed {
            break;
        }
    }
    Ok(runs)
}

fn run_repeatedly(tree: &WorkTree, command: &Command) -> Result<Trial> {
    let start = Instant::now();
    let copy = if command.fresh_copy {
        Some(tree.copy()?)
    } else {
        None
    };
    let _watchdog = copy.as_ref().map(|copy| Watchdog::removing(copy.path()));
    let folder = copy.as_ref().map_or(tree.root(), tempfile::TempDir::path);

    // One failure shows a flaky bug, but only passing every time shows that it is fixed.
    let one_pass_decides = matches!(command.expect, Expect::Exit { success: false, .. });
    let mut trial = run_once(folder, command)?;
    let mut count = 1;
    while count < command.repeat && trial.passed != one_pass_decides {
        trial = run_once(folder, command)?;
        count += 1;
    }

    let took = text::duration(start.elapsed());
    trial.result = match command.repeat {
        1 => format!("{} ({took})", trial.result),
        most => format!("{} (run {count} of {most}, {took})", trial.result),
    };
    Ok(trial)
}

fn run_once(folder: &Path, command: &Command) -> Result<Trial> {
    let old_reports = reports(folder, command);
    let mut shell = process::judged_shell(&command.line);
    shell.current_dir(folder);
    let finished = process::run(shell, None, command.timeout)
        .with_context(|| format!("cannot start {}", command.shown()))?;

    // A report that is the same as before wasn't written by this run.
    let mut new_reports = reports(folder, command);
    new_reports.retain(|report| !old_reports.contains(report));
    let new_reports = new_reports
        .iter()
        .map(|(file, _)| facts::read_named(folder, file))
        .collect();
    let judgement = gate::judge_command(&command.expect, &finished, new_reports)?;
    Ok(Trial {
        passed: judgement.is_ok(),
        result: judgement.unwrap_or_else(|why| why),
        finished,
    })
}

fn reports(folder: &Path, command: &Command) -> Vec<(PathBuf, Stat)> {
    let Expect::Report { path, .. } = &command.expect else {
        return Vec::new();
    };
    let with_stat = |file: PathBuf| {
        let stat = platform::stat(&file.metadata().ok()?);
        Some((file, stat))
    };
    facts::find_files(folder, path)
        .filter_map(with_stat)
        .collect()
}
