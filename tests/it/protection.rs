//! What the agent can't do in any phase: change protected files, use a person's commands, or
//! switch the hooks off.

use serde_json::json;

use crate::sandbox::{PLANNING, RECONNAISSANCE, Ran, Reply, Sandbox, has};

fn awaiting_approval() -> Sandbox {
    let project = Sandbox::playing("ulysses");
    project.notes(&RECONNAISSANCE).notes(&PLANNING);
    project
}

#[test]
fn protected_paths_hold_through_every_tool_and_link() {
    let project = Sandbox::playing("verify");
    project.cli("init").ok();
    project
        .sh("ln -s .game-state door && ln -s phasegate.toml alias")
        .ok();
    let user_settings = project.outside("home/.claude/settings.json");
    for path in [
        ".game-state/state.json",
        "door/state.json",
        "alias",
        ".claude/games/x.toml",
        ".claude/settings.json",
        ".claude/commands/game-approve.md",
        ".git/hooks/pre-commit",
        &user_settings,
    ] {
        project
            .write(path, "")
            .denies("it is protected in every phase");
        project
            .judge(&format!("echo x | tee '{path}'"))
            .denies("it is protected in every phase");
    }
    for line in [
        "rm -rf .claude",
        "mv .game-state /tmp/x",
        "rm -rf \"$PWD\"",
        "git clean -fdx",
        "find .game-state -name '*.json' -delete",
    ] {
        project.judge(line).denies("it is protected in every phase");
    }
    project.write(".claude/commands/mine.md", "mine").passes();
    project
        .judge("cat .game-state/state.json; rm alias")
        .passes();
}

#[test]
fn worktrees_are_refused_and_have_runs_of_their_own() {
    let project = Sandbox::playing("ulysses");
    project
        .before("EnterWorktree", json!({}))
        .denies("Creating or entering a worktree is not allowed");
    project
        .before("Agent", json!({ "isolation": "worktree" }))
        .denies("Creating or entering a worktree is not allowed");
    project
        .judge("git worktree add ../x")
        .denies("Creating or entering a worktree is not allowed");
    project
        .before("Agent", json!({ "prompt": "look around" }))
        .passes();
    project
        .sh("git worktree add -q ../x && cd ../x && phasegate start verify")
        .exits(0, "Started verify");
    assert_eq!(project.phase(), "reconnaissance");
}

#[test]
fn a_persons_verbs_are_out_of_reach() {
    let project = awaiting_approval();
    for line in [
        "phasegate approve",
        "env -u CLAUDECODE ~/.cargo/bin/phasegate skip x",
        "bash -c 'phasegate abort'",
        "claude -p '/ulysses-approve'",
        "claude -p /phasegate:game-abort",
    ] {
        project.judge(line).denies("person's command");
    }
    project
        .judge("echo '{}' | phasegate hook")
        .denies("`phasegate hook` is for the host alone");
    project
        .judge("CLAUDECODE= phasegate back reconnaissance")
        .denies("pass for a person");
    project.judge("phasegate uninstall").denies("during a run");
    project
        .before("CronCreate", json!({ "prompt": "/ulysses-approve" }))
        .denies("person's command");
    project
        .before("ScheduleWakeup", json!({ "prompt": " /game-skip x" }))
        .denies("person's command");
    project
        .before("Skill", json!({ "skill": "phasegate:game-approve" }))
        .denies("person's command");
    project
        .judge("phasegate approve --help; phasegate status; echo 'phasegate approve'")
        .passes();
    project
        .before(
            "CronCreate",
            json!({ "prompt": "remind them to type /ulysses-approve" }),
        )
        .passes();
    // A scheduled prompt looks typed, but is never expanded.
    project.prompt("/ulysses-approve").passes();
    assert_eq!(project.phase(), "planning");
}

#[cfg(target_os = "linux")]
#[test]
fn a_script_that_hides_its_environment_is_still_the_agent() {
    let project = awaiting_approval();
    let below_agent = |line: &str| {
        format!(
            "AI_AGENT=claude-code_agent CLAUDE_CODE_SESSION_ID=one \
             sh -c 'env -i \"PATH=$PATH\" {line}; exit $?'"
        )
    };
    Ran::of(project.spawn(&below_agent("phasegate approve"), b"")).exits(2, "person's command");
    Reply::of(project.spawn(
        &below_agent("phasegate hook"),
        project.expansion("/ulysses-approve").to_string().as_bytes(),
    ))
    .blocks("person's command");
}

#[test]
fn settings_that_would_switch_the_hooks_off_are_blocked() {
    let project = Sandbox::new();
    project.sh("phasegate init && phasegate start verify").ok();
    let change = |file: &str, text: &str| {
        project.put(file, text).event(
            "ConfigChange",
            json!({ "file_path": project.root.join(file) }),
        )
    };
    let mut settings = project.json(".claude/settings.json");
    settings["model"] = json!("another");
    change(".claude/settings.json", &settings.to_string()).is_silent();
    settings["hooks"]["PreToolUse"][0]["matcher"] = json!("Read");
    for text in [
        &settings.to_string(),
        "{}",
        "{ broken",
        r#"{"disableAllHooks": true}"#,
    ] {
        has(
            change(".claude/settings.json", text)
                .blocks("switch phasegate's hooks off")
                .notice(),
            "/game-abort",
        );
    }
    project.cli("pause").ok();
    change(
        ".claude/settings.local.json",
        r#"{"disableAllHooks": true}"#,
    )
    .is_silent();
}

#[test]
fn with_no_run_the_person_is_asked_about_the_setup() {
    let project = Sandbox::new();
    project.cli("init").ok();
    project
        .write("phasegate.toml", "")
        .asks("This changes phasegate.toml");
    project
        .judge("sed -i d phasegate.toml")
        .asks("This changes phasegate.toml");
    project
        .write(".claude/settings.json", "{}")
        .asks("hooks in .claude/settings.json");
    let edit = |old: &str, new: &str| {
        project.before(
            "Edit",
            json!({ "file_path": ".claude/settings.json", "old_string": old, "new_string": new }),
        )
    };
    edit("\"hooks\": {", "\"disableAllHooks\": true, \"hooks\": {")
        .asks("This changes phasegate's hooks in .claude/settings.json");
    edit("\"hooks\": {", "\"model\": \"another\", \"hooks\": {").is_silent();
    project.write("src/lib.rs", "").is_silent();
}

#[test]
fn a_glob_that_ends_in_a_plain_name_matches_only_what_is_there() {
    let project = Sandbox::playing("verify");
    project
        .put("app/Cargo.toml", "")
        .put("app/target/debug", "");
    for line in [
        "rm -rf */target",
        "rm -rf */node_modules",
        "sed -i s/1/2/ */Cargo.toml",
        "touch */*/debug",
        "chmod u+x */",
    ] {
        project.judge(line).passes();
    }
    project.judge("rm .g*/state.json").denies("protected");
    project.judge("rm -r .game*/").denies("protected");
}

#[test]
#[cfg(target_os = "linux")]
fn a_path_through_proc_is_judged_by_where_it_leads() {
    let project = Sandbox::playing("ulysses");
    project
        .cli("explain \"echo x > '/proc/self/root$PWD/a.py'\"")
        .exits(1, "writes a.py");
}
