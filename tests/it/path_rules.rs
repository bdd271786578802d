//! Rules on paths alone, rules on reading, and rules that ask the person.

use serde_json::json;

use crate::sandbox::{Sandbox, has};

pub const SECRETS: &str = "[[rule]]\nid = 'secrets'\nfiles = ['**/.env']\nreads = true\n\
                           severity = 'ask'\nmessage = 'Holds credentials.'";

fn project(rules: &str) -> Sandbox {
    let sandbox = Sandbox::with_manifest(rules);
    sandbox
        .put(".gitignore", ".env\n")
        .put(".env", "KEY=1\n")
        .put("api/.env", "KEY=2\n");
    sandbox
}

#[test]
fn a_rule_on_paths_holds_for_every_write_move_and_removal() {
    let sandbox = project("[[rule]]\nid = 'secrets'\nfiles = ['**/.env']\nmessage = 'Not this.'");
    sandbox.write(".env", "").denies("Not this.");
    sandbox.write("new/.env", "x").denies("Not this.");
    for line in [
        "echo KEY=3 >> .env",
        "sed -i s/1/2/ api/.env",
        "mv .env env.old",
        "cp README.md .env",
        "cd api && rm .env",
        "rm -rf api",
        "rm .e*",
        "git clean -fdx",
    ] {
        sandbox.judge(line).denies("Not this.");
    }
    for line in ["cat .env", "cp .env ../copy", "echo x > .env.example"] {
        sandbox.judge(line).passes();
    }
}

#[test]
fn a_rule_with_reads_asks_about_each_call_that_names_the_file() {
    let sandbox = project(SECRETS);
    let file = sandbox.root.join(".env");
    sandbox
        .before("Read", json!({ "file_path": file }))
        .asks("Holds credentials.");
    sandbox
        .before("Grep", json!({ "pattern": "KEY", "path": file }))
        .asks("Holds credentials.");
    for line in [
        "cat .env",
        "cd api && head -1 .env",
        "source .env",
        "wc -l < .env",
        "grep KEY .e*",
        "grep -eKEY .env",
        "grep --regexp=KEY .env",
        "cat */.env",
        "cat \"$PWD/.env\"",
        "find . -name .env -exec cat {} +",
        "python3 -c 'print(open(\".env\").read())'",
    ] {
        sandbox.judge(line).asks("Holds credentials.");
    }
    for line in ["ls -a", "echo .env", "grep -n .env README.md", "cat *"] {
        sandbox.judge(line).passes();
    }
    let readme = json!({ "file_path": sandbox.root.join("README.md") });
    sandbox.before("Read", readme).is_silent();
}

#[test]
fn ask_works_for_patterns_and_commands_and_a_refusal_outranks_it() {
    let sandbox = project(
        "[[rule]]\nid = 'publish'\ncommands = ['npm publish']\nseverity = 'ask'\nmessage = 'Public.'\n\
         [[rule]]\nid = 'unsafe'\nfiles = ['**/*.rs']\npattern = 'unsafe'\nseverity = 'ask'\nmessage = 'Risky.'\n\
         [[rule]]\nid = 'force'\ncommands = ['git push -f']\nmessage = 'Never.'",
    );
    sandbox.judge("sudo npm publish").asks("Public.");
    sandbox.write("src/lib.rs", "unsafe {}\n").asks("Risky.");
    sandbox.judge("npm publish && git push -f").denies("Never.");

    sandbox.cli("start ulysses").ok();
    sandbox
        .write("src/lib.rs", "unsafe {}\n")
        .denies("not allowed yet");
}

#[test]
fn reads_with_a_pattern_is_a_located_error() {
    let sandbox = project(&format!("{SECRETS}\npattern = 'KEY'"));
    let ran = sandbox.cli("validate");
    let said = format!("{}{}", ran.out, ran.err);
    has(&said, "phasegate.toml:");
    has(&said, "only a rule with nothing but `files` takes this key");
}

#[test]
fn rules_hold_in_a_worktree_that_the_session_reaches() {
    let sandbox = project(
        "[[rule]]\nid = 'old'\nfiles = ['migrations/**']\nmessage = 'Frozen.'\n\
         [[rule]]\nid = 'eval'\nfiles = ['src/**']\npattern = 'eval'\nmessage = 'No eval.'",
    );
    for folder in ["../side", ".claude/worktrees/w"] {
        sandbox.sh(&format!("git worktree add -q {folder}")).ok();
        sandbox
            .write(&format!("{folder}/migrations/1.sql"), "")
            .denies("Frozen.");
        sandbox
            .write(&format!("{folder}/src/a.py"), "eval(1)")
            .denies("No eval.");
        sandbox
            .bash(&format!("echo eval >> {folder}/src/lib.rs"))
            .blocks("No eval.");
        sandbox
            .write(&format!("{folder}/docs/a.md"), "eval")
            .passes();
    }
}

#[test]
fn a_folder_that_is_guarded_whole_is_guarded_against_files_found_on_the_way() {
    let rule = "[[rule]]\nid = 'frozen'\nfiles = ['db/**', '**/.env']\nmessage = 'Not this.'";
    let sandbox = project(rule);
    sandbox.put("db/1.sql", "").put("api/main.py", "");
    for line in [
        "find db -name '*.sql' -delete",
        "find db -name '*.sql' -exec sed -i s/a/b/ {} +",
        "find db -type f | xargs rm",
    ] {
        sandbox.judge(line).denies("Not this.");
    }
    for line in [
        "find api -name '*.py' -delete",
        "cargo fmt",
        "find db | xargs cat",
    ] {
        sandbox.judge(line).passes();
    }
}

#[test]
fn a_search_that_excludes_a_file_does_not_read_it() {
    let sandbox = project(SECRETS);
    for line in [
        "grep -r K . --exclude .env",
        "grep -r --exclude .env -e K .",
        "grep -r --exclude=.env K",
    ] {
        sandbox.judge(line).passes();
    }
    let both = "grep -r --exclude .env K api/.env";
    sandbox.judge(both).asks("Holds credentials.");
}
