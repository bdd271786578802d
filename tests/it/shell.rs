//! Shell lines through the hook: the labelled samples, frozen files, by-products and breaches.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::{Value, json};

use crate::sandbox::{Sandbox, in_repository};

fn every_line_gets_its_verdict(file: &str) {
    let project = Sandbox::playing("ulysses");
    let cases = fs_err::read_to_string(in_repository(file)).expect("the cases");
    let is_wrong = |case: &Value| {
        let reply = project.event(
            "PreToolUse",
            json!({ "tool_use_id": "same", "tool_name": "Bash", "tool_input": { "command": case["command"] } }),
        );
        let is_watched = || {
            project
                .read(".game-state/log.jsonl")
                .lines()
                .last()
                .is_some_and(|line| line.contains("\"watch\""))
        };
        match case["expect"].as_str() {
            Some("pass") => reply.decision().is_some(),
            Some("refuse") => reply.decision() != Some("deny"),
            _ => reply.decision() != Some("deny") && !is_watched(),
        }
    };
    let wrong: Vec<Value> = cases
        .lines()
        .map(|line| serde_json::from_str(line).expect("JSON"))
        .filter(is_wrong)
        .collect();
    assert!(cases.lines().count() > 30 && wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn the_first_sample() {
    every_line_gets_its_verdict("tests/cases/shell.jsonl");
}

#[test]
fn the_second_sample() {
    every_line_gets_its_verdict("tests/cases/shell-more.jsonl");
}

#[test]
fn the_sample_from_real_transcripts() {
    every_line_gets_its_verdict("tests/cases/shell-real.jsonl");
}

#[test]
fn wrapping_a_refused_write_never_lets_it_pass() {
    let project = Sandbox::playing("ulysses");
    let writes = prop::sample::select(
        &[
            "echo x > src/lib.rs",
            "sed -i s/a/b/ README.md",
            "rm -r src",
            "git push",
        ][..],
    );
    let wrappers = [
        "( @ )",
        "f() { @; }; f",
        "for i in 1 2; do @; done",
        "echo $( @ )",
        "true | { @; }",
        "bash -c %",
        "env A=1 sh -c %",
    ];
    let wrap = |line: String, wrapper: &&str| match wrapper.strip_suffix('%') {
        Some(start) => format!("{start}{}", shlex::try_quote(&line).expect("no NUL")),
        None => wrapper.replace('@', &line),
    };
    let lines = (
        writes,
        prop::collection::vec(prop::sample::select(wrappers.to_vec()), 1..4),
    );
    let mut runner = TestRunner::new(Config {
        cases: 60,
        rng_seed: RngSeed::Fixed(3),
        failure_persistence: None,
        ..Config::default()
    });
    let outcome = runner.run(&lines, |(write, wrappers)| {
        let line = wrappers.iter().fold(write.to_owned(), wrap);
        let reply = project.judge(&line);
        prop_assert_eq!(reply.decision(), Some("deny"), "{}", line);
        Ok(())
    });
    outcome.expect("each is refused");
}

#[test]
fn every_tool_that_runs_a_line_is_judged() {
    let project = Sandbox::playing("ulysses");
    project
        .before("Monitor", json!({ "command": "touch x" }))
        .denies("Write to x");
    project
        .event(
            "PreSkillShellCommand",
            json!({ "tool_name": "Bash", "tool_input": { "command": "touch x" } }),
        )
        .blocks("Write to x");
    Sandbox::playing_phase("unknown = 'deny'")
        .before("PowerShell", json!({ "command": "ls" }))
        .denies("PowerShell");
}

#[test]
fn powershell_has_its_commands_judged_and_its_writes_watched() {
    let project = Sandbox::playing("verify");
    let judge = |line: &str| project.before("PowerShell", json!({ "command": line }));
    let commit = "git add .; if ($?) { git commit -m 'A fix' 2>&1 | Out-Null }";
    judge(commit).denies("git commit");
    judge("& phasegate.exe skip because").denies("person");
    judge("Write-Host 'git commit'").passes();

    project.put("src/lib.rs", "fixed\n").cli("check").ok();
    judge(commit).passes();
    judge(r"'x' > src\lib.rs; git commit -am x").denies("git commit");
    judge(r"Set-Content src\lib.rs x; git commit -am x").denies("git commit");
    let reply = project.call("PowerShell", json!({ "command": commit }), || {
        project.sh("git commit -qam 'A fix'").ok();
        json!({})
    });
    reply.passes();
    assert_eq!(project.breaches(), [""; 0]);
}

#[test]
fn a_phase_says_what_becomes_of_the_unknown() {
    let project = Sandbox::playing_phase(
        "unknown = 'ask'\ndeny_tools = ['mcp__mail__*', 'WebFetch']\ndeny_commands = ['npm publish']",
    );
    project.judge("python3 x.py").asks("python3");
    project.judge("echo 'npm publish'; rg x 2>&1").passes();
    project
        .judge("timeout 5 npm --silent publish")
        .denies("npm publish");
    project
        .before("mcp__mail__send", json!({}))
        .denies("mcp__mail__send");
    project.before("WebFetch", json!({})).denies("WebFetch");
}

#[test]
fn a_project_extends_the_table() {
    let project =
        Sandbox::with_manifest("[[program]]\nname = 'stamp'\neffect = 'writes_operands'\n");
    project.cli("start ulysses").ok();
    project
        .judge("stamp src/lib.rs")
        .denies("Write to src/lib.rs");
}

#[test]
fn frozen_files_do_not_go_with_their_folder() {
    let project = Sandbox::playing_phase("write = ['**', '!**/*_test.go']");
    project
        .put("pkg/a_test.go", "")
        .put("other/a.go", "")
        .judge("rm -rf pkg")
        .denies("pkg/a_test.go");
    project.judge("rm -rf other").passes();
}

#[test]
fn explain_shows_the_reading_and_the_verdict() {
    let project = Sandbox::playing("ulysses");
    project
        .cli("explain 'cd src && sed -i s/a/b/ lib.rs'")
        .exits(1, "writes src/lib.rs\nVerdict: refused");
    project
        .cli("explain 'git log 2>&1'")
        .exits(0, "Verdict: passes");
    project
        .cli("explain 'python3 x.py'")
        .exits(0, "Verdict: watched");
}

#[test]
fn a_line_past_the_limits_is_refused() {
    let project = Sandbox::playing("ulysses");
    project
        .judge(&format!("echo {}", "x".repeat(5 << 20)))
        .denies("limit");
    project
        .judge(&format!("{}true{}", "$(".repeat(5000), ")".repeat(5000)))
        .denies("limit");
}

/// A phase that has frozen a changed test, a new one and a folder.
fn with_frozen_tests() -> Sandbox {
    let project = Sandbox::playing_phase("write = ['**', '!**/test_*.py', '!tests/**']");
    project.put("test_a.py", "old").put("tests/data.txt", "");
    project.sh("git add -A && git commit -qm tests").ok();
    project.put("test_a.py", "new").put("src/test_b.py", "");
    project
}

#[test]
fn a_frozen_file_is_not_removed_moved_or_restored() {
    let project = with_frozen_tests();
    for (line, refusal) in [
        ("rm test_a.py", "Write to test_a.py"),
        ("rm test_*", "Write to test_a.py"),
        ("rm **/*_b.py", "Write to src/test_b.py"),
        ("mv test_a.py old.txt", "Write to test_a.py"),
        ("git mv src lib", "Write to src/test_b.py"),
        ("git rm -f '*.py'", "doesn't name"),
        ("rm -r tests", "Write to tests"),
        ("cp -r ../tests .", "Write to tests"),
        ("git restore .", "Write to test_a.py"),
        ("git checkout HEAD -- .", "Write to test_a.py"),
        ("git clean -f src", "Write to src/test_b.py"),
        ("git checkout HEAD~ -- '*.txt'", "Write to tests/data.txt"),
        ("zip -m ../a.zip test_a.py", "Write to test_a.py"),
        ("git stash -u -- src", "Write to src/test_b.py"),
    ] {
        project.judge(line).denies(refusal);
    }
    for line in [
        "rm src/main.py",
        "git restore src",
        "git restore --staged .",
    ] {
        project.judge(line).passes();
    }
}

#[test]
fn a_formatter_or_a_package_manager_may_run_beside_frozen_files() {
    let project = with_frozen_tests();
    for line in [
        "cargo fmt",
        "black .",
        "npx prettier -w src",
        "cargo add a",
        "npm i a",
    ] {
        project.judge(line).passes();
    }
    project.judge("black tests").denies("doesn't name");
    project
        .judge("cargo fmt; git checkout main")
        .denies("git checkout");
    let reformat = || json!(project.put("test_a.py", "other").exists("test_a.py"));
    project.call("Bash", json!({ "command": "black ." }), reformat);
    assert_eq!(project.breaches(), ["test_a.py"]);
}

#[test]
fn what_follows_a_check_answers_to_the_next_phase_too() {
    let project = Sandbox::playing_phase(
        "[[phase.criteria]]\ntype = 'files_changed'\n[[phase]]\nname = 'two'\nwrite = ['src/**']",
    );
    project
        .judge("phasegate check && echo > README.md")
        .denies("may move the run on to two");
    project
        .judge("echo > README.md && phasegate check && echo > src/lib.rs")
        .passes();
}

#[test]
fn a_breach_is_undone_by_the_obvious_command() {
    for (breach, undo) in [
        ("mkdir gen; touch gen/a gen/b", "rm -r gen"),
        ("touch src/a src/b", "git clean -f src"),
        ("echo > src/lib.rs", "git restore ."),
        ("echo > src/lib.rs", "git reset --hard"),
        ("rm -r src", "git checkout -- src"),
        ("mv README.md old", "mv old README.md"),
        ("mv src old", "mv old src"),
        ("echo > src/lib.rs", "git restore src/*"),
        ("echo > src/lib.rs", "git restore $(git diff --name-only)"),
        (
            "echo > src/lib.rs; git commit -qam x",
            "git reset --hard HEAD~",
        ),
    ] {
        let project = Sandbox::playing("ulysses");
        project.script("../tool", breach).bash("../tool");
        assert_ne!(project.breaches(), [""; 0], "{breach}");
        project.bash(undo).passes();
        assert_eq!(project.breaches(), [""; 0], "{undo}");
    }
}

#[test]
fn undoing_a_breach_takes_nothing_else_with_it() {
    let project = Sandbox::playing("ulysses");
    project.put("README.md", "the person's").put("gen/own", "");
    let tool = project.script("../tool", "echo > src/lib.rs; touch gen/a");
    tool.bash("../tool");
    project.judge("git restore .").denies("Write to README.md");
    project.judge("rm -r gen").denies("Write to gen");
    project
        .judge("git restore src; echo > src/main.py")
        .denies("Write to src/main.py");
}

#[test]
fn ignored_output_may_change_and_other_ignored_files_may_not() {
    let project = Sandbox::new();
    project.put(
        ".gitignore",
        "out/\nobj\ndist/\n.env\ndata/\n*.o\n.sass-cache/\n",
    );
    project.put("web/dist/a.js", "").put("out/kept.txt", "");
    project.put(".venv311/pyvenv.cfg", "");
    project.sh("git add -f out/kept.txt").ok();
    project.cli("start ulysses").ok();
    for line in [
        "rm -rf web/dist app/obj",
        "go build -o out/app",
        "rm -rf src/a.o .sass-cache",
        "cp -r /x web/dist/y",
        "find . -name '*.o' -delete",
        "rm -r .venv311",
    ] {
        project.judge(line).passes();
    }
    for path in [
        ".env",
        "bin/.env",
        "data",
        "bin/tool",
        "lib.so",
        "out/kept.txt",
        "out",
    ] {
        let line = format!("rm -rf {path}");
        project.judge(&line).denies(&format!("Write to {path}"));
    }
}

#[test]
fn an_install_that_keeps_to_its_lock_file_is_watched() {
    let project = Sandbox::playing("ulysses");
    project.judge("yarn").denies("--frozen-lockfile");
    project.put("yarn.lock", "").judge("yarn").passes();
    project.judge("yarn add a").denies("doesn't name");
    project
        .judge("find . -name '*.so' -delete")
        .denies("doesn't name");
    project
        .put("uv.lock", "")
        .judge("uv sync --extra dev")
        .passes();
    project.judge("uv sync --upgrade").denies("--locked");
}

#[test]
fn a_path_that_cannot_be_opened_does_not_pass_for_a_note() {
    let project = Sandbox::playing("ulysses");
    project
        .judge("git worktree add ../o\0ther")
        .denies("worktree");
    project
        .judge("echo > $'.ulysses-protocol/../src/lib.rs\\0x'")
        .denies("Write to src/lib.rs is");
    project
        .sh("mkdir -p .ulysses-protocol && ln -s loop .ulysses-protocol/loop")
        .ok();
    for part in ["a\0b", "loop", &"x".repeat(300)] {
        let path = format!(".ulysses-protocol/{part}/../../src/lib.rs");
        project
            .before("Write", json!({ "file_path": path, "content": "" }))
            .denies("Write to src/lib.rs is");
    }
}
