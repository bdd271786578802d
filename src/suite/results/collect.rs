//! Gathers what the probes wrote during a run.
//!
//! The Python and Node.js probes write lines of JSON. Those for cargo and go keep the runner's own
//! output. Where a command got round the probes, its output is read in the same way.

use std::path::Path;
use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;
use serde::Deserialize;

use super::test_result::{Results, Status};
use super::{cargo_test, go_test};
use crate::base::disk;

#[derive(Deserialize)]
struct Record {
    runner: String,
    status: String,
    file: String,
    name: String,
    message: String,
    origin: Option<(String, String)>,
}

pub fn collect(logs: &Path, root: &Path, output: &str) -> Result<Results> {
    let mut results = Results::default();
    let mut paths = disk::list(logs);
    // Tests of the same name are numbered, so their order has to be the same in every run.
    paths.sort_by_cached_key(|path| path.metadata().and_then(|it| it.modified()).ok());
    for path in paths {
        let read: fn(&str, &Path, &mut Results) = match path.extension() {
            Some(kind) if kind == "jsonl" => read_records,
            Some(kind) if kind == "cargo" => |log, _, results| cargo_test::read(log, results),
            Some(kind) if kind == "gotest" => |log, _, results| go_test::read(log, results),
            Some(kind) if kind == "folder" => read_folder,
            _ => continue,
        };
        let log = disk::decode(&fs_err::read(&path)?);
        let plain = anstream::adapter::strip_str(&log).to_string();
        read(&plain, root, &mut results);
    }
    if !results.has_names() {
        cargo_test::read(output, &mut results);
        go_test::read(output, &mut results);
        if results.tests.is_empty() {
            return Ok(Results::default());
        }
    }
    Ok(results)
}

/// Notes a runner that was started outside the folder in which the command was.
fn read_folder(log: &str, root: &Path, results: &mut Results) {
    let folder = log.trim_end_matches('\n');
    if !Path::new(folder).starts_with(root) {
        results.leaked.push(folder.to_owned());
    }
}

fn read_records(log: &str, root: &Path, results: &mut Results) {
    let relative = |file: &str| {
        let path = Path::new(file);
        let path = path.strip_prefix(root).unwrap_or(path);
        path.to_string_lossy().replace('\\', "/")
    };
    // A process that was killed may have left half a line.
    for record in log.lines().flat_map(serde_json::from_str::<Record>) {
        let file = relative(&record.file);
        results.runners.insert(record.runner);
        match record.status.as_str() {
            "passed" => results.add(&file, &record.name, Status::Passed, ""),
            "failed" => results.add(&file, &record.name, Status::Failed, &record.message),
            "skipped" => results.add(&file, &record.name, Status::Skipped, ""),
            "unloaded" => results.add_unloaded(&file, &record.message),
            "leaked" => results.leaked.push(file),
            _ => {}
        }
        // Only the record of a test has an origin.
        if let Some((file, name)) = record.origin
            && let Some(test) = results.tests.last_mut()
        {
            test.origin = Some((relative(&file), name));
        }
    }
}

/// How many tests ran by the output's summaries, for a runner that gives no names.
pub fn summary_count(output: &str) -> Option<u64> {
    static SUMMARY: LazyLock<Option<Regex>> = LazyLock::new(|| {
        let pattern =
            r"(?i)\b(\d+) (?:passed|passing|pass|examples?|runs|tests?)\b|Tests run: (\d+)";
        Regex::new(pattern).ok()
    });
    let summaries = SUMMARY.as_ref()?.captures_iter(output);
    let numbers = summaries.filter_map(|found| found.get(1).or(found.get(2)));
    numbers.flat_map(|number| number.as_str().parse()).max()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn summaries_give_a_count() {
        assert_eq!(summary_count("12 examples, 0 failures"), Some(12));
        assert_eq!(summary_count("Tests run: 7, Failures: 0"), Some(7));
        assert_eq!(summary_count("all good"), None);
    }

    #[test]
    fn half_a_record_is_ignored() {
        let log = r#"{"runner":"jest","status":"passed","file":"/p/a.js","name":"x","message":""}
{"runner":"jest","status":"pas"#;
        let mut results = Results::default();
        read_records(log, Path::new("/p"), &mut results);
        let ids: Vec<_> = results.tests.iter().map(|test| test.id()).collect();
        assert_eq!(ids, [("a.js", "x")]);
    }
}
