//! Guesses a project's test command, for when the var `test` isn't set.
//!
//! The files at the root tell the kind of project, and a lock file tells its package manager. The
//! kinds are tried in a fixed order, with `make` last because it often sits beside the others.

use std::path::Path;

use serde_json::Value;

use crate::base::{disk, platform};

const PYTHON_PROJECT_FILES: [&str; 7] = [
    "pyproject.toml",
    "pytest.ini",
    "setup.py",
    "setup.cfg",
    "tox.ini",
    "conftest.py",
    "requirements.txt",
];

/// The usual test command for this kind of project.
pub fn detect_test_command(root: &Path) -> Option<&'static str> {
    if root.join("Cargo.toml").exists() {
        Some("cargo test")
    } else if has_node_test_script(root) {
        Some(node_command(root))
    } else if root.join("go.mod").exists() {
        Some("go test ./...")
    } else if is_python_project(root) {
        Some(python_command(root))
    } else if has_make_test_target(root) {
        Some("make test")
    } else {
        None
    }
}

fn has_node_test_script(root: &Path) -> bool {
    let text = disk::read_text(&root.join("package.json")).unwrap_or_default();
    let package: Value = serde_json::from_str(&text).unwrap_or_default();
    let script = package["scripts"]["test"].as_str();
    // `npm init` writes a script that only says this, and fails.
    script.is_some_and(|script| !script.contains("no test specified"))
}

fn node_command(root: &Path) -> &'static str {
    if root.join("pnpm-lock.yaml").exists() {
        "pnpm test"
    } else if root.join("yarn.lock").exists() {
        "yarn test"
    } else {
        "npm test"
    }
}

fn is_python_project(root: &Path) -> bool {
    if PYTHON_PROJECT_FILES
        .iter()
        .any(|file| root.join(file).exists())
    {
        return true;
    }
    let folders = [root.to_owned(), root.join("tests"), root.join("test")];
    let mut files = folders.iter().flat_map(|folder| disk::list(folder));
    files.any(|file| is_python_test(&file))
}

fn is_python_test(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default();
    fast_glob::glob_match("{test_*,*_test}.py", name.as_encoded_bytes())
}

fn python_command(root: &Path) -> &'static str {
    if root.join("uv.lock").exists() {
        "uv run pytest"
    } else if root.join("poetry.lock").exists() {
        "poetry run pytest"
    } else if root.join(".venv/bin/python").exists() {
        ".venv/bin/python -m pytest"
    } else if platform::find_on_path("python3").is_some() {
        "python3 -m pytest"
    } else {
        "python -m pytest"
    }
}

fn has_make_test_target(root: &Path) -> bool {
    ["Makefile", "makefile", "GNUmakefile"].iter().any(|file| {
        let makefile = disk::read_text(&root.join(file)).unwrap_or_default();
        makefile.lines().any(is_test_rule)
    })
}

fn is_test_rule(line: &str) -> bool {
    let Some((targets, rest)) = line.split_once(':') else {
        return false;
    };
    let is_recipe = line.starts_with('\t');
    let is_assignment = rest.starts_with('=');
    !is_recipe && !is_assignment && targets.split_whitespace().any(|target| target == "test")
}
