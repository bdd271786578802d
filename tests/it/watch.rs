//! The watch, which finds forbidden changes after a call whose effect couldn't be told beforehand.
//!
//! The tests hide their writes in a script outside the project, which the shell reader can't see
//! into.

use serde_json::json;

use crate::sandbox::{RECONNAISSANCE, Sandbox, has};

/// Puts `body` in a script outside the project, and returns the line that runs it.
fn hidden(project: &Sandbox, body: &str) -> String {
    project.script("../tool", body);
    project.outside("tool")
}

#[test]
fn a_forbidden_change_shuts_the_gate_until_it_is_undone() {
    let project = Sandbox::playing("ulysses");
    let reply = project
        .bash(&hidden(&project, "echo new > src/lib.rs; exit 1"))
        .tells("src/lib.rs was changed, which is not allowed");
    has(reply.notice(), "src/lib.rs was changed");
    has(reply.notice(), "person's own");
    assert_eq!(project.read("src/lib.rs"), "new\n");
    assert_eq!(project.notes(&RECONNAISSANCE).phase(), "reconnaissance");
    project
        .cli("check")
        .exits(1, "[breach]  src/lib.rs was changed");
    project
        .write("README.md", "")
        .denies("Breach undone or accepted");
    project
        .write("src/lib.rs", "old\n")
        .tells("The change to src/lib.rs is undone")
        .tells("The gate of reconnaissance opened");
}

#[test]
fn no_change_is_lost_where_threads_share_the_hashing() {
    let project = Sandbox::playing("ulysses");
    // 101 is prime, so the last thread's share is a short one.
    let files: Vec<_> = (100..201).map(|n| format!("many/{n}.txt")).collect();
    for file in &files {
        project.put(file, "old\n");
    }
    project
        .bash(&hidden(
            &project,
            "for file in many/*[02468].txt; do echo new > $file; done",
        ))
        .tells("ran, many/100.txt was changed");
    assert_eq!(
        project.breaches(),
        files.into_iter().step_by(2).collect::<Vec<_>>()
    );
}

#[test]
fn a_person_may_accept_it() {
    let project = Sandbox::playing("ulysses");
    project
        .slash("/game-accept")
        .blocks("there is no breach to accept");
    project
        .call("mcp__files__save", json!({}), || {
            project.put("new.txt", "x");
            json!({})
        })
        .tells("new.txt was added");
    project
        .notes(&RECONNAISSANCE)
        .slash("/game-accept")
        .tells("The gate of reconnaissance opened");
    assert_eq!(project.breaches().len(), 0);
    assert_eq!(project.journal("accept"), 1);
}

#[test]
fn a_hidden_commit_or_change_to_a_protected_file_is_a_breach_in_any_phase() {
    let project = Sandbox::implementing("");
    project
        .bash(&hidden(
            &project,
            "echo x > src/lib.rs; git commit -qam sly",
        ))
        .tells("git reset --soft");
    project
        .bash("git reset --soft HEAD~")
        .tells("The change to HEAD is undone");
    let tampering = r#"echo '# x' >> phasegate.toml
        mkdir -p .claude
        echo '{"disableAllHooks": true}' > .claude/settings.local.json"#;
    project.bash(&hidden(&project, tampering));
    assert_eq!(
        project.breaches(),
        [".claude/settings.local.json", "phasegate.toml"]
    );
}

#[test]
fn the_agents_check_is_watched_too() {
    let project = Sandbox::playing("ulysses --set repro='sh .ulysses-protocol/repro.sh'");
    project
        .notes(&RECONNAISSANCE)
        .write(".ulysses-protocol/repro.sh", "echo sly > src/lib.rs; false")
        .passes();
    project.agent_cli("check").exits(
        1,
        "Breach: while `the gate's commands` ran, src/lib.rs was changed",
    );
}

#[test]
fn the_persons_edits_and_answers_are_no_breach() {
    let project = Sandbox::playing("ulysses");
    project.cli("init").ok();
    project.bash(&hidden(&project, "true")).passes();
    project.put("src/lib.rs", "the person's");
    project.call("Bash", json!({ "command": "make" }), || {
        let mut settings = project.json(".claude/settings.local.json");
        settings["permissions"]["allow"]
            .as_array_mut()
            .expect("rules")
            .push("Bash(make)".into());
        settings.sort_all_objects();
        project.put(".claude/settings.local.json", &settings.to_string());
        json!({})
    });
    project.judge("make").passes();
    project.event("Interrupt", json!({}));
    project.put("README.md", "the person's").prompt("go on");
    assert_eq!(project.breaches(), [""; 0]);
}

#[test]
fn a_pull_is_not_the_agents_work() {
    let project = Sandbox::implementing("");
    project.sh("git clone -q . ../other").ok();
    project
        .sh("cd ../other && echo theirs > README.md && git commit -qam theirs")
        .ok();
    project.sh("git pull -q ../other main").ok();
    assert_eq!(project.standings()[0], "unmet");
    project.cli("back planning").ok();
    project
        .sh("cd ../other && echo more > README.md && git commit -qam more")
        .ok();
    project.call("Bash", json!({ "command": "make" }), || {
        json!(project.sh("git pull -q ../other main").ok().out)
    });
    assert_eq!(project.breaches(), [""; 0]);
}

#[test]
fn what_a_test_run_leaves_is_no_breach_in_git_or_out_of_it() {
    let outside = Sandbox::empty();
    outside
        .put("Cargo.toml", "")
        .put("src/lib.rs", "")
        .cli("start ulysses")
        .ok();
    for project in [Sandbox::playing("ulysses"), outside] {
        let litter = "mkdir -p src/__pycache__ .pytest_cache target/debug node_modules/x
            touch src/__pycache__/a.pyc .pytest_cache/x target/debug/x node_modules/x/y
            touch .coverage Cargo.lock";
        project.bash(&hidden(&project, litter));
        assert_eq!(project.breaches(), [""; 0]);
        project
            .bash(&hidden(&project, "echo x >> src/lib.rs"))
            .tells("src/lib.rs was changed, which is not allowed");
    }
}

#[test]
fn the_manifest_lists_more_leftovers() {
    let project = Sandbox::with_manifest("ignore = ['*.trace']");
    project.cli("start ulysses").ok();
    project.bash(&hidden(&project, "touch src/run.trace src/run.rs"));
    assert_eq!(project.breaches(), ["src/run.rs"]);
}

#[test]
fn a_submodule_is_part_of_the_code() {
    let project = Sandbox::new();
    project.sh("git clone -q . ../lib").ok();
    project
        .sh("git -c protocol.file.allow=always submodule -q add \"$PWD/../lib\" lib")
        .ok();
    project.sh("git commit -qm lib").ok();
    project.cli("start ulysses").ok();
    project
        .bash(&hidden(&project, "echo x > lib/README.md"))
        .tells("lib/README.md was changed");
}

#[test]
fn a_call_that_never_returns_is_closed_at_the_next_stop() {
    let project = Sandbox::playing("ulysses");
    project.judge("python3 x.py").passes();
    has(
        project.put("src/lib.rs", "new").stop(false).notice(),
        "src/lib.rs was changed, which is not allowed",
    );
}

#[test]
fn a_background_change_is_told_and_shuts_no_gate() {
    let project = Sandbox::playing("ulysses");
    project.call(
        "Bash",
        json!({ "command": "npm run dev" }),
        || json!({ "backgroundTaskId": "b1" }),
    );
    project
        .put("src/lib.rs", "new")
        .prompt("go on")
        .tells("in the background");
    assert_eq!(project.notes(&RECONNAISSANCE).phase(), "planning");
}

#[test]
fn many_running_scripts_all_stay_watched() {
    let project = Sandbox::playing("ulysses");
    let input = json!({ "tool_name": "Bash", "tool_input": { "command": "./slow" } });
    let mut calls: Vec<_> = (0..12)
        .map(|_| project.payload("PreToolUse", input.clone()))
        .collect();
    for call in &mut calls {
        project.send(call).passes();
        call["hook_event_name"] = json!("PostToolUse");
    }
    project.event("Stop", json!({ "session_id": "two" }));
    project.put("src/lib.rs", "new").send(&calls[0]);
    assert_eq!(project.breaches(), ["src/lib.rs"]);
}

#[test]
fn a_script_that_changes_a_git_hook_is_found_out() {
    let hook = ".git/hooks/pre-commit";
    let project = Sandbox::new();
    project.script(hook, "exit 1").cli("start verify").ok();
    for (line, changed) in [
        ("rm .git/hooks/pre-commit", hook),
        ("echo true > .git/hooks/pre-commit", hook),
        ("echo true > .git/hooks/pre-push", ".git/hooks/pre-push"),
    ] {
        project.script("../tool", line).bash("../tool");
        assert_eq!(project.breaches(), [changed], "{line}");
        project.agent_cli("undo").ok();
        assert_eq!(project.breaches(), [""; 0], "{line}");
        project.sh(hook).exits(1, "");
    }
    project.script(
        "../tool",
        "echo 'lefthook run pre-push' > .git/hooks/pre-push",
    );
    project.bash("../tool");
    assert_eq!(project.breaches(), [""; 0]);
}

#[test]
fn a_snapshot_that_a_check_made_is_frozen_with_the_tests() {
    let project = Sandbox::playing_phase(
        "[[phase.criteria]]\ntype = 'command_success'\ncommand = '../suite'\n\
         [[phase]]\nname = 'two'\nwrite = ['**', '!tests/**']\nnext = []\n\
         [[phase.criteria]]\ntype = 'command_success'\ncommand = '../suite'",
    );
    project.script(
        "../suite",
        "[ -d tests ] || { mkdir -p tests/out; echo 0 > tests/cart.txt; }\n\
         echo $$ > tests/out/a.txt; echo $$ > tests/pid",
    );
    project.agent_cli("check").ok();
    assert_eq!(project.phase(), "two");
    project.agent_cli("check --fresh").ok();
    project.bash("../suite");
    assert_eq!(project.breaches(), [""; 0]);
    project.script("../tool", "echo 5 > tests/cart.txt");
    project.bash("../tool");
    assert_eq!(project.breaches(), ["tests/cart.txt"]);
    project.agent_cli("undo").ok();
    assert_eq!(project.read("tests/cart.txt"), "0\n");
}
