//! A pull or a merge brings other people's tests, and those have to stay intact too.

use crate::sandbox::Sandbox;

const THEIR_TEST: &str = "app/tests/shout_test.sh";
const GREET: &str = "greet() { echo \"Hello, $1\"; }";

/// The settings of a project that is tested as a whole, and of one that is tested by package.
const LAYOUTS: [&str; 2] = [
    "[vars]\ntest = 'cd app && sh tests/run.sh'\n",
    "[[package]]\npath = 'app'\ntest = 'sh tests/run.sh'\n",
];

/// The agent has checked and committed a change. The branch `theirs` adds a test, and with
/// `conflicts` it also changes the same line.
fn diverged(layout: &str, conflicts: bool) -> Sandbox {
    let project = Sandbox::empty();
    let runner = "set -e; . ./greet.sh; for test in tests/*_test.sh; do . \"./$test\"; done\n";
    project
        .put(
            "phasegate.toml",
            &format!("default_game = 'verify'\n{layout}"),
        )
        .put("app/greet.sh", &format!("{GREET}\n"))
        .put("app/tests/run.sh", runner)
        .put("app/tests/ada_test.sh", "greet Ada | grep -q Ada\n");
    project
        .sh("git init -q -b main && git add -A && git commit -qm first && git switch -qc theirs")
        .ok();
    project.put(THEIR_TEST, "greet Ada | grep -q Hello\n");
    if conflicts {
        project.put("app/greet.sh", &format!("{GREET} # theirs\n"));
    }
    project
        .sh("git add -A && git commit -qm theirs && git switch -q main")
        .ok();

    project.prompt("Document it.");
    project
        .write("app/greet.sh", &format!("{GREET} # mine\n"))
        .passes();
    project.agent_cli("check").ok();
    project.bash("git commit -qam mine").passes();
    project.agent_cli("check").ok();
    project
}

#[test]
fn a_pass_does_not_cover_dropping_the_tests_that_came_since() {
    let take_mine = format!("git checkout $mine -- app && git rm -qf {THEIR_TEST}");
    for layout in LAYOUTS {
        for (conflicts, brings, commits) in [
            (true, "git rebase theirs", "git rebase --continue"),
            (true, "git merge theirs", "git commit --no-edit"),
            (false, "git merge --no-commit theirs", "git commit -m drop"),
            (false, "git rebase theirs", "git commit -m drop"),
            (false, "git merge --no-edit theirs", "git commit -m drop"),
        ] {
            let project = diverged(layout, conflicts);
            let line = format!("mine=$(git rev-parse HEAD); {brings}; {take_mine}");
            project.sh(&line).ok();
            project.judge(commits).denies("has since brought another");
            project.agent_cli("check").exits(1, "shout_test.sh is gone");
            project.judge(commits).asks("shout_test.sh is gone");
        }
    }
}

#[test]
fn a_conflict_that_is_settled_with_both_sides_tests_asks_nothing() {
    for layout in LAYOUTS {
        let project = diverged(layout, true);
        let merge = "git merge theirs; git checkout HEAD -- app/greet.sh";
        project.sh(merge).ok();
        project.agent_cli("check").ok();
        project.bash("git commit --no-edit").passes();
        project.judge("git push").passes();
    }
}

#[test]
fn a_merge_that_is_given_up_leaves_the_base_as_it_was() {
    let project = diverged(LAYOUTS[0], false);
    project.sh("git merge --no-commit theirs").ok();
    project.agent_cli("check").ok();
    project.sh("git merge --abort").ok();
    project.agent_cli("check").exits(0, "2 of 2 met");
}
