//! All that differs between the base and now, with each file split into code and test side.

use std::collections::BTreeSet;

use anyhow::Result;

use super::fixtures::Fixtures;
use super::renames::Renames;
use super::settings;
use super::split_file::{Part, SplitFile};
use crate::base::{disk, text};
use crate::checkout::FileContent;
use crate::suite::runners;
use crate::suite::workspace::{Suite, Workspace, folder_of, path_in};

pub struct Changes<'a> {
    pub files: Vec<SplitFile<'a>>,
    pub renames: Renames,
    /// Names the content of the whole checkout as it is now.
    pub digest: String,
    /// The test command, and the settings and scripts through which it starts the tests.
    pub launch_text: String,
}

impl<'a> Changes<'a> {
    /// The changes, with the base's tests made to follow what was renamed.
    pub fn read(workspace: &Workspace<'a>, suite: &Suite) -> Result<Self> {
        let mut changes = Self::split(workspace, suite)?;
        if changes.test_side().all(SplitFile::is_new) {
            return Ok(changes);
        }
        let mut renames = Renames::default();
        for file in &changes.files {
            if file.code_changed && super::syntax::is_program(file.path()) {
                let [base, now] = file.code_texts();
                renames.read_code(file.path(), base.as_deref(), now.as_deref());
            }
        }
        for file in changes.test_side() {
            renames.read_tests(&file.before.text(), &file.after.text());
        }
        for file in &mut changes.files {
            file.follow(&renames);
        }
        changes.renames = renames;
        Ok(changes)
    }

    fn split(workspace: &Workspace<'a>, suite: &Suite) -> Result<Self> {
        let mut launch_text = command_and_settings(workspace, suite);
        let mut scripts = BTreeSet::new();
        for script in settings::named_scripts(&launch_text)? {
            let folders = suite.folders().into_iter();
            scripts.extend(folders.map(|folder| path_in(&folder, &script)));
        }
        for script in scripts.iter().filter(|it| workspace.has_file(it)) {
            launch_text += &disk::read_text(&workspace.root.join(script)).unwrap_or_default();
        }
        let fixtures = Fixtures::new(workspace, &launch_text);
        let mut split = Vec::new();
        let mut contents = workspace.base_id.to_owned();
        for change in workspace.changes {
            let path = change.path.as_str();
            // A file that is too large to be read has no tests that could be found.
            let now = FileContent::read(&workspace.root.join(path)).unwrap_or_default();
            let now = now.filter(|_| change.exists);
            let digest = now.as_ref().map(|file| text::digest(&file.bytes));
            contents += &format!("\n{path} {digest:?}");
            let is_listed = suite.tests.is_some_and(|globs| globs.matches(path));
            let whole = if runners::is_settings_file(path) {
                Some(Part::Settings)
            } else if runners::is_test_file(path) || is_listed {
                Some(Part::File)
            } else if scripts.contains(path) {
                Some(Part::Settings)
            } else {
                fixtures.contains(change).then_some(Part::File)
            };
            split.push(SplitFile::new(change, now.as_ref(), whole, suite.command));
        }
        Ok(Self {
            files: split,
            renames: Renames::default(),
            digest: text::digest(contents.as_bytes()),
            launch_text,
        })
    }

    pub fn test_side(&self) -> impl Iterator<Item = &SplitFile<'a>> {
        self.files.iter().filter(|file| file.part.is_some())
    }

    pub fn any_on_test_side(&self) -> bool {
        self.test_side().next().is_some()
    }

    pub fn any_in_code(&self) -> bool {
        self.files.iter().any(|file| file.code_changed)
    }

    /// Whether more than imports and names changed in what a file has besides its tests.
    pub fn support_changed(&self, file: &SplitFile) -> bool {
        let before = &file.before.support_tokens;
        let is_alike = self.renames.are_alike(before, &file.after.support_tokens);
        file.part.is_some() && !is_alike
    }
}

/// The command, and the settings of the runners in the folders where it works.
fn command_and_settings(workspace: &Workspace, suite: &Suite) -> String {
    let mut texts = suite.command.to_owned();
    let folders = suite.folders();
    let files = workspace.files.iter();
    for path in files.filter(|path| folders.iter().any(|it| it == folder_of(path))) {
        let read = || disk::read_text(&workspace.root.join(path)).unwrap_or_default();
        let part = match runners::shared_part(path) {
            Some(shared) => settings::extract(shared, &read(), suite.command),
            None => runners::is_settings_file(path).then(read),
        };
        // Indented, so that the first word of a line isn't taken for a program.
        texts += &format!("\n{}", text::indent(&part.unwrap_or_default(), 1));
    }
    texts
}
