//! When the agent is kept from ending its turn at a shut gate, and when it is let go.

use serde_json::json;

use crate::sandbox::Sandbox;

#[test]
fn a_stop_is_held_once_a_turn_after_a_change() {
    let project = Sandbox::implementing("");
    project.stop(false).passes();
    project.write("src/lib.rs", "wrong");
    project.stop(false).blocks("Missing:\n  - Tests pass");
    project.write("src/lib.rs", "still wrong");
    project.stop(true).passes();
    project.prompt("what did you find?");
    project.stop(false).passes();
    project.bash("echo again > src/lib.rs");
    project.prompt("<task-notification>done</task-notification>");
    project.stop(false).blocks("Missing:\n  - Tests pass");
}

#[test]
fn stop_holds_sets_how_often() {
    let project = Sandbox::with_manifest("stop_holds = 3");
    project.cli("start verify").ok();
    project.write("src/lib.rs", "wrong");
    let again = project.payload("Stop", json!({ "stop_hook_active": true }));
    project
        .stop(false)
        .blocks("The code has changed and the gate is still shut");
    for _ in 0..2 {
        project.send(&again).blocks("the gate is still shut");
    }
    for _ in 0..7 {
        project.send(&again).passes();
    }
}

#[test]
fn a_change_by_a_script_counts_and_a_test_run_does_not() {
    let project = Sandbox::playing("verify");
    project
        .script("../read", "true")
        .script("../edit", "echo x > src/lib.rs")
        .bash("../read");
    project.stop(false).passes();
    project.bash("../edit");
    project
        .stop(false)
        .blocks("The code has changed and the gate is still shut");
}

#[test]
fn a_bystander_is_never_held() {
    let project = Sandbox::playing("verify");
    project.write("src/lib.rs", "wrong");
    project
        .event("Stop", json!({ "session_id": "two" }))
        .is_silent();
}

#[test]
fn an_ignored_file_is_no_change() {
    let project = Sandbox::playing("verify");
    project
        .put(".gitignore", "scratch/\n")
        .write("scratch/try.py", "x");
    project.stop(false).passes();
}

#[test]
fn nobody_is_pushed_past_a_wait() {
    let project = Sandbox::playing("verify");
    project.write("src/lib.rs", "wrong");
    project
        .event("Stop", json!({ "background_tasks": [{ "id": "b1" }] }))
        .passes();
    let approving = Sandbox::playing_phase("[[phase.criteria]]\ntype = 'manual_approval'");
    approving.write("src/lib.rs", "done");
    approving.stop(false).passes();
}
