//! A tool call, and the actions and edits that it comes to.

use std::path::{Path, PathBuf};

use crate::action::{Action, WriteScope};
use crate::base::disk;
use crate::base::paths;
use crate::project::Project;
use crate::rules::{self, Edit};
use crate::shell::TooComplex;

pub struct Call {
    /// The same before and after the call.
    pub id: String,
    pub tool: String,
    pub effect: Effect,
}

pub enum Effect {
    None,
    File(FileEdit),
    Shell(String),
    Unknown,
    Worktree,
    /// Text that will reach an agent as if it were typed.
    Prompt(String),
}

pub struct FileEdit {
    pub path: PathBuf,
    pub content: Content,
    /// Once the edit has landed, the file or cell as it was, if the host says.
    pub original: Option<String>,
}

pub enum Content {
    Whole(String),
    Replacements(Vec<Replacement>),
    /// A notebook's cell; a new one has no id.
    Cell {
        id: Option<String>,
        source: String,
    },
    Unstated,
}

pub struct Replacement {
    pub old: String,
    pub new: String,
    pub everywhere: bool,
}

impl Call {
    pub fn actions(&self, project: &Project, cwd: &Path) -> Result<Vec<Action>, TooComplex> {
        let mut actions = vec![Action::Tool(self.tool.clone())];
        match &self.effect {
            Effect::None => {}
            Effect::File(edit) => actions.push(Action::Write {
                path: paths::resolve(cwd, &edit.path),
                reach: WriteScope::File,
            }),
            Effect::Shell(line) => actions.extend(project.read_shell_line(line, cwd)?),
            Effect::Unknown => actions.push(Action::Unknown {
                what: self.tool.clone(),
            }),
            Effect::Worktree => actions.push(Action::Worktree),
            Effect::Prompt(text) => actions.push(Action::Prompt(text.clone())),
        }
        Ok(actions)
    }
}

/// The paths that the actions are known to write in the project, from its root.
pub fn written<'a>(
    project: &'a Project,
    actions: &'a [Action],
) -> impl Iterator<Item = (String, WriteScope)> + 'a {
    actions.iter().filter_map(|action| match action {
        Action::Write { path, reach } => Some((paths::relative(project.path(), path)?, *reach)),
        _ => None,
    })
}

impl FileEdit {
    /// The text as it was and as it is to be. `file` is where the edit lands, and `shown` its name for the rules.
    pub fn edits(&self, file: &Path, shown: &str, landed: bool) -> Vec<Edit> {
        let on_disk = || disk::read_text(file).unwrap_or_default();
        let before = || {
            if landed {
                self.original.clone().unwrap_or_default()
            } else {
                on_disk()
            }
        };
        match &self.content {
            Content::Whole(after) => Edit::of_file(shown, before(), after.clone()),
            Content::Unstated if landed => Edit::of_file(shown, String::new(), on_disk()),
            Content::Unstated => Vec::new(),
            Content::Cell { id, source } => {
                let old = id.as_ref().and_then(|id| {
                    if landed {
                        self.original.clone()
                    } else {
                        rules::cell_source(&on_disk(), id)
                    }
                });
                vec![Edit::new(
                    shown,
                    Some(id.clone().unwrap_or("new".to_owned())),
                    old.unwrap_or_default(),
                    source.clone(),
                )]
            }
            Content::Replacements(replacements) => {
                let forwards = replacements
                    .iter()
                    .map(|one| (&one.old, &one.new, one.everywhere));
                let pair = if landed && self.original.is_none() {
                    let (after, backwards) = (
                        on_disk(),
                        forwards
                            .clone()
                            .rev()
                            .map(|(old, new, all)| (new, old, all)),
                    );
                    replace(&after, backwards).map(|before| (before, after))
                } else {
                    let before = before();
                    replace(&before, forwards.clone()).map(|after| (before, after))
                };
                match pair {
                    Some((before, after)) => Edit::of_file(shown, before, after),
                    // The host also matches loosely, as with curly quotes. The new text is judged all the same.
                    None => forwards
                        .map(|(old, new, _)| Edit::new(shown, None, old.clone(), new.clone()))
                        .collect(),
                }
            }
        }
    }
}

/// `None` if some text to replace isn't there. Like the host, it takes CRLF for LF.
fn replace<'a>(
    text: &str,
    mut steps: impl Iterator<Item = (&'a String, &'a String, bool)>,
) -> Option<String> {
    steps.try_fold(
        text.replace("\r\n", "\n"),
        |text, (old, new, everywhere)| {
            let old = old.replace("\r\n", "\n");
            let times = if everywhere && !old.is_empty() {
                usize::MAX
            } else {
                1
            };
            text.contains(&old).then(|| text.replacen(&old, new, times))
        },
    )
}
