//! The change budget, in words and drawn.

use crate::base::text;
use crate::budget::{Budget, FileChange, View};

const MAX_FILES_DRAWN: usize = 200;
const BAR_WIDTH: u64 = 30;

/// `Score: 120/400`.
pub fn score(budget: &Budget) -> String {
    let paused = if budget.tally.paused { " (paused)" } else { "" };
    format!(
        "Score: {}/{}{paused}",
        budget.tally.score().points,
        budget.threshold
    )
}

pub fn warning(budget: &Budget, level: u32) -> String {
    match level {
        100.. => spent(budget),
        _ => format!(
            "The change budget has passed {level}%. {}. Bring the work to a point where a person can review it.",
            score(budget)
        ),
    }
}

pub fn spent(budget: &Budget) -> String {
    format!(
        "The change budget is spent, and writes are stopped. {}.\nNext: ask the person to review the change (/bumper-view), and then to commit it or type /bumper-reset. Reading, testing and deleting still pass.",
        score(budget)
    )
}

pub fn view(budget: &Budget) -> String {
    let files: Vec<_> = budget
        .tally
        .files
        .iter()
        .filter(|(_, file)| file.added + file.removed > 0)
        .collect();
    let shown = &files[..files.len().min(MAX_FILES_DRAWN)];
    let width = shown
        .iter()
        .map(|(path, _)| path.chars().count())
        .max()
        .unwrap_or(0)
        .min(60);
    let largest = shown
        .iter()
        .map(|(_, file)| u64::from(file.added + file.removed))
        .max()
        .unwrap_or(1);
    let bar = |mark: &str, lines: u32, of: u64| {
        mark.repeat((u64::from(lines) * BAR_WIDTH).div_ceil(of) as usize)
    };
    let mut lines = vec![score(budget)];
    let mut above: Vec<&str> = Vec::new();
    for (path, file) in shown {
        match budget.tally.view {
            View::Tree => {
                let mut folders: Vec<_> = path.split('/').collect();
                let name = folders.pop().unwrap_or_default();
                let shared = folders
                    .iter()
                    .zip(&above)
                    .take_while(|(a, b)| a == b)
                    .count();
                lines.extend(
                    folders
                        .iter()
                        .enumerate()
                        .skip(shared)
                        .map(|(depth, folder)| format!("{}{folder}/", "  ".repeat(depth + 1))),
                );
                lines.push(format!(
                    "{}{name}  {}",
                    "  ".repeat(folders.len() + 1),
                    counts(file)
                ));
                above = folders;
            }
            View::Bars => lines.push(format!(
                "  {path:width$}  {}{} {}",
                bar("█", file.added, largest),
                bar("░", file.removed, largest),
                counts(file)
            )),
            View::Stat => {
                let scale = largest.max(BAR_WIDTH);
                lines.push(format!(
                    "  {path:width$} | {:>5} {}{}",
                    file.added + file.removed,
                    bar("+", file.added, scale),
                    bar("-", file.removed, scale)
                ));
            }
        }
    }
    lines.extend(
        (files.len() > shown.len()).then(|| format!("  and {} more", files.len() - shown.len())),
    );
    let parts = budget.tally.score();
    lines.push(match files.len() {
        0 => "Nothing has changed since the baseline.".to_owned(),
        count => format!(
            "{}: {} in new files, {} in existing ones at 1.3 each, {} points for scatter",
            text::count(count, "file"),
            text::count(parts.lines_in_new_files as usize, "line"),
            parts.lines_in_existing_files,
            parts.scatter
        ),
    });
    lines.join("\n")
}

fn counts(file: &FileChange) -> String {
    format!(
        "+{} -{}{}",
        file.added,
        file.removed,
        if file.is_new { " (new)" } else { "" }
    )
}
