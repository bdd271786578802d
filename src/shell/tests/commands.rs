//! The commands that `deny_commands` and the rules get to see.

use super::Project;

#[track_caller]
fn check(line: &str, wanted: &[&str]) {
    let project = Project::new();
    let mut found = Vec::new();
    for action in project.read(line).unwrap() {
        match action.command() {
            Some(command) => {
                let text = format!("$ {} {}", command.program, command.args.join(" "));
                found.push(text.trim_end().to_owned());
            }
            None => found.extend(project.effect(&action)),
        }
    }
    assert_eq!(found, wanted, "{line}");
}

#[test]
fn each_wrapper_and_its_program_come_before_the_effects() {
    check(
        "timeout 5 env rm a",
        &["$ timeout 5 env rm a", "$ env rm a", "$ rm a", "remove a"],
    );
    check(
        "python -m pytest -x",
        &["$ python -m pytest -x", "$ pytest -x", "unknown"],
    );
    check("npx -y jest@29", &["$ npx -y jest@29", "$ jest", "unknown"]);
}

#[test]
fn actions_come_in_the_order_in_which_they_happen() {
    check(
        "ls $(rm a) > b; git commit &",
        &[
            "$ rm a",
            "remove a",
            "write b",
            "$ ls $(rm a)",
            "$ git commit",
            "detach",
        ],
    );
}

#[test]
fn global_options_are_dropped() {
    check(
        "/usr/bin/git -C x -c a=b --no-pager push -f",
        &["$ git push -f"],
    );
    check(
        "cargo +nightly --color never publish",
        &["$ cargo publish", "unknown"],
    );
    check("npm --prefix x publish", &["$ npm publish", "unknown"]);
}

#[test]
fn a_git_alias_is_seen_through() {
    check(
        "git -c alias.x=y -c alias.y='push -f' x a",
        &["$ git x a", "$ git y a", "$ git push -f a"],
    );
    check("git -c alias.push=status push", &["$ git push"]);
}

#[test]
fn tampering_with_the_agent_mark_is_a_command() {
    check("env -u CLAUDECODE ls", &["$ env -u CLAUDECODE ls", "$ ls"]);
    check(
        "CODEX_THREAD_ID=1 A=2 ls",
        &["$ env CODEX_THREAD_ID=1", "$ ls"],
    );
    check("env -i ls", &["$ env -i ls", "$ ls"]);
    check("exec -c ls", &["$ exec -c ls", "$ env -i", "$ ls"]);
    check("unset CLAUDECODE", &["$ unset CLAUDECODE"]);
    check("CLAUDECODE= ls", &["$ env CLAUDECODE=", "$ ls"]);
    check(
        "export CLAUDECODE=",
        &["$ env CLAUDECODE=", "$ export CLAUDECODE=…"],
    );
}

#[test]
fn our_own_verbs_are_seen_by_any_path() {
    check(
        "./target/release/phasegate approve",
        &["$ phasegate approve"],
    );
    check(
        "npx @anthropic-ai/claude-code /x",
        &[
            "$ npx @anthropic-ai/claude-code /x",
            "$ claude /x",
            "unknown",
            "prompt /x",
        ],
    );
}
