//! The files that are generated from the code. `UPDATE=1 cargo test` rewrites them; otherwise drift fails.

use std::fmt::Write;
use std::path::Path;

use super::cli;
use super::scenario::Scenarios;
use crate::game::GameDef;
use crate::manifest::Manifest;
use crate::run::State;

fn keep(path: &str, wanted: &str) {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join(path);
    if std::env::var_os("UPDATE").is_some() {
        fs_err::write(&file, wanted).expect("the file is written");
    }
    let found = fs_err::read_to_string(&file)
        .expect("the file is there")
        .replace("\r\n", "\n");
    assert!(
        found == wanted,
        "{path} has drifted from the code; run `UPDATE=1 cargo test`"
    );
}

#[test]
fn the_schemas_are_those_of_the_types() {
    for (name, schema) in [
        ("state", schemars::schema_for!(State)),
        ("game", schemars::schema_for!(GameDef)),
        ("scenarios", schemars::schema_for!(Scenarios)),
        ("config", schemars::schema_for!(Manifest)),
    ] {
        keep(
            &format!("state-schema/{name}.schema.json"),
            &format!("{:#}\n", schema.as_value()),
        );
    }
}

#[test]
fn the_cli_reference_is_the_help() {
    fn add(page: &mut String, command: &mut clap::Command) {
        let (name, help) = (
            command.get_bin_name().unwrap_or("phasegate").to_owned(),
            command.render_help().to_string(),
        );
        let help: Vec<_> = help.lines().map(str::trim_end).collect();
        write!(page, "\n## {name}\n\n```text\n{}\n```\n", help.join("\n"))
            .expect("a string takes any text");
        command
            .get_subcommands_mut()
            .filter(|inner| inner.get_name() != "help")
            .for_each(|inner| add(page, inner));
    }
    let mut command = cli::command().term_width(120);
    command.build();
    let mut page =
        "# Command line\n\nGenerated from `--help` by `UPDATE=1 cargo test`.\n".to_owned();
    add(&mut page, &mut command);
    keep("docs/cli.md", &page);
}
