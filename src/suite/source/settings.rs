//! Takes the test runner's part out of a file that has other uses too, and puts another in.

use std::collections::BTreeSet;

use serde_json::{Map, Value};

use crate::suite::runners::SharedPart;

/// The runner's part of a file, written in one way however the file has it. It is `None` if the
/// file can't be parsed.
pub fn extract(part: SharedPart, text: &str, command: &str) -> Option<String> {
    let grafted = graft(part, "", text, command)?;
    if !matches!(part, SharedPart::PackageJson(_)) {
        return Some(grafted);
    }
    let mut value: Value = serde_json::from_str(&grafted).ok()?;
    value.sort_all_objects();
    let object = value.as_object_mut()?;
    let mut lines = String::new();
    if let Some(Value::Object(scripts)) = object.remove("scripts") {
        for (name, script) in scripts {
            lines += &format!("\"{name}\": {script}\n");
        }
    }
    for (key, setting) in object {
        lines += &format!("\"{key}\": {setting:#}\n");
    }
    Some(lines)
}

/// `host` with the runner's part of `donor` in place of its own.
pub fn graft(part: SharedPart, host: &str, donor: &str, command: &str) -> Option<String> {
    match part {
        SharedPart::Toml(keys) => graft_toml(keys, host, donor),
        SharedPart::PackageJson(keys) => graft_package_json(keys, host, donor, command),
        SharedPart::Ini(sections) => {
            let is_header = |line: &str| line.starts_with('[');
            let is_ours = |header: &str| sections.contains(&header.trim().trim_matches(['[', ']']));
            Some(graft_blocks(host, donor, is_header, is_ours))
        }
        SharedPart::Recipes => {
            let is_header = |line: &str| line.starts_with(|it: char| !it.is_whitespace());
            let is_ours = |header: &str| {
                let name = header.split([':', '=', ' ']).next().unwrap_or_default();
                runs_tests(name, command)
            };
            Some(graft_blocks(host, donor, is_header, is_ours))
        }
    }
}

/// Whether a script or a rule of this name runs tests, or is called by `caller`.
fn runs_tests(name: &str, caller: &str) -> bool {
    name.to_lowercase().contains("test") || caller.split_whitespace().any(|word| word == name)
}

fn graft_blocks(
    host: &str,
    donor: &str,
    is_header: impl Fn(&str) -> bool,
    is_ours: impl Fn(&str) -> bool,
) -> String {
    let mut grafted = String::new();
    for (text, wanted) in [(host, false), (donor, true)] {
        let mut is_inside = false;
        for line in text.lines() {
            if line.trim().is_empty() || line.starts_with('#') {
                continue;
            }
            if is_header(line) {
                is_inside = is_ours(line);
            }
            if is_inside == wanted {
                grafted += line;
                grafted.push('\n');
            }
        }
    }
    grafted
}

pub fn graft_toml(keys: &[&str], host: &str, donor: &str) -> Option<String> {
    let mut host: toml::Table = host.parse().ok()?;
    let donor = toml::Value::Table(donor.parse().ok()?);
    for key in keys {
        let path: Vec<_> = key.split('.').collect();
        let value = path.iter().try_fold(&donor, |value, key| value.get(key));
        set_toml(&mut host, &path, value)?;
    }
    toml::to_string(&host).ok()
}

fn set_toml(table: &mut toml::Table, path: &[&str], value: Option<&toml::Value>) -> Option<()> {
    match (path, value) {
        ([key], Some(value)) => drop(table.insert(key.to_string(), value.clone())),
        ([key], None) => drop(table.remove(*key)),
        ([key, rest @ ..], _) if value.is_some() || table.contains_key(*key) => {
            let inner = table.entry(*key).or_insert(toml::Table::new().into());
            set_toml(inner.as_table_mut()?, rest, value)?;
        }
        _ => {}
    }
    Some(())
}

fn graft_package_json(keys: &[&str], host: &str, donor: &str, command: &str) -> Option<String> {
    let parse = |text: &str| match text {
        "" => Some(Map::new()),
        _ => serde_json::from_str::<Map<String, Value>>(text).ok(),
    };
    let mut host = parse(host)?;
    let donor = parse(donor)?;
    for key in keys {
        match donor.get(*key) {
            Some(value) => host.insert(key.to_string(), value.clone()),
            None => host.remove(*key),
        };
    }
    let scripts_of = |package: &Map<String, Value>| {
        let scripts = package.get("scripts").and_then(Value::as_object);
        scripts.cloned().unwrap_or_default()
    };
    let mut scripts = scripts_of(&host);
    let donor_scripts = scripts_of(&donor);
    // A script that the old one doesn't call can stay: the new code may need it.
    scripts.retain(|name, _| !runs_tests(name, command));
    for name in test_scripts(&donor_scripts, command) {
        scripts.insert(name.clone(), donor_scripts[name].clone());
    }
    host.insert("scripts".to_owned(), scripts.into());
    serde_json::to_string_pretty(&host).ok()
}

/// The scripts that run tests, and those that they call.
fn test_scripts<'a>(scripts: &'a Map<String, Value>, command: &str) -> BTreeSet<&'a String> {
    let mut found = BTreeSet::new();
    let mut callers = vec![command];
    while let Some(caller) = callers.pop() {
        for (name, script) in scripts {
            if runs_tests(name, caller) && found.insert(name) {
                callers.extend(script.as_str());
            }
        }
    }
    found
}

/// The files that commands or settings name as a script to run or as a runner's set-up.
pub fn named_scripts(text: &str) -> anyhow::Result<BTreeSet<String>> {
    let starts = [
        r#"(?:^|[;&|("])\s*@?\./"#,
        r"\b(?:sh|bash|python[\d.]*|node|ruby|perl|tsx)\s+(?:-[A-Zeux]+\s+)*",
        r"(?:--config|--require|--import|\s-c)[ =]",
        r#"(?:setupFiles\w*|globalSetup)["']?\s*:[\s\["']*(?:<rootDir>/)?"#,
        r"^",
    ];
    let pattern = format!(r"(?m)(?:{})(?:\./)?([\w./-]+)", starts.join("|"));
    let regex = regex::Regex::new(&pattern)?;
    let found = regex.captures_iter(text);
    Ok(found.map(|captures| captures[1].to_owned()).collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::suite::runners::shared_part;

    fn extracted(path: &str, text: &str) -> String {
        extract(shared_part(path).unwrap(), text, "npm test").unwrap()
    }

    #[test]
    fn only_the_runners_part_is_taken() {
        let pyproject = "[project]\nname = 'a'\n[tool.pytest.ini_options]\naddopts = '-x' # Why.\n";
        let expected = "[tool.pytest.ini_options]\naddopts = \"-x\"\n";
        assert_eq!(extracted("pyproject.toml", pyproject), expected);
        let setup = "[metadata]\r\nname = a\r\n[tool:pytest]\r\naddopts = -x\r\n";
        assert_eq!(
            extracted("setup.cfg", setup),
            "[tool:pytest]\naddopts = -x\n"
        );
        let makefile = "all:\n\tcc a.c\n\ntest: all\n\t./a\n";
        assert_eq!(extracted("Makefile", makefile), "test: all\n\t./a\n");
        let package = r#"{"scripts": {"unit": "jest", "start": "x", "test": "npm run unit"}}"#;
        let expected = "\"test\": \"npm run unit\"\n\"unit\": \"jest\"\n";
        assert_eq!(extracted("package.json", package), expected);
    }

    #[test]
    fn a_script_is_told_from_the_code_that_it_tests() {
        let found = named_scripts("sh ci/run.sh && python3 -m doctest shop.py; ./check").unwrap();
        assert!(found.contains("ci/run.sh") && found.contains("check"));
        assert!(!found.contains("shop.py"));
    }
}
