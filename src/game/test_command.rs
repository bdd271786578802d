//! Guesses a project's test command, for when the var `test` isn't set.
//!
//! The files at the root tell the kind of project, and a lock file tells its package manager. The
//! kinds are tried in a fixed order. `make` often sits beside the first few, so it comes after them.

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

/// The other kinds of project: globs that must each match a name at the root, and the command.
const OTHER_KINDS: [(&[&str], &str); 14] = [
    (&["pom.xml", "mvnw"], "./mvnw test"),
    (&["pom.xml"], "mvn test"),
    (&["gradlew"], "./gradlew test"),
    (&["{build,settings}.gradle{,.kts}"], "gradle test"),
    (&["Gemfile", "{.rspec,spec}"], "bundle exec rspec"),
    (&["Gemfile", "Rakefile", "test"], "bundle exec rake test"),
    (&[".rspec"], "rspec"),
    (&["composer.json", "artisan"], "php artisan test"),
    (&["phpunit.{xml,xml.dist,dist.xml}"], "vendor/bin/phpunit"),
    (&["*.{sln,slnx,csproj,fsproj,vbproj}"], "dotnet test"),
    (&["mix.exs"], "mix test"),
    (&["Package.swift"], "swift test"),
    (&["{bun.lock,bun.lockb,bunfig.toml}"], "bun test"),
    (&["deno.{json,jsonc}"], "deno test"),
];

/// The usual test command for this kind of project.
pub fn detect_test_command(root: &Path) -> Option<String> {
    detect(root, None)
}

/// The same for a worktree, which borrows the main checkout's virtualenv if it has none.
pub fn detect_test_command_in_worktree(root: &Path, main_root: &Path) -> Option<String> {
    detect(root, Some(main_root))
}

fn detect(root: &Path, main_root: Option<&Path>) -> Option<String> {
    let command = if root.join("Cargo.toml").exists() {
        cargo_command(root)
    } else if has_node_test_script(root) {
        node_command(root)
    } else if root.join("go.mod").exists() {
        "go test ./..."
    } else if is_python_project(root) {
        return Some(python_command(root, main_root));
    } else if has_make_test_target(root) {
        "make test"
    } else {
        other_command(root)?
    };
    Some(command.to_owned())
}

/// In a workspace whose root is a package too, plain `cargo test` leaves out the other members.
fn cargo_command(root: &Path) -> &'static str {
    let text = disk::read_text(&root.join("Cargo.toml")).unwrap_or_default();
    let manifest: toml::Table = text.parse().unwrap_or_default();
    match manifest.get("workspace") {
        Some(workspace) if workspace.get("default-members").is_none() => "cargo test --workspace",
        _ => "cargo test",
    }
}

fn other_command(root: &Path) -> Option<&'static str> {
    let files = disk::list(root);
    let is_there = |glob: &&str| files.iter().any(|file| is_named(file, glob));
    let mut kinds = OTHER_KINDS.iter();
    let (_, command) = kinds.find(|(globs, _)| globs.iter().all(is_there))?;
    Some(command)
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
    } else if root.join("bun.lock").exists() || root.join("bun.lockb").exists() {
        "bun run test"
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
    files.any(|file| is_named(&file, "{test_*,*_test}.py"))
}

fn is_named(file: &Path, glob: &str) -> bool {
    let name = file.file_name().unwrap_or_default();
    fast_glob::glob_match(glob, name.as_encoded_bytes())
}

fn python_command(root: &Path, main_root: Option<&Path>) -> String {
    let borrowed = || {
        let python = main_root?.join(virtualenv_python(main_root?)?);
        python.into_os_string().into_string().ok()
    };
    let python = virtualenv_python(root).or_else(borrowed);
    let in_virtualenv = python.and_then(|python| pytest_under(&python));
    for (lock_file, manager) in [("uv.lock", "uv"), ("poetry.lock", "poetry")] {
        // Not everybody who clones a project has its package manager.
        let is_best = || in_virtualenv.is_none() || platform::find_on_path(manager).is_some();
        if root.join(lock_file).exists() && is_best() {
            return format!("{manager} run pytest");
        }
    }
    in_virtualenv.unwrap_or_else(|| match platform::find_on_path("python3") {
        Some(_) => "python3 -m pytest".to_owned(),
        None => "python -m pytest".to_owned(),
    })
}

/// Whether a guessed command is pytest, however it is started.
pub fn is_guess_of_pytest(command: &str) -> bool {
    command.ends_with(" pytest")
}

pub fn is_guess_of_virtualenv(command: &str) -> bool {
    is_guess_of_pytest(command) && command.contains("/bin/python")
}

fn pytest_under(python: &str) -> Option<String> {
    Some(format!("{} -m pytest", shlex::try_quote(python).ok()?))
}

/// The path below the root of the Python of `.venv`, or else of any other virtualenv there.
fn virtualenv_python(root: &Path) -> Option<String> {
    let mut folders = disk::list(root);
    folders.retain(|folder| folder.join("pyvenv.cfg").exists());
    folders.sort();
    folders.insert(0, root.join(".venv"));
    let folder = folders.iter().find(|it| it.join("bin/python").exists())?;
    Some(format!("{}/bin/python", folder.file_name()?.to_str()?))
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
