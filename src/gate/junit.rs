//! JUnit XML, as pytest, node, nextest, gotestsum and Surefire write it.

use std::path::{Path, PathBuf};

use super::file;
use crate::base::platform::{self, Stat};
use crate::base::process::Exit;
use crate::base::{disk, text};

/// The reports that are there now. One that is the same after the command wasn't written by it.
pub fn existing(root: &Path, path: &str) -> Vec<(PathBuf, Stat)> {
    file::find(root, path)
        .filter_map(|file| {
            file.metadata()
                .ok()
                .map(|metadata| (file, platform::stat(&metadata)))
        })
        .collect()
}

#[derive(Default)]
pub struct Report {
    executed: usize,
    /// The class and name of each test that failed.
    failed: Vec<(String, String)>,
}

pub fn fresh(root: &Path, path: &str, before: &[(PathBuf, Stat)]) -> Result<Report, String> {
    let mut written = existing(root, path);
    written.retain(|report| !before.contains(report));
    if written.is_empty() {
        return Err(format!("wrote no new report to {path}"));
    }
    let mut report = Report::default();
    for (file, _) in written {
        let xml = disk::read_text(&file)
            .map_err(|error| format!("wrote a report that can't be read: {error}"))?;
        let document = roxmltree::Document::parse(xml.trim_start())
            .map_err(|error| format!("wrote {path}, which is not XML: {error}"))?;
        for case in document
            .descendants()
            .filter(|node| node.has_tag_name("testcase"))
        {
            let has = |tag: &str| case.children().any(|child| child.has_tag_name(tag));
            report.executed += usize::from(!has("skipped"));
            if !has("skipped") && (has("failure") || has("error")) {
                let attribute = |name: &str| case.attribute(name).unwrap_or_default().to_owned();
                report
                    .failed
                    .push((attribute("classname"), attribute("name")));
            }
        }
    }
    Ok(report)
}

impl Report {
    pub fn judge(&self, exit: Exit, min_tests: usize, known: &[String]) -> Result<String, String> {
        let new: Vec<_> = self
            .failed
            .iter()
            .filter(|(class, name)| !known.iter().any(|known| names(known, class, name)))
            .collect();
        let ran = format!("ran {}", text::count(self.executed, "test"));
        if !new.is_empty() {
            let shown = new.iter().map(|(class, name)| {
                format!("{class}::{name}")
                    .trim_start_matches(':')
                    .to_owned()
            });
            Err(format!(
                "{ran}, of which {} failed: {}",
                new.len(),
                text::some_of(shown, 5)
            ))
        } else if self.executed < min_tests {
            Err(format!("{ran}, and has to run at least {min_tests}"))
        } else if self.failed.is_empty() && !exit.is_success() {
            Err(format!("{exit}, though its report shows no failure"))
        } else if self.failed.is_empty() {
            Ok(format!("{ran}, and none failed"))
        } else {
            Ok(format!(
                "{ran}, with only {}",
                text::count(self.failed.len(), "known failure")
            ))
        }
    }
}

/// Whether `known` names this test: by its name, or with its class or file as the runner prints it, or by a glob.
fn names(known: &str, class: &str, name: &str) -> bool {
    let dotted = |text: &str| {
        text.replace(".py::", ".")
            .replace("::", ".")
            .replace(['/', '#'], ".")
    };
    let (known, full) = (dotted(known), dotted(&format!("{class}.{name}")));
    let mut endings =
        std::iter::once(&*full).chain(full.match_indices('.').map(|(at, _)| &full[at + 1..]));
    endings.any(|ending| {
        ending.len() >= dotted(name).len()
            && (ending == known || known.contains('*') && fast_glob::glob_match(&known, ending))
    })
}
