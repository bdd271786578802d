//! The program table: its examples, and its index.

use super::Project;
use crate::shell::entry::{Behavior, Entry};
use crate::shell::table::{GIT_SUBCOMMANDS, TOPICS, find};

/// Every row, those of subcommands included.
fn rows() -> Vec<&'static Entry<'static>> {
    let mut pending: Vec<_> = TOPICS.into_iter().chain([GIT_SUBCOMMANDS]).collect();
    let mut rows = Vec::new();
    while let Some(entries) = pending.pop() {
        for entry in entries {
            match entry.behavior {
                Behavior::Subcommands(subcommands) => pending.push(subcommands),
                _ => rows.push(entry),
            }
        }
    }
    rows
}

#[test]
fn every_example_holds() {
    let examples: Vec<_> = rows().iter().flat_map(|it| it.examples).copied().collect();
    Project::new().check(&examples);
}

#[test]
fn every_row_has_an_example_that_names_it() {
    for entry in rows() {
        let names_row = |line: &str| {
            let mut names = entry.names.split(' ');
            names.any(|name| matches!(name, "*" | ".") || line.contains(name))
        };
        let has_example = entry.examples.iter().any(|(line, _)| names_row(line));
        assert!(has_example, "{}", entry.names);
    }
}

#[test]
fn every_name_leads_to_its_own_row() {
    for entry in TOPICS.into_iter().flatten() {
        for name in entry.names.split(' ') {
            let found = find(name).map(|found| found.names);
            assert_eq!(found, Some(entry.names), "{name}");
        }
    }
    for name in ["", "no-such-program", "rm rmdir", "rm2"] {
        assert!(find(name).is_none(), "{name}");
    }
}
