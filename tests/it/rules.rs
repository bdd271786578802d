use serde_json::{Value, json};

use crate::sandbox::{Sandbox, has, lacks};

fn rule(id: &str, severity: &str, more: &str) -> String {
    format!(
        "[[rule]]\nid = '{id}'\nfiles = ['*.ts', '*.ipynb']\npattern = '\\b{id}\\b'\nseverity = '{severity}'\nmessage = 'No {id}.'\n{more}\n"
    )
}

fn all_severities() -> Sandbox {
    let rules = [
        ("eval", "strict"),
        ("any", "block"),
        ("log", "warn"),
        ("var", "nudge"),
        ("todo", "info"),
    ];
    Sandbox::with_manifest(
        &(rules.map(|(id, severity)| rule(id, severity, "")).concat()
            + &rule("bad", "diagnostic", "fix = 'good'")),
    )
}

#[test]
fn each_severity_looks_different() {
    let project = all_severities();
    project
        .write("a.ts", "eval")
        .denies("[STRICT] a.ts:1: No eval.");
    lacks(
        project
            .write("a.ts", "any")
            .denies("a.ts:1: No any.")
            .reason(),
        "[STRICT]",
    );
    assert!(!project.exists("a.ts"));
    lacks(
        project
            .write("a.ts", "log")
            .passes()
            .tells("No log.")
            .context(),
        "[nudge]",
    );
    project
        .write("a.ts", "var")
        .passes()
        .tells("[nudge] a.ts:1: No var.");
    project.write("a.ts", "todo").is_silent();
    has(
        &project.read(".game-state/log.jsonl"),
        "\"rule\":\"todo\",\"severity\":\"info\"",
    );
    project.write("a.py", "eval any").is_silent();
}

#[test]
fn all_findings_come_in_one_reply() {
    let reply = all_severities()
        .write("a.ts", "log\r\nany\r\neval")
        .denies("a.ts:2: No any");
    ["a.ts:1: No log", "a.ts:3: No eval"]
        .iter()
        .for_each(|part| has(reply.reason(), part));
}

#[test]
fn only_added_lines_are_judged() {
    let project = all_severities();
    project
        .put("a.ts", "any\r\nfine\r\n")
        .write("a.ts", "new\nany\nfine\n")
        .is_silent();
    let edit = |old: &str, new: &str| {
        project.before(
            "Edit",
            json!({ "file_path": "a.ts", "old_string": old, "new_string": new }),
        )
    };
    edit("any\nfine", "any\nfiner").is_silent();
    edit("fine", "fine as any").denies("a.ts:3");
    project.put(
        "n.ipynb",
        &json!({ "cells": [{ "id": "c1", "source": ["any\n"] }] }).to_string(),
    );
    let cell = |source: &str| {
        project.before(
            "NotebookEdit",
            json!({ "notebook_path": "n.ipynb", "cell_id": "c1", "new_source": source }),
        )
    };
    cell("any\nfine").is_silent();
    cell("any\neval").denies("n.ipynb:2 (cell c1)");
}

#[test]
fn what_a_shell_line_wrote_must_be_fixed() {
    let project = all_severities();
    project
        .put("src/a.ts", "any\n")
        .bash("cd src && echo fine >> a.ts")
        .is_silent();
    project.bash("mv src/a.ts b.ts").is_silent();
    has(
        project
            .bash("echo 'x as any' >> b.ts")
            .blocks("b.ts:3")
            .reason(),
        "must",
    );
    project.bash("echo any > c.ts; false").tells("c.ts:1");
}

#[test]
fn an_escape_needs_a_reason_and_covers_one_line() {
    let project = all_severities();
    for text in [
        "any // allow: any the library's types are wrong",
        "# allow: any legacy\nany",
        "<!-- allow: any legacy -->\nany",
    ] {
        project.put("a.ts", "").write("a.ts", text).is_silent();
    }
    for text in [
        "x = any /* allow: any */",
        "any // allow: log other rule",
        "// allow: any once\nany\nany",
        "any // allow: any once\nany",
        "eval // allow: eval please",
    ] {
        project.put("a.ts", "").write("a.ts", text).denies("a.ts:");
    }
    project.cli("stats --json").exits(0, "\"escapes\": 5");
}

#[test]
fn a_diagnostic_is_lsp() {
    let reply = all_severities().write("a.ts", "ok\n'😀é' bad").passes();
    let diagnostic: Value =
        serde_json::from_str(reply.context().lines().last().expect("a line")).expect("JSON");
    let range =
        json!({ "start": { "line": 1, "character": 6 }, "end": { "line": 1, "character": 9 } });
    assert_eq!(
        (&diagnostic["range"], &diagnostic["data"]["fix"]),
        (&range, &json!({ "range": range, "newText": "good" }))
    );
    Sandbox::with_manifest(&rule("bad", "diagnostic", "blocking = true"))
        .write("a.ts", "bad")
        .denies("\"severity\":1");
}

#[test]
fn a_commands_rule_sees_through_wrappers_and_not_into_quotes() {
    let project = Sandbox::with_manifest(
        "[[rule]]\nid = 'force'\ncommands = ['git push -f']\nmessage = 'No force.'",
    );
    project
        .judge("sudo git -C . push origin -f")
        .denies("No force.");
    project
        .judge("git commit -m 'never git push -f'; git push")
        .is_silent();
}

#[test]
fn a_script_gets_the_event_and_reports_by_failing() {
    let project = Sandbox::with_manifest(
        "[[rule]]\nid = 'own'\nfiles = ['*.ts']\nscript = 'check.sh'\ntimeout = '2s'",
    );
    project
        .script("check.sh", "! grep -o 'secret-[0-9]'")
        .write("a.ts", "secret-7")
        .denies("secret-7");
    project.write("a.ts", "fine").is_silent();
    has(
        project
            .script("check.sh", "sleep 60")
            .before("Write", json!({ "file_path": "a.ts", "content": "" }))
            .passes()
            .notice(),
        "timed out",
    );
    project.sh("rm check.sh").ok();
    project.cli("validate").exits(1, "check.sh");
    project
        .env("HOOKS_FAIL_CLOSED", "1")
        .write("a.ts", "x")
        .denies("rule `own` could not be applied");
}

#[test]
fn a_hand_typed_event_checks_the_file() {
    let event =
        r#"{"hook_event_name":"PostToolUse","tool_name":"Edit","tool_input":{"file_path":"x.ts"}}"#;
    all_severities()
        .put("x.ts", "ok\nany")
        .raw(event.as_bytes())
        .blocks("x.ts:2");
}

#[test]
fn lint_runs_the_same_rules_and_fixes() {
    let project = all_severities();
    project.cli("lint").exits(0, "0 findings");
    project
        .put("src/a.ts", "\u{feff}bad é\r\nbad\r\n")
        .put("b.ts", "any")
        .put("node_modules/c.ts", "any");
    lacks(&project.cli("lint").exits(1, "b.ts:1").out, "node_modules");
    let json: Value =
        serde_json::from_str(&project.cli("lint src --json").exits(1, "").out).expect("JSON");
    assert_eq!(
        (&json["findings"][1]["file"], &json["findings"][1]["line"]),
        (&json!("src/a.ts"), &json!(2))
    );
    project.cli("lint src --allow-warnings").ok();
    project.cli("lint src --fix").exits(0, "2 fixes");
    assert_eq!(project.read("src/a.ts"), "\u{feff}good é\r\ngood\r\n");
    project.cli("lint nowhere").exits(2, "nowhere");
}

#[test]
fn validate_checks_a_rules_examples() {
    Sandbox::with_manifest(&rule(
        "any",
        "block",
        "matches = ['as any']\nignores = ['anything']",
    ))
    .cli("validate")
    .ok();
    Sandbox::with_manifest(&rule("any", "block", "matches = ['anything']"))
        .cli("validate")
        .exits(1, "phasegate.toml:8");
}

#[test]
fn hook_debug_traces_each_decision() {
    let project = all_severities().env("HOOK_DEBUG", "1");
    project.write("a.ts", "any").denies("");
    [
        "writes a.ts",
        "rules that applied: any",
        "\"decision\":\"deny\"",
    ]
    .iter()
    .for_each(|part| has(&project.read(".game-state/debug.log"), part));
}
