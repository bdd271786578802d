//! What each release stored must open, whole, in every later one.
//!
//! The files in `tests/released/` were written by those releases, and are never edited.

use serde_json::json;

use crate::sandbox::{Sandbox, has, in_repository};

/// A Ulysses run in implementation, with a failed attempt, a pass, a breach, an open watch and a
/// budget.
#[test]
fn version_1_opens_whole_and_plays_on() {
    let project = Sandbox::empty();
    project
        .sh(&format!(
            "cp -R '{}'/. . && mv game-state .game-state",
            in_repository("tests/released/v1").display()
        ))
        .ok();
    assert_eq!(project.phase(), "implementation");
    assert_eq!(project.standings(), ["met"; 3]);
    assert_eq!(project.breaches(), ["phasegate.toml"]);
    assert_eq!(project.journal("repair"), 0);
    has(
        &project.cli("status").exits(0, "when it's empty").out,
        "1 of 3 attempts",
    );
    project.cli("runs").exits(0, "an earlier run");
    project.cli("report").exits(0, "the cause is known");
    project.cli("stats --json").exits(0, "\"findings\": 1");
    project.cli("budget").exits(0, "lib.rs  +1 -1");

    project.put(".claude/games/sly.toml", "");
    let end_of_call =
        json!({ "tool_use_id": "b", "tool_name": "Bash", "tool_input": { "command": "make" } });
    project
        .event("PostToolUse", end_of_call)
        .tells("sly.toml was added");
    project
        .sh("phasegate accept && phasegate check")
        .exits(0, "phase 4 of 4");
}
