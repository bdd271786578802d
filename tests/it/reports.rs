//! What phasegate shows a person: statistics, a run's write-up, the status line, colour and help.

use serde_json::{Value, json};

use crate::sandbox::{Ran, Sandbox, has, lacks};

#[test]
fn stats_come_from_the_log() {
    let project = Sandbox::with_manifest(
        "[[rule]]\nid = 'often'\npattern = 'x'\n[[rule]]\nid = 'never'\npattern = 'y'",
    );
    let record = |n: u64| {
        let finding = json!({
            "rule": "often",
            "severity": "block",
            "count": 1,
            "escapes": 0,
            "blocked": true,
        });
        let record = json!({
            "at": "2020-01-02T00:00:00Z",
            "event": "PreToolUse",
            "session": format!("s{}", n % 5),
            "micros": n * 1000,
            "rules": { "often": n },
            "findings": [finding],
        });
        format!("{record}\n")
    };
    project.put(
        ".game-state/log.jsonl",
        &((1..=100).map(record).collect::<String>() + "{\"cut sho"),
    );
    let stats: Value = serde_json::from_str(&project.cli("stats --json").ok().out).expect("JSON");
    assert_eq!(
        stats["events"]["PreToolUse"],
        json!({ "count": 100, "p50_ms": 50.0, "p95_ms": 95.0 })
    );
    assert_eq!(stats["prune"], json!(["never"]));
    assert_eq!(stats["soften"], json!(["often"]));
    assert_eq!(stats["preliminary"], false);
    assert_eq!(stats["rules"]["often"]["p95_ms"], 0.095);
    assert_eq!(stats["severities"]["block"], 100);
    project.write("a", "z");
    has(
        project
            .prompt("/game-stats --since 1d")
            .blocks("Advice (preliminary: fewer than 5 sessions)")
            .reason(),
        "prune often",
    );
    project
        .cli("stats --since soon")
        .exits(2, "`soon` is neither a span such as 7d");
}

#[test]
fn stats_count_each_phases_refusals_and_attempts() {
    let project = Sandbox::implementing("");
    project
        .judge("git push")
        .denies("`git push` is not allowed yet");
    project
        .put("src/lib.rs", "wrong")
        .agent_cli("check")
        .exits(1, "[unmet]   Tests pass");
    let stats: Value = serde_json::from_str(&project.cli("stats --json").ok().out).expect("JSON");
    let phase = &stats["phases"]["ulysses/implementation"];
    assert_eq!(phase["refusals"], 1);
    assert_eq!(phase["attempts"], 1);
}

#[test]
fn a_write_up_has_the_runs_story_and_keeps_text_as_text() {
    let project = Sandbox::playing("ulysses '<script>alert(1)</script> | [a](b)'");
    project.script("../tool", "touch sly.txt").bash("../tool");
    project
        .sh("phasegate accept && phasegate skip '<b>known</b>'")
        .ok();
    project
        .notes(&crate::sandbox::PLANNING)
        .sh("phasegate approve && phasegate abort && phasegate start verify")
        .ok();
    let runs: Value = serde_json::from_str(&project.cli("runs --json").ok().out).expect("JSON");
    let id = runs[0]["run_id"].as_str().expect("an id");
    has(&project.cli("runs").exits(0, id).out, "verify");
    for format in ["", "--html"] {
        let page = project.cli(&format!("report {id} {format}")).ok().out;
        for part in [
            "Not finished",
            "1 skipped gate, 1 accepted breach",
            "alert",
            "sly.txt",
            "known",
            "tech",
        ] {
            has(&page, part);
        }
        for part in ["<script>", "<b>known"] {
            lacks(&page, part);
        }
    }
    project.cli("report nosuch").exits(2, "phasegate runs");
}

#[test]
fn a_clean_runs_write_up_starts_with_its_verdict_and_fits_on_one_screen() {
    let project = Sandbox::with_manifest("vars.proof = 'off'");
    project
        .sh("git config user.name 'The Owner' && phasegate start ulysses the total fails")
        .ok();
    project
        .notes(&crate::sandbox::RECONNAISSANCE)
        .notes(&crate::sandbox::PLANNING);
    project.cli("approve").ok();
    project
        .notes(&["findings.md", "validation.md"])
        .put("src/lib.rs", "fixed\n");
    project
        .sh("phasegate check && phasegate check && git commit -qam 'Start at zero'")
        .ok();

    let page = project.cli("report").ok().out;
    assert!(page.starts_with("## Passed: ulysses finished\n"), "{page}");
    assert!(page.lines().count() <= 24, "{page}");
    for part in [
        "**Goal:** the total fails",
        "**Root cause:** ",
        "**Plan:** start at zero: The smallest change.",
        "**Change:** 1 file changed, +1 -1: src/lib.rs (+1 -1)",
        "**Commits:** Start at zero (",
        "| implementation | Tests pass | met | `grep …` passed",
        "| planning | approval: tech_lead | a person (The Owner) |",
    ] {
        has(&page, part);
    }

    project.put("src/lib.rs", "broken\n").cli("report").exits(
        0,
        "## Not proven: ulysses finished, and 1 file changed afterwards",
    );

    // The next run moves the notes away.
    let id = project.status()["run_id"]
        .as_str()
        .expect("an id")
        .to_owned();
    project.cli("start ulysses").ok();
    project
        .cli(&format!("report {id}"))
        .exits(0, "**Plan:** start at zero");
}

#[test]
fn the_status_line_is_one_line_or_nothing() {
    let project = Sandbox::new();
    let input =
        json!({ "cwd": project.root.join("src"), "workspace": { "project_dir": project.root } })
            .to_string();
    let line = || {
        Ran::of(project.spawn("cd /; phasegate statusline", input.as_bytes()))
            .ok()
            .out
    };
    assert_eq!(line(), "");
    project
        .put("phasegate.toml", "[budget]")
        .cli("start ulysses")
        .ok();
    project.notes(&["risks.md"]);
    assert_eq!(
        line(),
        "ulysses 1/4 reconnaissance · 1/4 met · budget 0/400\n"
    );
}

#[test]
fn colour_comes_only_where_it_is_wanted() {
    let project = Sandbox::playing("ulysses");
    lacks(&project.cli("status").out, "\u{1b}");
    has(
        &project.sh("CLICOLOR_FORCE=1 phasegate status").out,
        "\u{1b}[31m[unmet]",
    );
    lacks(
        &project
            .sh("CLICOLOR_FORCE=1 NO_COLOR=1 phasegate status")
            .out,
        "\u{1b}",
    );
}

#[test]
fn help_has_examples_and_shells_get_completions() {
    let project = Sandbox::empty();
    project
        .cli("check --help")
        .exits(0, "Examples:\n  phasegate check");
    project.cli("completions zsh").exits(0, "require-finished");
    project
        .cli("chekc")
        .exits(2, "a similar subcommand exists: 'check'");
}

#[test]
fn a_write_up_names_only_the_program_of_a_command() {
    for (line, shown) in [
        ("TOKEN=s3cret true", "true …"),
        ("TOKEN='my s3cret' true", "true …"),
        ("(true https://me:s3cret@host)", "true …"),
        ("true `echo` s3cret", "true …"),
        ("TOKEN=s3cret;true", "…"),
        ("TOKEN=$(echo s3cret ) true", "…"),
        ("cd src && TOKEN=s3cret true", "cd src && true …"),
        ("true", "true"),
    ] {
        let project = Sandbox::new();
        project.put("phasegate.toml", &format!("vars.test = {line:?}"));
        project.sh("phasegate start verify && phasegate check").ok();
        let live = project.cli("report").ok().out;
        let ended = project.sh("phasegate finish && phasegate report").ok().out;
        for page in [live, ended] {
            has(&page, &format!("`{shown}` passed"));
            lacks(&page, "s3cret");
        }
        lacks(&project.read(".game-state/journal.jsonl"), "s3cret");
    }
}

#[test]
fn no_verb_prints_a_users_control_characters() {
    let hostile = "a\u{1b}]0;title\u{7}\u{9b}31mz";
    let project = Sandbox::playing(&format!("ulysses '{hostile}'"));
    project.script("../tool", &format!("touch '{hostile}'"));
    project.bash("../tool");
    for verb in ["status", "check", "log", "runs", "report"] {
        let other_format = if verb == "report" { "--html" } else { "--json" };
        for format in ["", other_format] {
            let said = project.cli(&format!("{verb} {format}")).out;
            has(&said, "0;title");
            assert!(!said.contains(['\u{1b}', '\u{7}', '\u{9b}']), "{said:?}");
        }
    }
    assert_eq!(project.status()["goal"], hostile);
}
