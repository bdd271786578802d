use super::Project;
use crate::shell::entry::{Behavior, Entry};
use crate::shell::table::{GIT_SUBCOMMANDS, TOPICS, find};

fn with_subcommands(entries: &'static [Entry<'static>]) -> Vec<&'static Entry<'static>> {
    let below = |entry: &'static Entry| {
        if let Behavior::Subcommands(entries) = entry.behavior {
            with_subcommands(entries)
        } else {
            vec![]
        }
    };
    entries
        .iter()
        .chain(entries.iter().flat_map(below))
        .collect()
}

fn rows() -> Vec<&'static Entry<'static>> {
    TOPICS
        .into_iter()
        .chain([GIT_SUBCOMMANDS])
        .flat_map(with_subcommands)
        .collect()
}

#[test]
fn every_example_holds() {
    Project::new().check(
        &rows()
            .iter()
            .flat_map(|entry| entry.examples)
            .copied()
            .collect::<Vec<_>>(),
    );
}

#[test]
fn every_row_has_an_example_that_names_it() {
    for entry in rows()
        .into_iter()
        .filter(|entry| !matches!(entry.behavior, Behavior::Subcommands(_)))
    {
        let names = |line: &str| {
            entry
                .names
                .split(' ')
                .any(|name| matches!(name, "*" | ".") || line.contains(name))
        };
        assert!(
            entry.examples.iter().any(|(line, _)| names(line)),
            "{}",
            entry.names
        );
    }
}

#[test]
fn every_name_leads_to_its_own_row() {
    for entry in TOPICS.into_iter().flatten() {
        for name in entry.names.split(' ') {
            assert_eq!(
                find(name).map(|found| found.names),
                Some(entry.names),
                "{name}"
            );
        }
    }
    assert!(
        ["", "no-such-program", "rm rmdir", "rm2"]
            .iter()
            .all(|name| find(name).is_none())
    );
}
