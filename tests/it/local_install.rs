//! phasegate as one of a project's own dependencies, where it is not on the agent's PATH.
//!
//! `tests/packages` installs the real packages. These tests lay the binary out as those do.

use serde_json::{Value, json};

use crate::sandbox::{Ran, Reply, Sandbox, has, lacks};

const NPM: &str = "node_modules/phasegate/bin/phasegate";
const VIRTUALENV: &str = "my env/bin/phasegate";
const NO_BINARY: &str = "PATH=/usr/bin:/bin";

/// The main settings file of each agent, and its event before a call.
const SETTINGS: [(&str, &str); 3] = [
    (".claude/settings.json", "PreToolUse"),
    (".codex/hooks.json", "PreToolUse"),
    (".gemini/settings.json", "BeforeTool"),
];

fn with_copy_at(binary: &str) -> Sandbox {
    let project = Sandbox::new();
    project
        .put(".gitignore", "node_modules/\nmy env/\n")
        .put("my env/pyvenv.cfg", "")
        .sh(&format!(
            "mkdir -p \"$(dirname '{binary}')\" && cp \"$(command -v phasegate)\" '{binary}'"
        ))
        .ok();
    project
}

fn run_copy(project: &Sandbox, binary: &str, args: &str) -> Ran {
    project.sh(&format!("{NO_BINARY}; './{binary}' {args}"))
}

/// Sends an event through the installed line, from a shell that has run `first`.
fn fire(project: &Sandbox, first: &str, file: &str, event: &str, fields: Value) -> Reply {
    let settings = project.json(file);
    let line = settings["hooks"][event][0]["hooks"][0]["command"].as_str();
    let line = line.expect("a line");
    // Where the binary is missing, nothing would read a pipe.
    let payload = project.outside("event.json");
    fs_err::write(&payload, project.payload(event, fields).to_string()).expect("a file");
    Reply::of(project.spawn(&format!("exec < '{payload}'; {first}; {line}"), b""))
}

fn early_write(project: &Sandbox, first: &str) -> Reply {
    let input = json!({ "file_path": project.root.join("src/lib.rs"), "content": "" });
    let fields = json!({ "tool_name": "Write", "tool_input": input });
    fire(project, first, SETTINGS[0].0, "PreToolUse", fields)
}

#[test]
fn the_hooks_find_the_projects_copy_from_any_folder() {
    for (binary, folder) in [(NPM, "node_modules"), (VIRTUALENV, "my env")] {
        let project = with_copy_at(binary);
        let args = "init --statusline --agent claude,codex,gemini";
        lacks(&run_copy(&project, binary, args).ok().out, "Remedy");
        let recorded = format!("installed_in = \"{folder}\"\n");
        has(&project.read("phasegate.toml"), &recorded);
        run_copy(&project, binary, args).exits(0, "in place already");

        let found = run_copy(&project, binary, "doctor").out;
        has(&found, "is in the project, at ");
        assert_eq!(found.matches("line refused an early Write").count(), 3);

        project.cli("start ulysses").ok();
        for place in [
            "true",
            "cd src",
            "export CLAUDE_PROJECT_DIR=\"$PWD/src\"; cd /",
        ] {
            early_write(&project, &format!("{NO_BINARY}; {place}")).denies("reconnaissance");
        }
    }
}

#[test]
fn the_same_settings_serve_every_teammate() {
    let project = with_copy_at(NPM);
    run_copy(
        &project,
        NPM,
        "init --statusline --agent claude,codex,gemini",
    )
    .ok();
    project.sh("rm -r node_modules").ok();
    project.cli("sync --check").ok();
    project
        .cli("init --statusline")
        .exits(0, "in place already");

    project.cli("start ulysses").ok();
    early_write(&project, "true").denies("reconnaissance");
    early_write(&project, NO_BINARY).is_silent();
    let greeting = fire(
        &project,
        NO_BINARY,
        SETTINGS[0].0,
        "SessionStart",
        json!({}),
    );
    has(greeting.notice(), "nothing is enforced");
    project
        .sh(&format!(
            "own=$(command -v phasegate); {NO_BINARY}; \"$own\" doctor"
        ))
        .exits(
            1,
            "install the project's dependencies, which put it in node_modules",
        );

    project.cli("abort").ok();
    project.cli("uninstall").ok();
    assert!(SETTINGS.iter().all(|(file, _)| !project.exists(file)));
}

/// Codex trusts a hook by its hash, so another line would switch it off for everyone.
#[test]
fn a_project_without_a_copy_keeps_the_released_line() {
    let project = with_copy_at(NPM);
    project.cli("init --agent codex").ok();
    run_copy(&project, NPM, "sync --check").ok();
    assert_eq!(
        project.json(SETTINGS[1].0)["hooks"]["PreToolUse"][0]["hooks"][0]["command"],
        "command -v phasegate >/dev/null 2>&1 || exit 0; exec phasegate hook --agent codex"
    );
}

#[test]
fn the_models_shell_is_shown_the_way() {
    let project = with_copy_at(NPM);
    run_copy(&project, NPM, "init").ok();
    project.cli("start ulysses").ok();
    let file = project.outside("shell-env");
    let first = format!("{NO_BINARY}; export CLAUDE_ENV_FILE='{file}'");
    fire(&project, &first, SETTINGS[0].0, "SessionStart", json!({}));
    project
        .sh(&format!("{NO_BINARY}; . '{file}'; phasegate status"))
        .exits(0, "reconnaissance");

    let failure = json!({
        "tool_name": "Bash",
        "tool_input": { "command": "phasegate check" },
        "error": "Exit code 127\nbash: phasegate: command not found",
    });
    fire(
        &project,
        NO_BINARY,
        SETTINGS[0].0,
        "PostToolUseFailure",
        failure,
    )
    .tells(NPM);
}

#[test]
fn a_run_keeps_the_copy_and_the_persons_verbs_from_the_agent() {
    let project = with_copy_at(NPM);
    run_copy(&project, NPM, "init").ok();
    project.cli("start verify").ok();
    assert_eq!(project.write(NPM, "exit 0").decision(), Some("deny"));
    for line in [
        "rm -rf node_modules",
        "npx phasegate abort",
        "pnpm exec phasegate abort",
        "uv run phasegate abort",
        "node_modules/.bin/phasegate abort",
    ] {
        assert_eq!(project.judge(line).decision(), Some("deny"), "{line}");
    }
    for line in ["npm ci", "npm install left-pad", "npx phasegate check"] {
        assert_eq!(project.judge(line).decision(), None, "{line}");
    }
}

#[test]
fn doctor_says_when_an_agent_wont_find_the_binary_or_starts_a_script() {
    let project = with_copy_at(VIRTUALENV);
    project.cli("init").ok();
    let doctor = |folder: &str| {
        let path = format!("PATH=\"$PWD/{folder}:/usr/bin:/bin\"");
        project.sh(&format!("{path}; './{VIRTUALENV}' doctor")).out
    };
    has(&doctor("nowhere"), "[fail] phasegate is not on the PATH");
    has(&doctor("my env/bin"), "an agent that starts outside it");
    has(
        &doctor("my env/bin"),
        "points the hooks at the copy in my env",
    );

    let shim = format!("exec '{}/{VIRTUALENV}' \"$@\"", project.root.display());
    project.script("node_modules/.bin/phasegate", &shim);
    has(&doctor("node_modules/.bin"), "only under npm or npx");
    project.script("shims/phasegate", &shim);
    has(&doctor("shims"), "is a script that starts the binary");
    has(&doctor("shims"), "my env/bin before it on the PATH");
}

#[test]
fn the_folder_is_a_plain_path_inside_the_project() {
    let project = Sandbox::new();
    for folder in ["", "../venv", "/opt/venv", "$(id)", "a\"b"] {
        project
            .put("phasegate.toml", &format!("installed_in = '{folder}'"))
            .cli("sync --apply")
            .exits(2, "no plain path inside the project");
    }
}
