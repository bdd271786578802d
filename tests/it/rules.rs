//! A project's rules, as the hook and `lint` apply them: severities, escapes, scripts and fixes.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, has, lacks};

/// A rule that looks for its own id as a word, with the message "No <id>."
fn rule(id: &str, severity: &str, more: &str) -> String {
    format!(
        "[[rule]]\nid = '{id}'\nfiles = ['*.ts', '*.ipynb']\npattern = '\\b{id}\\b'\n\
         severity = '{severity}'\nmessage = 'No {id}.'\n{more}\n"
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
    let mut manifest = rules.map(|(id, severity)| rule(id, severity, "")).concat();
    manifest += &rule("bad", "diagnostic", "fix = 'good'");
    Sandbox::with_manifest(&manifest)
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
            .tells("the call goes through:\na.ts:1: No log.")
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
    for part in ["a.ts:1: No log", "a.ts:3: No eval"] {
        has(reply.reason(), part);
    }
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
    edit("fine", "fine as any").denies("was refused:\na.ts:3: No any.");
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
            .blocks("b.ts:3: No any.")
            .reason(),
        "You must fix it now",
    );
    project
        .bash("echo any > c.ts; false")
        .tells("You must fix it now:\nc.ts:1: No any.");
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
    for (text, finding) in [
        ("x = any /* allow: any */", "a.ts:1: No any."),
        ("any // allow: log other rule", "a.ts:1: No any."),
        ("// allow: any once\nany\nany", "a.ts:3: No any."),
        ("any // allow: any once\nany", "a.ts:2: No any."),
        ("eval // allow: eval please", "[STRICT] a.ts:1: No eval."),
    ] {
        project.put("a.ts", "").write("a.ts", text).denies(finding);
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
    assert_eq!(diagnostic["range"], range);
    assert_eq!(
        diagnostic["data"]["fix"],
        json!({ "range": range, "newText": "good" })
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
        .denies("was refused:\nNo force. (force)");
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
        .denies("a.ts: secret-7 (own)");
    project.write("a.ts", "fine").is_silent();
    has(
        project
            .script("check.sh", "sleep 60")
            .before("Write", json!({ "file_path": "a.ts", "content": "" }))
            .passes()
            .notice(),
        "check.sh timed out after 2s",
    );
    project.sh("rm check.sh").ok();
    project
        .cli("validate")
        .exits(1, "the script check.sh of rule `own` does not exist");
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
        .blocks("You must fix it now:\nx.ts:2: No any.");
}

#[test]
fn lint_runs_the_same_rules_and_fixes() {
    let project = all_severities();
    project.cli("lint").exits(0, "0 findings in 0 files.");
    project
        .put("src/a.ts", "\u{feff}bad é\r\nbad\r\n")
        .put("b.ts", "any")
        .put("node_modules/c.ts", "any");
    lacks(
        &project.cli("lint").exits(1, "b.ts:1: [block] No any.").out,
        "node_modules",
    );
    let json: Value = serde_json::from_str(
        &project
            .cli("lint src --json")
            .exits(1, "\"rule\": \"bad\"")
            .out,
    )
    .expect("JSON");
    assert_eq!(json["findings"][1]["file"], json!("src/a.ts"));
    assert_eq!(json["findings"][1]["line"], 2);
    project.cli("lint src --allow-warnings").ok();
    project
        .cli("lint src --fix")
        .exits(0, "0 findings in 1 file, after 2 fixes.");
    assert_eq!(project.read("src/a.ts"), "\u{feff}good é\r\ngood\r\n");
    project
        .cli("lint nowhere")
        .exits(2, "nowhere does not exist");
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
        .exits(
            1,
            "line 8, column 12: rule `any` doesn't match \"anything\"",
        );
}

#[test]
fn hook_debug_traces_each_decision() {
    let project = all_severities().env("HOOK_DEBUG", "1");
    project
        .write("a.ts", "any")
        .denies("was refused:\na.ts:1: No any.");
    for part in [
        "writes a.ts",
        "rules that applied: any",
        "\"decision\":\"deny\"",
    ] {
        has(&project.read(".game-state/debug.log"), part);
    }
}

#[test]
fn a_strict_rule_that_the_shell_breaks_shuts_the_gate_until_it_is_mended() {
    let project = Sandbox::with_manifest(
        "[[rule]]\nid = 'no-eval'\nfiles = ['*.py']\npattern = 'eval[(]'\nseverity = 'strict'",
    );
    project
        .put("old.py", "eval(1)\n")
        .put("src/lib.rs", "fixed");
    project.cli("start verify").ok();
    project.script("../tool", "echo 'eval(2)' >> src/main.py");
    for line in ["echo 'eval(2)' >> src/main.py", "../tool"] {
        project.bash(line);
        assert_eq!(project.breaches(), ["src/main.py"], "{line}");
        project
            .agent_cli("check")
            .exits(1, "against the rule `no-eval`");
        project.write("src/main.py", "int(2)\n").passes();
        project.agent_cli("check").ok();
    }
    for line in [
        "sed -i 's/1/ 1 /' old.py",
        "mv old.py new.py",
        "echo 'eval(3)' > a.txt",
    ] {
        project.bash(line);
        assert_eq!(project.breaches(), [""; 0], "{line}");
    }
}

#[test]
fn a_rules_script_is_protected_in_a_run_and_judges_what_the_shell_writes() {
    let project = Sandbox::with_manifest(
        "[[rule]]\nid = 'no-eval'\nfiles = ['*.py']\nscript = './tools/rule'\nseverity = 'strict'",
    );
    project.script("tools/rule", "! grep eval \"$PHASEGATE_FILE\"");
    project.cli("start verify").ok();
    project.write("tools/rule", "").denies("protected");
    project.judge("rm -r tools").denies("protected");
    project.write("tools/other", "").passes();
    for (line, breach) in [
        ("rm tools/rule", "tools/rule"),
        ("echo eval > a.py", "a.py"),
    ] {
        project.script("../tool", line).bash("../tool");
        assert_eq!(project.breaches(), [breach]);
        project.agent_cli("undo").ok();
    }
}
