//! Where a run's vars come from.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, anyhow};

use super::GameDef;
use crate::base::{disk, platform, text};

/// The vars that are set. An empty value is no value.
pub type Vars = BTreeMap<String, String>;

/// Each var from `given`, else from the manifest (which serves other games too), else its default.
pub fn choose(def: &GameDef, manifest: &Vars, given: &[(String, String)]) -> Result<Vars> {
    let mut vars = Vars::new();
    for name in def
        .var_names()
        .into_iter()
        .filter(|name| !given.iter().any(|(typed, _)| text::same_name(typed, name)))
    {
        let default = def
            .vars
            .get(name)
            .and_then(|var| var.default.as_ref())
            .map(|default| &default.0);
        if let Some(value) = manifest.get(name).or(default) {
            assign(def, &mut vars, name, value)?;
        }
    }
    for (name, value) in given {
        assign(def, &mut vars, name, value)?;
    }
    Ok(vars)
}

pub fn assign(def: &GameDef, vars: &mut Vars, typed: &str, value: &str) -> Result<()> {
    let names = def.var_names();
    let name = names.iter().find(|name| text::same_name(name, typed));
    let name = *name.ok_or_else(|| {
        anyhow!(
            "{} has no var `{typed}`; {}",
            def.name,
            text::choices(typed, names.iter().copied())
        )
    })?;
    let value = match def
        .vars
        .get(name)
        .map(|var| &var.one_of)
        .filter(|allowed| !allowed.is_empty())
    {
        Some(allowed) => allowed
            .iter()
            .find(|choice| text::same_name(choice, value.trim()))
            .ok_or_else(|| {
                anyhow!(
                    "`{name}` can't be `{value}`; {}",
                    text::choices(value, allowed.iter().map(String::as_str))
                )
            })?,
        None => value.trim(),
    };
    if value.is_empty() {
        vars.remove(name);
    } else {
        vars.insert(name.to_owned(), value.to_owned());
    }
    Ok(())
}

/// The usual test command for this kind of project.
pub fn detect_test_command(root: &Path) -> Option<&'static str> {
    let has = |file: &str| root.join(file).exists();
    let read = |file: &str| disk::read_text(&root.join(file)).unwrap_or_default();
    let node_script = || {
        let package: serde_json::Value =
            serde_json::from_str(&read("package.json")).unwrap_or_default();
        package["scripts"]["test"]
            .as_str()
            .is_some_and(|script| !script.contains("no test specified"))
    };
    let python = || {
        let is_test = |path: std::path::PathBuf| {
            path.file_name().is_some_and(|name| {
                fast_glob::glob_match("{test_*,*_test}.py", name.as_encoded_bytes())
            })
        };
        [
            "pyproject.toml",
            "pytest.ini",
            "setup.py",
            "setup.cfg",
            "tox.ini",
            "conftest.py",
            "requirements.txt",
        ]
        .into_iter()
        .any(has)
            || ["", "tests", "test"]
                .iter()
                .flat_map(|folder| disk::list(&root.join(folder)))
                .any(is_test)
    };
    let make_target = || {
        let is_rule = |line: &str| {
            line.split_once(':').is_some_and(|(targets, rest)| {
                !line.starts_with('\t')
                    && !rest.starts_with('=')
                    && targets.split_whitespace().any(|target| target == "test")
            })
        };
        ["Makefile", "makefile", "GNUmakefile"]
            .into_iter()
            .any(|file| read(file).lines().any(is_rule))
    };
    Some(match () {
        () if has("Cargo.toml") => "cargo test",
        () if node_script() => match () {
            () if has("pnpm-lock.yaml") => "pnpm test",
            () if has("yarn.lock") => "yarn test",
            () => "npm test",
        },
        () if has("go.mod") => "go test ./...",
        () if python() => match () {
            () if has("uv.lock") => "uv run pytest",
            () if has("poetry.lock") => "poetry run pytest",
            () if has(".venv/bin/python") => ".venv/bin/python -m pytest",
            () if platform::find_on_path("python3").is_some() => "python3 -m pytest",
            () => "python -m pytest",
        },
        () if make_target() => "make test",
        () => return None,
    })
}
