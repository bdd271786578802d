//! Finds the test side in files whose names don't give them away: data that only tests read, and
//! documents whose examples are run.

use std::cell::OnceCell;

use super::syntax::is_program;
use crate::base::disk;
use crate::suite::runners;
use crate::suite::workspace::{ChangedFile, Workspace, extension, file_name, folder_of};

const DATA: [&str; 9] = [
    "json", "jsonl", "txt", "csv", "tsv", "yaml", "yml", "xml", "out",
];
const DOCUMENTS: [&str; 3] = ["md", "rst", "txt"];

pub struct Fixtures<'a> {
    workspace: &'a Workspace<'a>,
    launch_text: &'a str,
    unchanged_tests: OnceCell<Vec<String>>,
    code: OnceCell<Vec<String>>,
}

impl<'a> Fixtures<'a> {
    pub fn new(workspace: &'a Workspace<'a>, launch_text: &'a str) -> Self {
        Self {
            workspace,
            launch_text,
            unchanged_tests: OnceCell::new(),
            code: OnceCell::new(),
        }
    }

    pub fn contains(&self, change: &ChangedFile) -> bool {
        let Some(base) = &change.base else {
            return false;
        };
        let path = change.path.as_str();
        if DOCUMENTS.contains(&extension(path)) && self.has_examples_that_run(path, &base.bytes) {
            return true;
        }
        let is_data = DATA.contains(&extension(path)) && runners::shared_part(path).is_none();
        is_data && self.any_program_changed() && self.is_read_by_tests_alone(path)
    }

    fn has_examples_that_run(&self, path: &str, bytes: &[u8]) -> bool {
        let text = disk::decode(bytes);
        if text.contains(">>>") && self.launch_text.contains("doctest") {
            return true;
        }
        let crate_root = self.workspace.root.join(folder_of(path)).join("src/lib.rs");
        let source = disk::read_text(&crate_root).unwrap_or_default();
        let includes_it = |line: &str| line.contains("doc") && line.contains("include_str!");
        let mut lines = source.lines().filter(|line| includes_it(line));
        text.contains("```") && lines.any(|line| line.contains(file_name(path)))
    }

    /// Where no program changed, the data is itself the change.
    fn any_program_changed(&self) -> bool {
        let mut paths = self.workspace.changes.iter().map(|change| &change.path);
        paths.any(|path| is_program(path) && !runners::is_test_file(path))
    }

    fn is_read_by_tests_alone(&self, path: &str) -> bool {
        let name = file_name(path);
        let is_changed = |path: &str| self.workspace.changes.iter().any(|it| it.path == path);
        let read_tests = || self.read(|path| runners::is_test_file(path) && !is_changed(path));
        let tests = self.unchanged_tests.get_or_init(read_tests);
        if !tests.iter().any(|text| text.contains(name)) {
            return false;
        }
        // Code may put the name together, from that of the folder and another.
        let folder = file_name(folder_of(path));
        let names_it =
            |text: &String| text.contains(name) || (!folder.is_empty() && text.contains(folder));
        let read_code = || self.read(|path| !runners::is_test_file(path));
        !self.code.get_or_init(read_code).iter().any(names_it)
    }

    fn read(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<String> {
        let paths = self.workspace.files.iter();
        let programs = paths.filter(|path| is_program(path) && is_wanted(path));
        let texts = programs.flat_map(|path| disk::read_text(&self.workspace.root.join(path)));
        texts.collect()
    }
}
