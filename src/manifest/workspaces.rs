//! Finds the packages of a monorepo, for `init` to propose and for a check to keep up with.
//!
//! Cargo, npm, pnpm, uv and Go each list a workspace's members in a file at the root, and each
//! member names what it depends on. With no such list, the folders at the root that are projects of
//! their own are taken, such as `backend/` and `frontend/`. A file that doesn't parse lists nothing.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::package::PackageDef;
use crate::base::globs::Globs;
use crate::base::scalar::Strings;
use crate::base::{disk, paths};
use crate::game::detect_test_command;

/// How far below the root a member is looked for.
const MAX_DEPTH: usize = 5;

/// Folders at the root that hold no package of the project's, whatever is in them.
const NOT_PACKAGES: [&str; 13] = [
    "test",
    "tests",
    "src",
    "docs",
    "doc",
    "examples",
    "fuzz",
    "benches",
    "scripts",
    "vendor",
    "third_party",
    "node_modules",
    "target",
];

#[derive(Default)]
struct Member {
    path: String,
    /// What the others call it.
    name: String,
    /// The names of what it needs, in the workspace or not.
    needs: Vec<String>,
    /// The names of what only its tests need. These may lead in a circle.
    needs_for_tests: Vec<String>,
    test: Option<String>,
}

/// It is empty unless at least two packages have tests, or the root alone would have none.
pub fn propose_packages(root: &Path) -> Vec<PackageDef> {
    let mut packages = workspace_members(root);
    add_linked(&mut packages, &plain_folders(root));
    let tested = packages.iter().filter(|it| it.test.is_some()).count();
    if tested < 2 && (tested == 0 || detect_test_command(root).is_some()) {
        return Vec::new();
    }
    packages
}

pub(super) fn workspace_members(root: &Path) -> Vec<PackageDef> {
    let mut packages = Vec::new();
    for members in [cargo(root), node(root), uv(root), go(root)] {
        add_linked(&mut packages, &members);
    }
    packages
}

/// What is wrong with each file, of the root or a package, that had to be taken for empty.
pub fn unreadable_project_files(root: &Path, packages: &[PackageDef]) -> Vec<String> {
    let mut folders: BTreeSet<_> = packages.iter().map(|it| it.path.as_str()).collect();
    folders.insert(".");
    let mut faults = Vec::new();
    for folder in folders {
        for name in ["package.json", "Cargo.toml", "pyproject.toml"] {
            let text = read(&root.join(folder).join(name));
            let is_broken = match name {
                "package.json" => !text.is_empty() && serde_json::from_str::<Value>(&text).is_err(),
                _ => toml::from_str::<Value>(&text).is_err(),
            };
            if is_broken && (!packages.is_empty() || text.contains("workspace")) {
                faults.push(format!("{folder}/{name} doesn't parse"));
            }
        }
    }
    faults
}

fn add_linked(packages: &mut Vec<PackageDef>, members: &[Member]) {
    let mut edges = vec![BTreeSet::new(); members.len()];
    let position = |name: &String| members.iter().position(|other| other.name == *name);
    for only_for_tests in [false, true] {
        for (index, member) in members.iter().enumerate() {
            let names = if only_for_tests {
                &member.needs_for_tests
            } else {
                &member.needs
            };
            for dependency in names.iter().filter_map(position) {
                if !leads_to(&edges, dependency, index) {
                    edges[index].insert(dependency);
                }
            }
        }
    }
    for (member, dependencies) in members.iter().zip(edges) {
        let is_covered = |other: &PackageDef| {
            other.path == member.path
                || other.path.starts_with(&format!("{}/", member.path)) && member.name.is_empty()
        };
        if !packages.iter().any(is_covered) {
            let depends_on = dependencies
                .iter()
                .map(|index| members[*index].path.clone());
            packages.push(PackageDef {
                path: member.path.clone(),
                test: member.test.clone(),
                depends_on: Strings(depends_on.collect()),
                ..PackageDef::default()
            });
        }
    }
}

fn leads_to(edges: &[BTreeSet<usize>], from: usize, to: usize) -> bool {
    let mut seen = BTreeSet::from([from]);
    let mut to_visit = vec![from];
    while let Some(index) = to_visit.pop() {
        to_visit.extend(edges[index].iter().filter(|next| seen.insert(**next)));
    }
    seen.contains(&to)
}

fn cargo(root: &Path) -> Vec<Member> {
    let top = read_toml(&root.join("Cargo.toml"));
    let workspace = &top["workspace"];
    let mut folders = member_folders(
        root,
        strings(&workspace["members"]),
        strings(&workspace["exclude"]),
        "Cargo.toml",
    );
    if workspace.is_object() && top["package"].is_object() {
        folders.insert(0, ".".to_owned());
    }
    let member = |path: String| {
        let manifest = read_toml(&root.join(&path).join("Cargo.toml"));
        let names_in = |table: &str| {
            let targets = manifest["target"]
                .as_object()
                .into_iter()
                .flat_map(|it| it.values());
            let tables = targets
                .chain([&manifest])
                .filter_map(|it| it[table].as_object());
            let real_name = |(key, entry): (&String, &Value)| {
                let renamed = entry["package"].as_str();
                let renamed = renamed.or(workspace["dependencies"][key]["package"].as_str());
                renamed.unwrap_or(key).to_owned()
            };
            tables.flatten().map(real_name).collect::<Vec<_>>()
        };
        let name = string(&manifest["package"]["name"]);
        // At the root, a plain `cargo test` may take in other members too.
        let test = match path.as_str() {
            "." => format!(
                "cargo test -p {}",
                shlex::try_quote(&name).unwrap_or_default()
            ),
            _ => "cargo test".to_owned(),
        };
        Member {
            needs: [names_in("dependencies"), names_in("build-dependencies")].concat(),
            needs_for_tests: names_in("dev-dependencies"),
            test: Some(test),
            name,
            path,
        }
    };
    folders.into_iter().map(member).collect()
}

fn node(root: &Path) -> Vec<Member> {
    let top = read_json(&root.join("package.json"));
    let of_pnpm = pnpm_globs(&read(&root.join("pnpm-workspace.yaml")));
    let runner = if !of_pnpm.is_empty() {
        "pnpm test"
    } else if root.join("yarn.lock").exists() {
        "yarn test"
    } else if root.join("bun.lock").exists() {
        "bun run test"
    } else {
        "npm test"
    };
    let listed = &top["workspaces"];
    let globs = [of_pnpm, strings(listed), strings(&listed["packages"])].concat();
    let member = |path: String| {
        let package = read_json(&root.join(&path).join("package.json"));
        let names_in = |key: &str| {
            let table = package[key].as_object().into_iter();
            table.flat_map(|it| it.keys().cloned()).collect::<Vec<_>>()
        };
        let script = package["scripts"]["test"].as_str();
        let has_tests = script.is_some_and(|script| !script.contains("no test specified"));
        Member {
            name: string(&package["name"]),
            needs: [names_in("dependencies"), names_in("peerDependencies")].concat(),
            needs_for_tests: names_in("devDependencies"),
            test: has_tests.then(|| runner.to_owned()),
            path,
        }
    };
    let folders = member_folders(root, globs, Vec::new(), "package.json");
    folders.into_iter().map(member).collect()
}

/// The list under `packages:`, which is all that we need of that YAML.
fn pnpm_globs(yaml: &str) -> Vec<String> {
    let mut lines = yaml
        .lines()
        .skip_while(|line| !line.starts_with("packages:"));
    let inline = lines.next().map_or("", |line| &line["packages:".len()..]);
    let block = lines.take_while(|line| !line.starts_with(char::is_alphabetic));
    let items = block.filter_map(|line| line.trim().strip_prefix('-'));
    let unquoted = |item: &str| {
        let item = item.split(" #").next().unwrap_or_default();
        item.trim_matches([' ', '[', ']', '"', '\'']).to_owned()
    };
    let globs = inline.split(',').chain(items).map(unquoted);
    globs.filter(|glob| !glob.is_empty()).collect()
}

fn uv(root: &Path) -> Vec<Member> {
    let top = read_toml(&root.join("pyproject.toml"));
    let workspace = &top["tool"]["uv"]["workspace"];
    let mut folders = member_folders(
        root,
        strings(&workspace["members"]),
        strings(&workspace["exclude"]),
        "pyproject.toml",
    );
    if workspace.is_object() && top["project"].is_object() && root.join("tests").is_dir() {
        folders.insert(0, ".".to_owned());
    }
    let member = |path: String| {
        let folder = root.join(&path);
        let file = read_toml(&folder.join("pyproject.toml"));
        let names_in = |list: &Value| {
            strings(list)
                .iter()
                .map(|it| python_name(it))
                .collect::<Vec<_>>()
        };
        let groups = [
            &file["dependency-groups"],
            &file["project"]["optional-dependencies"],
        ];
        let groups = groups
            .into_iter()
            .filter_map(Value::as_object)
            .flat_map(|it| it.values());
        let is_test = |file: PathBuf| {
            let name = file.file_name().unwrap_or_default().as_encoded_bytes();
            fast_glob::glob_match("{test_*,*_test}.py", name)
        };
        // pytest fails where it finds no test, and at the root it would find every member's.
        let test = match path.as_str() {
            "." => Some("uv run pytest tests"),
            _ => walk(&folder).any(is_test).then_some("uv run pytest"),
        };
        Member {
            name: python_name(&string(&file["project"]["name"])),
            needs: names_in(&file["project"]["dependencies"]),
            needs_for_tests: groups.flat_map(names_in).collect(),
            test: test.map(str::to_owned),
            path,
        }
    };
    folders.into_iter().map(member).collect()
}

/// The name at the start of a requirement, in the form in which Python compares names.
fn python_name(requirement: &str) -> String {
    let is_in_name = |c: char| c.is_alphanumeric() || "-_.".contains(c);
    let name = requirement.trim().split(|c| !is_in_name(c)).next();
    name.unwrap_or_default()
        .to_lowercase()
        .replace(['_', '.'], "-")
}

fn go(root: &Path) -> Vec<Member> {
    let words_of = |file: &Path| {
        let text = read(file);
        let code = text.lines().filter_map(|line| line.split("//").next());
        let words = code.flat_map(str::split_whitespace);
        words
            .map(|word| word.trim_matches(['"', '(', ')']).to_owned())
            .collect::<Vec<_>>()
    };
    let mut members = Vec::new();
    for word in words_of(&root.join("go.work")) {
        let folder = root.join(&word);
        let is_path = !word.is_empty() && !word.starts_with('/') && !word.contains("..");
        if !is_path || !folder.join("go.mod").is_file() {
            continue;
        }
        let words = words_of(&folder.join("go.mod"));
        let name = words.iter().skip_while(|word| *word != "module").nth(1);
        members.push(Member {
            path: word.trim_start_matches("./").to_owned(),
            name: name.cloned().unwrap_or_default(),
            // Within a workspace, a module may import another without requiring it.
            needs_for_tests: imports_of_go(&folder),
            needs: words,
            test: Some("go test ./...".to_owned()),
        });
    }
    members
}

/// Each quoted path at the top of a module's sources, and each start of one.
fn imports_of_go(folder: &Path) -> Vec<String> {
    let mut imports = BTreeSet::new();
    for file in walk(folder).filter(|file| file.extension().is_some_and(|it| it == "go")) {
        let source = read(&file);
        let head = source.lines().take_while(|line| !line.starts_with("func "));
        for path in head.filter_map(|line| line.split('"').nth(1)) {
            let starts = path.match_indices('/').map(|(end, _)| &path[..end]);
            imports.extend(starts.chain([path]).map(str::to_owned));
        }
    }
    imports.into_iter().collect()
}

fn plain_folders(root: &Path) -> Vec<Member> {
    let mut members = Vec::new();
    let mut folders = disk::list(root);
    folders.sort();
    for folder in folders.iter().filter(|it| it.is_dir()) {
        let path = paths::relative(root, folder).unwrap_or_default();
        if path.starts_with('.') || NOT_PACKAGES.contains(&path.as_str()) {
            continue;
        }
        if let Some(test) = detect_test_command(folder) {
            members.push(Member {
                path,
                test: Some(test),
                ..Member::default()
            });
        }
    }
    members
}

/// The folders that the globs name, and that hold `marker`.
fn member_folders(
    root: &Path,
    globs: Vec<String>,
    excluded: Vec<String>,
    marker: &str,
) -> Vec<String> {
    if globs.is_empty() {
        return Vec::new();
    }
    let exceptions = excluded.iter().map(|glob| format!("!{glob}"));
    let of_markers = globs.into_iter().chain(exceptions).map(|glob| {
        let glob = glob.trim_start_matches("./").replace("!./", "!");
        format!("{}/{marker}", glob.trim_end_matches('/'))
    });
    let globs = Globs::new(of_markers);
    let names = walk(root).filter_map(|file| paths::relative(root, &file));
    let markers = names.filter(|name| globs.matches(name));
    let folders = markers.filter_map(|name| Some(name.rsplit_once('/')?.0.to_owned()));
    folders.collect::<BTreeSet<_>>().into_iter().collect()
}

fn walk(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let mut walk = ignore::WalkBuilder::new(folder);
    walk.max_depth(Some(MAX_DEPTH + 1));
    walk.filter_entry(|entry| entry.file_name() != "node_modules");
    walk.build().flatten().map(ignore::DirEntry::into_path)
}

fn read(file: &Path) -> String {
    disk::read_text(file).unwrap_or_default()
}

fn read_toml(file: &Path) -> Value {
    toml::from_str(&read(file)).unwrap_or_default()
}

fn read_json(file: &Path) -> Value {
    serde_json::from_str(&read(file)).unwrap_or_default()
}

fn string(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

fn strings(list: &Value) -> Vec<String> {
    let items = list.as_array().into_iter().flatten();
    items.filter_map(Value::as_str).map(str::to_owned).collect()
}
