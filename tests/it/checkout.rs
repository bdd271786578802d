//! Which files are the code: git's own rules decide, whatever a file is called.

use crate::sandbox::Sandbox;

#[cfg(target_os = "linux")]
#[test]
fn files_whose_names_are_not_utf8_stay_apart() {
    let project = Sandbox::playing("ulysses");
    let [first, second] = [r"$(printf 'caf\350.py')", r"$(printf 'caf\351.py')"];
    project.script("../tool", &format!("touch {first} {second}"));
    project.bash("../tool");
    assert_eq!(project.breaches(), ["caf\u{fffd}E8.py", "caf\u{fffd}E9.py"]);
    project.sh(&format!("rm {first}")).ok();
    assert_eq!(project.breaches(), ["caf\u{fffd}E9.py"]);
    project.sh(&format!("rm {second}")).ok();
    assert_eq!(project.breaches(), [""; 0]);
}

/// A run whose tests have passed, after this line has set the project up.
fn passed_after(set_up: &str) -> Sandbox {
    let project = Sandbox::new();
    project.sh(set_up).ok();
    project
        .sh("phasegate start verify --set test=true && phasegate check")
        .ok();
    project
}

/// Asserts that a new file makes the pass stale exactly if git would add it.
#[track_caller]
fn new_file_is_code(project: &Sandbox, path: &str, expected: bool) {
    project.put(path, "new");
    let folder = path.rsplit_once('/').map_or(".", |(folder, _)| folder);
    let ignored = project.sh(&format!(
        "cd {folder} && git check-ignore $(basename {path})"
    ));
    assert_eq!(ignored.code == Some(1), expected, "git on {path}");
    let state = if expected { "stale" } else { "met" };
    assert_eq!(project.standings()[0], state, "{path}");
    project.sh(&format!("rm {path}")).ok();
}

#[test]
fn the_excludes_file_is_the_one_that_git_uses() {
    let project = passed_after(
        "mkdir -p ~/.config/git; echo '*.default' > ~/.config/git/ignore
         echo '*.own' > ~/own; echo '/*.included' > ~/included",
    );
    new_file_is_code(&project, "a.default", false);
    new_file_is_code(&project, "a.own", true);

    project
        .sh("git config --global include.path ~/more; git config -f ~/more core.excludesFile '~/own'")
        .ok();
    new_file_is_code(&project, "a.default", true);
    new_file_is_code(&project, "a.own", false);

    project
        .sh("git config -f ~/more core.excludesFile '~/included'")
        .ok();
    new_file_is_code(&project, "a.included", false);
    new_file_is_code(&project, "src/a.included", true);

    project.sh("git config core.excludesFile ../home/own").ok();
    new_file_is_code(&project, "a.included", true);
    new_file_is_code(&project, "src/a.own", false);
}

#[test]
fn letter_case_counts_as_git_has_it() {
    let project = passed_after("echo '*.scratch' > .gitignore; git config core.ignoreCase false");
    new_file_is_code(&project, "a.SCRATCH", true);
    project.sh("git config core.ignoreCase yes").ok();
    new_file_is_code(&project, "a.SCRATCH", false);
}

#[test]
fn a_submodule_has_its_own_rules_and_its_own_index() {
    let project = passed_after(
        "git init -q ../library && cd ../library && echo '*.inner' > .gitignore &&
         git add -A && git commit -qm first && cd - &&
         git -c protocol.file.allow=always submodule -q add ../library library &&
         echo '*.outer' > .gitignore",
    );
    new_file_is_code(&project, "library/a.inner", false);
    new_file_is_code(&project, "library/a.outer", true);
    new_file_is_code(&project, "a.inner", true);

    project.put("library/forced.inner", "new");
    project.sh("git -C library add -f forced.inner").ok();
    project
        .cli("status")
        .exits(0, "since it started: library/forced.inner added");
}

#[test]
fn a_worktree_that_has_lost_its_repository_is_played_without_one() {
    let project = Sandbox::new();
    project
        .sh("git worktree add -q ../tree && mv .git ../moved")
        .ok();
    project
        .sh("cd ../tree && phasegate start ulysses")
        .exits(0, "Started ulysses.");
    assert!(!project.exists(".git"));
    assert!(project.exists("../tree/.claude/.phasegate/state.json"));
}
