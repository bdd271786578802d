//! The probe of each ecosystem, as data, and how it is put in a command's way.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

use anyhow::Result;

use crate::base::{disk, platform, process};
use crate::suite::files;
use crate::suite::workspace::{Workspace, extension};

struct Probe {
    folder: &'static str,
    /// The probe is used in a project that has a file with one of these extensions.
    extensions: &'static [&'static str],
    /// Paths in the folder, and their text.
    files: &'static [(&'static str, &'static str)],
    route: Route,
}

enum Route {
    /// The folder goes first in this list of folders.
    SearchPath(&'static str),
    /// The first file is loaded by every Node.js.
    NodePreload,
}

const PROBES: [Probe; 4] = [
    Probe {
        folder: "python",
        extensions: &["py"],
        files: &[
            ("sitecustomize.py", include_str!("scripts/sitecustomize.py")),
            (
                "phasegate_pytest.py",
                include_str!("scripts/phasegate_pytest.py"),
            ),
            // Unlike PYTEST_PLUGINS, an entry point does no harm where PYTHONPATH is replaced.
            (
                "phasegate_probe-1.dist-info/entry_points.txt",
                "[pytest11]\nphasegate = phasegate_pytest\n",
            ),
            (
                "phasegate_probe-1.dist-info/METADATA",
                "Metadata-Version: 2.1\nName: phasegate-probe\nVersion: 1\n",
            ),
        ],
        route: Route::SearchPath("PYTHONPATH"),
    },
    Probe {
        folder: "node",
        extensions: &["js", "cjs", "mjs", "jsx", "ts", "cts", "mts", "tsx"],
        files: &[("preload.cjs", include_str!("scripts/preload.cjs"))],
        route: Route::NodePreload,
    },
    Probe {
        folder: "cargo",
        extensions: &["rs"],
        files: &[("cargo", include_str!("scripts/cargo.sh"))],
        route: Route::SearchPath("PATH"),
    },
    Probe {
        folder: "go",
        extensions: &["go"],
        files: &[("go", include_str!("scripts/go.sh"))],
        route: Route::SearchPath("PATH"),
    },
];

const UV_WITHOUT_INSTALLS: Probe = Probe {
    folder: "uv",
    extensions: &[],
    files: &[("uv", include_str!("scripts/uv.sh"))],
    route: Route::SearchPath("PATH"),
};

/// The tests to run, where the runner allows a choice. If it is empty, all of them run.
#[derive(Default)]
pub struct Selection {
    pub files: BTreeSet<String>,
    /// The names of test functions, for the runners that select by name.
    pub names: BTreeSet<String>,
}

/// A shell that runs `line` in `root`, with the probes writing to the folder `results`.
pub fn attach(
    workspace: &Workspace,
    line: &str,
    root: &Path,
    results: &Path,
    selection: &Selection,
) -> Result<Command> {
    let changed = workspace.changes.iter().map(|change| &change.path);
    let paths = workspace.files.iter().chain(changed);
    let extensions: BTreeSet<_> = paths.map(|path| extension(path)).collect();
    let home = std::path::absolute(workspace.cache.join("probes"))?;

    // A line that sets PYTHONPATH for itself would otherwise drop the probe.
    let assignment = regex::Regex::new(r"(^|[\s;&(])PYTHONPATH=")?;
    let separator = platform::LIST_SEPARATOR;
    let with_probe = format!(r#"${{0}}"$$PHASEGATE_PYTHON{separator}""#);
    let line = assignment.replace_all(line, with_probe);
    let mut command = process::judged_shell(&line);
    command.current_dir(root);
    command.envs(workspace.env.iter().map(|(name, value)| (name, value)));
    command.env("PHASEGATE_PYTHON", home.join("python"));
    command.env("PHASEGATE_RESULTS", results);
    command.env("PHASEGATE_TESTED", root);
    let other_roots: Vec<_> = workspace.other_roots.iter().map(OsString::from).collect();
    command.env("PHASEGATE_OTHER_CHECKOUTS", other_roots.join("\n".as_ref()));

    for probe in &PROBES {
        if probe.extensions.iter().any(|it| extensions.contains(it)) {
            let folder = home.join(probe.folder);
            probe.install(&folder)?;
            probe.route_into(&mut command, &folder)?;
        }
    }

    let paths = selection.files.iter().map(|file| root.join(file));
    let paths: Vec<_> = paths.map(OsString::from).collect();
    let names: Vec<_> = selection.names.iter().map(String::as_str).collect();
    command.env("PHASEGATE_ONLY_FILES", paths.join("\n".as_ref()));
    command.env("PHASEGATE_ONLY_NAMES", names.join("\n"));
    Ok(command)
}

pub fn keep_uv_from_installing(workspace: &Workspace, command: &mut Command) -> Result<()> {
    let probe = UV_WITHOUT_INSTALLS;
    let folder = std::path::absolute(workspace.cache.join("probes").join(probe.folder))?;
    probe.install(&folder)?;
    probe.route_into(command, &folder)
}

impl Probe {
    fn install(&self, folder: &Path) -> Result<()> {
        for (name, text) in self.files {
            let path = folder.join(name);
            if disk::optional(disk::read(&path))?.as_deref() != Some(text.as_bytes()) {
                disk::write(&path, text.as_bytes())?;
            }
            if text.starts_with("#!") {
                files::make_executable(&path)?;
            }
        }
        Ok(())
    }

    fn route_into(&self, command: &mut Command, folder: &Path) -> Result<()> {
        match self.route {
            Route::SearchPath(variable) => {
                let mut folders = vec![folder.to_owned()];
                if let Some(value) = value_for(command, variable) {
                    folders.extend(std::env::split_paths(&value));
                }
                // A folder with a colon in its name can't be listed. The run then has no names.
                if let Ok(value) = std::env::join_paths(folders) {
                    command.env(variable, value);
                }
            }
            Route::NodePreload => {
                let script = folder.join(self.files[0].0);
                let quoted = serde_json::to_string(&script)?;
                let mut options = value_for(command, "NODE_OPTIONS").unwrap_or_default();
                options.push(format!(" --require {quoted}"));
                command.env("NODE_OPTIONS", options);
            }
        }
        Ok(())
    }
}

/// The value that the command would see for a variable, unless that is empty.
fn value_for(command: &Command, variable: &str) -> Option<OsString> {
    let value = match command.get_envs().find(|(name, _)| *name == variable) {
        Some((_, value)) => value.map(OsString::from),
        None => std::env::var_os(variable),
    };
    value.filter(|value| !value.is_empty())
}
