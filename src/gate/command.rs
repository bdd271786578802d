//! Runs a criterion's command and judges what it did.

use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result};

use super::junit;
use crate::base::process::{self, Finished};
use crate::base::{platform, text};
use crate::checkout::Tree;
use crate::game::{Command, Expect, compile};

pub struct Trial {
    pub passed: bool,
    /// Reads on from the command: "failed with exit 1".
    pub result: String,
    /// The run that decided it.
    pub finished: Finished,
}

pub fn run(tree: &Tree, command: &Command) -> Result<Trial> {
    let start = Instant::now();
    let copy = command.fresh_copy.then(|| tree.copy()).transpose()?;
    let root = copy
        .as_ref()
        .map_or(tree.root.as_path(), tempfile::TempDir::path);
    // A flaky bug is shown by one failure, and a fix by every run passing.
    let once_is_enough = matches!(command.expect, Expect::Exit { success: false, .. });
    let mut trial = once(root, command)?;
    let mut runs = 1;
    while runs < command.repeat && trial.passed != once_is_enough {
        trial = once(root, command)?;
        runs += 1;
    }
    let of_runs = if command.repeat > 1 {
        format!("run {runs} of {}, ", command.repeat)
    } else {
        String::new()
    };
    trial.result += &format!(" ({of_runs}{})", text::duration(start.elapsed()));
    Ok(trial)
}

fn once(root: &Path, command: &Command) -> Result<Trial> {
    let reports = if let Expect::Report { path, .. } = &command.expect {
        junit::existing(root, path)
    } else {
        Vec::new()
    };
    let mut shell = platform::shell(&command.line);
    shell.current_dir(root);
    let finished = process::run(shell, None, command.timeout)
        .with_context(|| format!("cannot start {}", command.shown()))?;
    let exit = finished.exit;
    let judged = match &command.expect {
        _ if !exit.is_success() && !exit.is_failure() => Err(exit.to_string()),
        Expect::Exit { success: false, .. } if exit.is_success() => {
            Err("passed, and has to fail".to_owned())
        }
        Expect::Exit { success: true, .. } | Expect::Metric { .. } if exit.is_failure() => {
            Err(exit.to_string())
        }
        Expect::Exit {
            pattern, reject, ..
        } => match (pattern, reject) {
            (_, Some(reject)) if let Some(found) = compile(reject)?.find(&finished.output) => {
                Err(format!(
                    "{exit}, but that doesn't count: its output has \"{}\"",
                    text::clip(found.as_str().trim(), 80)
                ))
            }
            (Some(pattern), _) if !compile(pattern)?.is_match(&finished.output) => Err(format!(
                "{exit}, but its output doesn't match /{}/",
                text::clip(pattern, 80)
            )),
            _ => Ok(exit.to_string()),
        },
        Expect::Metric { pattern, threshold } => match figure(pattern, &finished.output)? {
            Ok(figure) if threshold.holds(figure) => {
                Ok(format!("gave {figure}, which is {threshold}"))
            }
            Ok(figure) => Err(format!("gave {figure}, and has to give {threshold}")),
            Err(why) => Err(why),
        },
        Expect::Report {
            path,
            min_tests,
            known_failures,
        } => junit::fresh(root, path, &reports)
            .and_then(|report| report.judge(exit, *min_tests, known_failures)),
    };
    Ok(Trial {
        passed: judged.is_ok(),
        result: judged.unwrap_or_else(|why| why),
        finished,
    })
}

/// The number in the last match, since tools print their total last.
fn figure(pattern: &str, output: &str) -> Result<Result<f64, String>> {
    let regex = compile(pattern)?;
    let Some(found) = regex.captures_iter(output).last() else {
        return Ok(Err(format!(
            "printed nothing that matches /{}/",
            text::clip(pattern, 80)
        )));
    };
    let number = found
        .iter()
        .skip(1)
        .flatten()
        .next()
        .map_or(&found[0], |group| group.as_str());
    let parsed = number
        .trim()
        .trim_end_matches('%')
        .parse()
        .ok()
        .filter(|figure: &f64| figure.is_finite());
    Ok(parsed.ok_or_else(|| {
        format!(
            "printed \"{}\" where a plain number was expected",
            text::clip(number, 40)
        )
    }))
}
