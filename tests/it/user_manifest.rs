//! The manifest in the user's config folder, which serves all their projects.

use crate::sandbox::{Sandbox, has};

const FILE: &str = "../home/.config/phasegate/phasegate.toml";
const NO_FORCE: &str = "[[rule]]\nid = 'no-force'\ncommands = ['git push -f']\nmessage = 'Mine.'\n";

#[test]
fn its_rules_hold_in_any_folder_and_leave_nothing_outside_a_project() {
    let sandbox = Sandbox::empty();
    sandbox.put(FILE, NO_FORCE);
    sandbox.judge("git push -f").denies("Mine.");
    assert!(!sandbox.exists(".game-state"));
}

#[test]
fn the_projects_values_win_and_each_is_shown_with_its_file() {
    let sandbox = Sandbox::with_manifest(&NO_FORCE.replace("Mine.", "Ours."));
    let own = "default_game = 'verify'\nvars.test = 'false'\nvars.lint = 'true'\n";
    sandbox.put(FILE, &format!("{own}{NO_FORCE}"));
    sandbox.judge("git push -f").denies("Ours.");
    let vars = &sandbox.status()["vars"];
    assert_eq!(vars["test"], "grep -q fixed src/lib.rs");
    assert_eq!(vars["lint"], "true");

    for verb in ["doctor", "explain ls"] {
        let said = sandbox.cli(verb).out;
        has(&said, "from phasegate.toml: var test = grep");
        has(
            &said,
            ".config/phasegate/phasegate.toml: default_game = verify, var lint = true",
        );
    }
}

#[test]
fn its_default_game_plays_in_a_repository_with_no_manifest() {
    let sandbox = Sandbox::new();
    sandbox.sh("git rm -q phasegate.toml").ok();
    sandbox.put(FILE, "default_game = 'verify'\r\n");
    sandbox.judge("git commit -m x").denies("cargo test");
    sandbox.write(FILE, "").denies("protected");
}

#[test]
fn a_fault_in_it_is_named_with_its_file_and_line() {
    let sandbox = Sandbox::new();
    sandbox.put(FILE, "\nfail_closed = true\n");
    let error = sandbox.cli("start verify");
    let error = error.exits(2, "belongs in a project's phasegate.toml");
    has(&error.err, ".config/phasegate/phasegate.toml:2");
}
