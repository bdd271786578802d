//! Finds the JUnit XML that a command wrote, for runners that have no probe.

use std::path::{Path, PathBuf};

use super::junit;
use super::test_result::Results;
use crate::base::platform::{self, Stat};
use crate::base::{disk, globs};
use crate::suite::workspace::{Suite, Workspace, file_name, folder_of};

/// Where runners put their reports, relative to a project or module.
const USUAL_FOLDERS: [&str; 7] = [
    "target/surefire-reports",
    "build/test-results",
    "build/logs",
    "test-results",
    "test-reports",
    "TestResults",
    "reports",
];
const MODULE_FILES: [&str; 3] = ["pom.xml", "build.gradle", "build.gradle.kts"];

/// The places where a report may appear, and what was there before the run.
pub struct Reports {
    /// Files and folders, each with the depth to which it is searched.
    places: Vec<(PathBuf, usize)>,
    before: Vec<(PathBuf, Stat)>,
}

impl Reports {
    pub fn before_run(workspace: &Workspace, suite: &Suite, root: &Path) -> Self {
        let mut places = vec![(root.to_owned(), 1)];
        if let Some(report) = suite.report {
            places.push((root.join(globs::base(report)), 6));
        }
        for word in suite.command.split([' ', '=', ':', '"', '\'']) {
            if word.ends_with(".xml") {
                places.push((root.join(word), 0));
            }
        }
        let mut modules = vec![""];
        for file in workspace.files {
            if MODULE_FILES.contains(&file_name(file)) {
                modules.push(folder_of(file));
            }
        }
        for module in modules {
            places.extend(USUAL_FOLDERS.map(|folder| (root.join(module).join(folder), 3)));
        }
        let before = xml_files(&places);
        Self { places, before }
    }

    /// The results in the reports that are new or have changed. Other XML is passed over.
    pub fn written(&self) -> Results {
        let mut all = Results::default();
        for file in xml_files(&self.places) {
            if self.before.contains(&file) {
                continue;
            }
            let xml = disk::read_text(&file.0).unwrap_or_default();
            if let Ok(results) = junit::read(&xml) {
                all.runners.extend(results.runners);
                all.tests.extend(results.tests);
                all.unloaded.extend(results.unloaded);
            }
        }
        all
    }
}

fn xml_files(places: &[(PathBuf, usize)]) -> Vec<(PathBuf, Stat)> {
    let mut files = Vec::new();
    for (place, depth) in places.iter().filter(|(place, _)| place.exists()) {
        let walk = ignore::WalkBuilder::new(place)
            .standard_filters(false)
            .max_depth(Some(*depth))
            .filter_entry(|entry| entry.file_name() != "node_modules")
            .build();
        for entry in walk.flatten() {
            if entry.path().extension().is_some_and(|it| it == "xml")
                && let Ok(metadata) = entry.metadata()
            {
                files.push((entry.into_path(), platform::stat(&metadata)));
            }
        }
    }
    files.sort_by(|left, right| left.0.cmp(&right.0));
    files.dedup();
    files
}
