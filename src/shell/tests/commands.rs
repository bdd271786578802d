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

/// Whether a command of `line` matches `pattern`.
fn matches(line: &str, pattern: &str) -> bool {
    let actions = Project::new().read(line).unwrap();
    let mut commands = actions.iter().filter_map(|action| action.command());
    commands.any(|command| command.matches(pattern))
}

#[track_caller]
fn check_pattern(pattern: &str, matching: &[&str], others: &[&str]) {
    for line in matching {
        assert!(matches(line, pattern), "`{pattern}` misses: {line}");
    }
    for line in others {
        assert!(!matches(line, pattern), "`{pattern}` matches: {line}");
    }
}

#[test]
fn a_push_is_seen_by_any_name() {
    let pushes = [
        "git up",
        "git config alias.p '!git push'; git p",
        "git push -o --dry-run",
        "git push -n --no-dry-run",
        "retry -n 3 -- /usr/bin/git -C . push",
        "$RUN git push",
        "op run -- gh pr merge 7",
        "retry bash -c 'git push'",
        "tmux new -d 'git push'",
        "git rebase --exec 'git push' main",
        "retry -n 3 'git push'",
        "$(which git) push",
        "\"$GIT\" -C . push",
        "/usr/lib/git-core/git-push",
        "hub push",
        "=git push",
        "GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=alias.x GIT_CONFIG_VALUE_0=push git x",
    ];
    let others = [
        "git push -n",
        "git push --help",
        "retry git push --dry-run",
        "tldr git push",
        "track new 'git push fails'",
        "ssh host git push",
        "git stash push",
        "$DOCKER push",
    ];
    check_pattern("git push", &pushes, &others);
}

#[test]
fn a_push_is_seen_in_a_line_that_bash_would_not_parse() {
    let pushes = [
        "ls src/*.(py|rs) && git push",
        "ls (src|docs)/*; git push",
        "echo \"${(f)x}\" && git push",
        "for f (a b) { git push }",
        "diff =(ls) a && if [[ -n a ]] { git push }",
        "git push &!",
        "git push\n)",
    ];
    let others = [
        "ls (a|b); echo 'a; git push'",
        "ls (a|b); cat <<EOF\ngit push\nEOF",
        "ls (a|b) # ; git push",
    ];
    check_pattern("git push", &pushes, &others);
}

#[test]
fn zsh_patterns_name_their_files() {
    Project::new().check(&[
        ("rm src/*.(py|rs)", "remove src/main.py, remove src/lib.rs"),
        ("rm **/*.py", "remove src/main.py"),
        ("rm src/**/*.py", "remove src/main.py"),
        ("echo >! a", "write a"),
        ("echo &>| a", "write a"),
        ("ls (a|b); rm a", "remove a, unknown"),
        ("f_() { rm a; }; f_", "remove a"),
    ]);
}

#[test]
fn a_subcommand_is_seen_behind_options_that_the_table_lacks() {
    let others = [
        "helm -n shop list uninstall",
        "helm --namespace=a b uninstall",
    ];
    let lines = [
        "helm --namespace shop uninstall web",
        "retry helm uninstall web",
    ];
    check_pattern("helm uninstall", &lines, &others);
    check_pattern(
        "aws s3 rm",
        &["aws --profile a s3 --region b rm c"],
        &["aws s3 ls rm"],
    );
    check_pattern(
        "kubectl delete",
        &[
            "kubectl --cluster a --user b delete pod c",
            "kubectl -n a delete pod c",
        ],
        &["kubectl -n a get delete"],
    );
    check_pattern("curl", &["curl a"], &["apk add curl"]);
}

#[test]
fn options_count_as_the_program_reads_them() {
    check_pattern(
        "git commit -n",
        &["git commit -anm x", "git commit --no-verify"],
        &[
            "git commit -uno -m x",
            "git commit -mdone",
            "git commit -m -n",
        ],
    );
    check_pattern(
        "git push --force",
        &["git push origin +a", "git push -uf origin a"],
        &["git push --force-with-lease", "git push -o +a"],
    );
    check_pattern(
        "git push -d",
        &["git push origin :a"],
        &["git push origin a:b"],
    );
    check_pattern("sort -r", &["sort -nr a"], &["sort -tr a"]);
}

#[test]
fn only_the_success_of_a_check_speaks_for_what_follows() {
    let follows_pass = |line: &str| {
        let actions = Project::new().read(line).unwrap();
        let commands = actions.iter().filter_map(|action| action.command());
        let mut pushes = commands.filter(|command| command.matches("git push"));
        pushes.all(|push| push.follows_passed_check)
    };
    for line in [
        "phasegate check && git add . && git push",
        "cd src && timeout 99 phasegate check >/dev/null && git push",
        "phasegate check || exit 1; git push",
        "if phasegate check; then git push; fi",
        "(ls && phasegate check) && git push",
        "set -euo pipefail; phasegate check | tail && git push",
    ] {
        assert!(follows_pass(line), "{line}");
    }
    for line in [
        "phasegate check; git push",
        "phasegate check || git push",
        "phasegate check | tail && git push",
        "set -o pipefail; sh -c 'phasegate check | tail' && git push",
        "set -o pipefail; set +o pipefail; phasegate check | tail && git push",
        "set -e; phasegate check; git push",
        "phasegate check || true && git push",
        "phasegate check && ls; git push",
        "! phasegate check && git push",
        "phasegate check --fresh --help && git push",
        "phasegate check & git push",
        "phasegate check || return; git push",
        "(phasegate check || exit 0) && git push",
        "phasegate check && { phasegate check; git push; }",
        "phasegate() { :; }; phasegate check && git push",
        "retry phasegate check && git push",
        "if phasegate check; then :; else git push; fi",
    ] {
        assert!(!follows_pass(line), "{line}");
    }
}
