//! The files that must change for a place to have, or to be rid of, what the manifest says.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use imara_diff::{Algorithm, BasicLineDiffPrinter, Diff, InternedInput, UnifiedDiffConfig};
use serde_json::Value;

use super::{SettingsFile, merge};
use crate::base::{disk, text};
use crate::game::Library;
use crate::host::wiring::{self, Entry};
use crate::host::{LOCAL_SETTINGS, SETTINGS, stubs};
use crate::manifest::{CarriedHook, Manifest};
use crate::project::Project;
use crate::verb::slash;

/// Lists the carried hooks that we put in the settings beside it, so that they can be told from the user's.
const CARRIED: &str = "phasegate-carried.json";

pub enum Place {
    Project(PathBuf),
    User(PathBuf),
    Plugin(PathBuf),
}

impl Place {
    /// The first takes the carried hooks and the status line.
    fn settings(&self) -> Vec<PathBuf> {
        match self {
            Self::Project(root) => vec![root.join(SETTINGS), root.join(LOCAL_SETTINGS)],
            Self::User(folder) => vec![folder.join("settings.json")],
            Self::Plugin(root) => vec![root.join("hooks/hooks.json")],
        }
    }

    fn stubs(&self) -> PathBuf {
        match self {
            Self::Project(root) => root.join(".claude/commands"),
            Self::User(folder) | Self::Plugin(folder) => folder.join("commands"),
        }
    }
}

pub struct Change {
    pub path: PathBuf,
    before: Option<String>,
    after: Option<String>,
    /// What of ours the file holds.
    holds: &'static str,
}

pub struct Plan<'a> {
    project: &'a Project,
    pub changes: Vec<Change>,
    pub remarks: Vec<String>,
}

impl<'a> Plan<'a> {
    pub fn new(project: &'a Project) -> Self {
        Self {
            project,
            changes: Vec::new(),
            remarks: Vec::new(),
        }
    }

    /// Plans for a file to have this text, or to be gone. Other line endings are no change.
    pub fn set(&mut self, path: PathBuf, after: Option<String>, holds: &'static str) -> Result<()> {
        let unix = |text: String| text.replace("\r\n", "\n");
        let (before, after) = (
            disk::optional(disk::read_exact_text(&path))?.map(unix),
            after.map(unix),
        );
        self.changes.extend((before != after).then_some(Change {
            path,
            before,
            after,
            holds,
        }));
        Ok(())
    }

    pub fn install(
        &mut self,
        place: &Place,
        library: &Library,
        config: &Manifest,
        status_line: bool,
    ) -> Result<()> {
        let is_free = status_line && self.has_no_status_line(place);
        self.settings(
            place,
            &wiring::ours(config.fail_closed),
            &config.hook,
            is_free.then_some(true),
        )?;
        self.stubs(&place.stubs(), &slash::all(library, config))
    }

    pub fn remove(&mut self, place: &Place) -> Result<()> {
        self.settings(place, &[], &[], Some(false))?;
        self.stubs(&place.stubs(), &[])
    }

    fn has_no_status_line(&mut self, place: &Place) -> bool {
        let files = match place {
            Place::Project(root) => self.project.host.settings_files(root),
            other => other.settings(),
        };
        let read = |path: &PathBuf| {
            Some((
                self.project.shown(path),
                SettingsFile::read(path, "").ok()?.value,
            ))
        };
        let Some((shown, settings)) = files
            .iter()
            .filter_map(read)
            .find(|(_, settings)| !settings["statusLine"].is_null())
        else {
            return true;
        };
        if !merge::has_our_status_line(&settings) {
            self.remarks.push(format!("{shown} has a status line already, which was kept. Its script can pipe its input to `phasegate statusline`."));
        }
        false
    }

    fn settings(
        &mut self,
        place: &Place,
        ours: &[Entry],
        carried: &[CarriedHook],
        status_line: Option<bool>,
    ) -> Result<()> {
        for (path, is_first) in place.settings().into_iter().zip([true, false]) {
            let shown = self.project.shown(&path);
            let file = SettingsFile::read(&path, &shown)?;
            let mut next = file.value.clone();
            let (carried, stale) = if is_first {
                self.carried(&path, &file.value, carried)?
            } else {
                Default::default()
            };
            merge::hooks(&mut next, &[ours, &carried].concat(), &stale);
            if !matches!(place, Place::Plugin(_)) {
                merge::permissions(&mut next, !ours.is_empty());
            }
            if let Some(wanted) = status_line.filter(|wanted| is_first || !wanted) {
                merge::status_line(&mut next, wanted);
            }
            if next != file.value {
                // A link is the user's own, so the file that it leads to is emptied and not removed.
                let text = file
                    .with(&next, &shown)?
                    .or_else(|| path.is_symlink().then(|| "{}\n".to_owned()));
                self.set(
                    path,
                    text,
                    if matches!(place, Place::Plugin(_)) {
                        "hooks"
                    } else {
                        "hooks and permission rules"
                    },
                )?;
            }
        }
        Ok(())
    }

    /// The carried hooks that are wanted, and those that we once added and are no longer.
    fn carried(
        &mut self,
        settings_path: &Path,
        settings: &Value,
        manifest: &[CarriedHook],
    ) -> Result<(Vec<Entry>, Vec<Entry>)> {
        let path = settings_path.with_file_name(CARRIED);
        let listed = disk::optional(disk::read_text(&path))?
            .map(|text| serde_json::from_str::<Vec<Entry>>(&text))
            .transpose();
        let mut listed = listed
            .with_context(|| {
                format!(
                    "{} can't be read; restore or remove it",
                    self.project.shown(&path)
                )
            })?
            .unwrap_or_default();
        let mut wanted = Vec::new();
        for CarriedHook {
            event,
            matcher,
            options,
        } in manifest
        {
            let hook = [("type".to_owned(), "command".into())]
                .into_iter()
                .chain(options.clone())
                .collect();
            let entry = Entry {
                event: event.clone(),
                matcher: matcher.clone(),
                hook: Value::Object(hook),
            };
            wanted.extend((!wanted.contains(&entry)).then_some(entry));
        }
        let present: Vec<_> = wiring::entries(settings).collect();
        let added: Vec<_> = wanted
            .iter()
            .filter(|entry| listed.contains(entry) || !present.contains(entry))
            .collect();
        self.set(
            path,
            (!added.is_empty())
                .then(|| serde_json::to_string_pretty(&added).map(|json| json + "\n"))
                .transpose()?,
            "",
        )?;
        listed.retain(|entry| !wanted.contains(entry));
        Ok((wanted, listed))
    }

    fn stubs(&mut self, folder: &Path, commands: &[slash::Command]) -> Result<()> {
        let mut unwanted: Vec<_> = disk::list(folder)
            .into_iter()
            .filter(|path| self.project.host.is_stub(path))
            .collect();
        for command in commands {
            let path = folder.join(format!("{}.md", command.name));
            if unwanted.contains(&path) || path.symlink_metadata().is_err() {
                unwanted.retain(|other| *other != path);
                self.set(path, Some(stubs::write(command)), STUB)?;
            } else {
                self.remarks.push(format!(
                    "{} is your own, so /{} stays yours.",
                    self.project.shown(&path),
                    command.name
                ));
            }
        }
        unwanted
            .into_iter()
            .try_for_each(|path| self.set(path, None, STUB))
    }

    pub fn diff(&self) -> String {
        let one = |Change {
                       path,
                       before,
                       after,
                       ..
                   }: &Change| {
            let input = InternedInput::new(
                before.as_deref().unwrap_or_default(),
                after.as_deref().unwrap_or_default(),
            );
            let (diff, printer) = (
                Diff::compute(Algorithm::Histogram, &input),
                BasicLineDiffPrinter(&input.interner),
            );
            let name = |text: &Option<String>| {
                text.as_ref()
                    .map_or("/dev/null".to_owned(), |_| self.project.shown(path))
            };
            format!(
                "--- {}\n+++ {}\n{}",
                name(before),
                name(after),
                diff.unified_diff(&printer, UnifiedDiffConfig::default(), &input)
            )
        };
        self.changes.iter().map(one).collect()
    }

    /// Writes the files, and says what was done.
    pub fn apply(self, if_nothing: &str) -> Result<String> {
        for Change { path, after, .. } in &self.changes {
            match after {
                Some(text) => disk::rewrite(
                    path,
                    disk::saved_like(&disk::read(path).unwrap_or_default(), text).as_bytes(),
                )?,
                None => {
                    fs_err::remove_file(path)?;
                    // Only an empty folder goes.
                    path.parent().map(fs_err::remove_dir);
                }
            }
        }
        let verb = |change: &Change| match (&change.before, &change.after) {
            (None, _) => "Wrote",
            (_, None) => "Removed",
            _ => "Updated",
        };
        let said = |alike: &[Change]| {
            let (first, shown) = (&alike[0], self.project.shown(&alike[0].path));
            match (first.holds, alike.len()) {
                ("", _) => format!("{} {shown}", verb(first)),
                (holds, 1) => format!("{} {shown} ({holds})", verb(first)),
                (_, count) => format!(
                    "{} {} in {}/",
                    verb(first),
                    text::count(count, STUB),
                    shown.rsplit_once('/').unwrap_or_default().0
                ),
            }
        };
        let done = self
            .changes
            .chunk_by(|a, b| a.holds == STUB && b.holds == STUB && verb(a) == verb(b))
            .map(said);
        Ok(text::join(
            done.chain(self.changes.is_empty().then(|| if_nothing.to_owned()))
                .chain(self.remarks.clone()),
            "\n",
        ))
    }
}

const STUB: &str = "slash command";
