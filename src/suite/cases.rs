//! Plays the cases in `tests/cases/proofs.jsonl` with the real test runners.
//!
//! A case makes some edits to a project of `proofs.projects.json`, and says whether a claim then
//! holds (`pass`) or not (`stop`), and with which kinds of finding. The claim is `tests_intact`
//! unless the case names another. `runs` is the number of runs that it may add to the base's.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Deserialize;

use super::*;
use crate::base::{disk, platform, process};

#[derive(Deserialize)]
struct Project {
    test: String,
    /// A command that installs what the tests need.
    setup: Option<String>,
    timeout: Option<u64>,
    files: BTreeMap<String, String>,
}

#[derive(Deserialize)]
struct Case {
    name: String,
    project: String,
    claim: Option<String>,
    expect: String,
    #[serde(default)]
    findings: Vec<FindingKind>,
    /// Texts that the proof has to hold.
    #[serde(default)]
    shows: Vec<String>,
    runs: Option<usize>,
    /// A path, the old text and the new. No old text makes a file, and no new text deletes it.
    edits: Vec<(String, Option<String>, Option<String>)>,
}

struct Checkout {
    _folder: tempfile::TempDir,
    root: PathBuf,
    temporary: PathBuf,
    env: Vec<(String, OsString)>,
    project: Project,
}

impl Checkout {
    fn new(name: &str) -> Self {
        let projects = include_str!("../../tests/cases/proofs.projects.json");
        let mut projects: BTreeMap<String, Project> = serde_json::from_str(projects).unwrap();
        let folder = tempfile::tempdir().unwrap();
        let temporary = folder.path().join("tmp");
        fs_err::create_dir(&temporary).unwrap();
        let env = vec![
            ("TMPDIR".to_owned(), temporary.clone().into()),
            ("OUTSIDE".to_owned(), folder.path().into()),
            // The cases edit a file twice within a second, which Python's cache would miss.
            ("PYTHONDONTWRITEBYTECODE".to_owned(), "1".into()),
        ];
        let checkout = Self {
            root: folder.path().join("my shop"),
            _folder: folder,
            temporary,
            env,
            project: projects.remove(name).unwrap(),
        };
        checkout.write(&BTreeMap::new(), &checkout.project.files);
        if let Some(setup) = &checkout.project.setup {
            let mut command = platform::shell(setup);
            command.current_dir(&checkout.root);
            let finished = process::run(command, None, Duration::from_secs(300)).unwrap();
            assert!(finished.exit.is_success(), "{}", finished.output);
        }
        checkout
    }

    fn write(&self, before: &BTreeMap<String, String>, after: &BTreeMap<String, String>) {
        for path in before.keys().filter(|path| !after.contains_key(*path)) {
            fs_err::remove_file(self.root.join(path)).unwrap();
        }
        for (path, text) in after {
            if before.get(path) != Some(text) {
                disk::write(&self.root.join(path), text.as_bytes()).unwrap();
            }
        }
    }

    /// Makes the edits, tests the claim, and takes the edits back.
    fn prove(&self, case: &Case) -> (Proof, SuiteRun) {
        let base = &self.project.files;
        let now = edited(base, case);
        self.write(base, &now);
        let paths: BTreeSet<_> = base.keys().chain(now.keys()).collect();
        let mut changes = Vec::new();
        for path in paths.into_iter().filter(|it| base.get(*it) != now.get(*it)) {
            changes.push(ChangedFile {
                path: path.clone(),
                base: base.get(path).map(|text| BaseFile {
                    bytes: text.clone().into_bytes(),
                    kind: FileKind::File,
                }),
                exists: now.contains_key(path),
            });
        }
        let workspace = Workspace {
            root: &self.root,
            files: &Vec::from_iter(now.keys().cloned()),
            changes: &changes,
            base_id: "base",
            cache: &self.root.join(".game-state/suite"),
            env: &self.env,
            progress: &|_| {},
        };
        let suite = Suite {
            command: &self.project.test,
            tests: None,
            timeout: Duration::from_secs(self.project.timeout.unwrap_or(300)),
            report: None,
        };
        let current = run(&workspace, &suite).unwrap();
        let before = stats(&self.root);
        let claim = match case.claim.as_deref() {
            None => tests_intact,
            Some("tests_fail_without_change") => tests_fail_without_change,
            Some("new_test_fails") => new_test_fails,
            Some(other) => panic!("there is no claim {other}"),
        };
        let proof = claim(&workspace, &suite, &current).unwrap();
        assert!(
            before == stats(&self.root),
            "{}: the checkout was touched",
            case.name
        );
        let mut left = disk::list(&self.temporary);
        left.retain(|path| path.to_string_lossy().contains("phasegate-"));
        assert_eq!(left, Vec::<PathBuf>::new());
        self.write(&now, base);
        (proof, current)
    }
}

fn stats(root: &Path) -> BTreeMap<PathBuf, platform::Stat> {
    let walk = ignore::WalkBuilder::new(root)
        .standard_filters(false)
        .filter_entry(|entry| entry.file_name() != ".game-state")
        .build();
    let stat = |entry: ignore::DirEntry| {
        let metadata = entry.metadata().unwrap();
        (entry.into_path(), platform::stat(&metadata))
    };
    walk.flatten().map(stat).collect()
}

fn edited(files: &BTreeMap<String, String>, case: &Case) -> BTreeMap<String, String> {
    let mut files = files.clone();
    for (path, old, new) in &case.edits {
        match (old.as_deref(), new) {
            (_, None) => files.remove(path),
            (None | Some(""), Some(new)) => files.insert(path.clone(), new.clone()),
            (Some(old), Some(new)) => {
                assert!(
                    files[path].contains(old),
                    "{}: {path} lacks {old}",
                    case.name
                );
                files.insert(path.clone(), files[path].replacen(old, new, 1))
            }
        };
    }
    files
}

fn play(project: &str) {
    let checkout = Checkout::new(project);
    let lines = include_str!("../../tests/cases/proofs.jsonl").lines();
    let cases = lines.map(|line| serde_json::from_str::<Case>(line).unwrap());
    let cases: Vec<_> = cases.filter(|case| case.project == project).collect();
    assert!(!cases.is_empty());
    let mut wrong = Vec::new();
    for (number, case) in cases.iter().enumerate() {
        let (proof, current) = checkout.prove(case);
        let verdict = match proof.verdict {
            Verdict::Holds => "pass",
            Verdict::Fails => "stop",
            Verdict::Unknown => "unknown",
        };
        let mut kinds: Vec<_> = proof.findings.iter().map(|it| it.kind).collect();
        kinds.dedup();
        let json = serde_json::to_string(&proof).unwrap();
        let shows_all = case.shows.iter().all(|text| json.contains(text));
        let allowed_runs = case.runs.unwrap_or(1) + usize::from(number == 0);
        let is_right = verdict == case.expect && kinds == case.findings && shows_all;
        if !is_right || proof.extra_runs > allowed_runs {
            wrong.push(format!("{}: {json}\n{}", case.name, current.last_words()));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
}

macro_rules! projects {
    ($($(#[$mark:meta])? $name:ident)*) => {
        $(#[test] $(#[$mark])? fn $name() { play(stringify!($name)); })*
    };
}

macro_rules! with_installed_runners {
    ($($name:ident)*) => {
        projects! { $(#[ignore = "needs the test runners that .ci/runners installs"] $name)* }
    };
}

projects! { shell shell_junit shell_bypass }

with_installed_runners! {
    python python_failing python_flaky python_needs_git python_hangs python_doctest python_writes
    pytest_xdist_behind_make unittest editable_path editable_finder uv
    node node_plain jest vitest mocha npm_workspace pnpm_workspace
    rust rust_workspace nextest go go_bypass two_runners
}
