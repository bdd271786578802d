//! Slash commands: which prompts count as one, and how a project's own commands are answered.

use crate::sandbox::{Reply, Sandbox, has};

#[test]
fn a_command_is_the_whole_prompt_with_or_without_the_prefix() {
    let project = Sandbox::playing("ulysses");
    for prompt in [
        "/ulysses-gate-check",
        " /game-gate-status\n",
        "/phasegate:ulysses-gate-check foo",
        "/Ulysses-Gate-Status",
    ] {
        let Reply(reply) = project.prompt(prompt).blocks("Phases: [reconnaissance]");
        assert_eq!(reply["hookSpecificOutput"]["suppressOriginalPrompt"], true);
    }
    for prompt in [
        "what does /ulysses-gate-check do?",
        "/ulysses-gate-checks",
        "/other:ulysses-gate-check",
        "/",
    ] {
        project
            .prompt(prompt)
            .passes()
            .tells("ulysses is in phase 1 of 4, reconnaissance");
    }
    project
        .prompt("/game-gate-check --frsh")
        .blocks("there is no flag `--frsh`; did you mean `fresh`?");
}

#[test]
fn a_run_started_through_the_plugin_names_the_plugins_commands() {
    let project = Sandbox::new();
    project
        .slash("/phasegate:game-start ulysses --stakes LOW it's broken")
        .tells("/phasegate:ulysses-gate-check");
    assert_eq!(project.status()["goal"], "it's broken");
    assert_eq!(project.status()["vars"]["stakes"], "low");
}

#[test]
fn the_users_own_command_of_the_same_name_stays_theirs() {
    let project = Sandbox::new();
    project
        .put(".claude/commands/refactor.md", "Refactor it.")
        .cli("init")
        .exits(0, "/refactor stays yours");
    project.slash("/refactor the cart").is_silent();
    assert_eq!(project.read(".claude/commands/refactor.md"), "Refactor it.");
}

#[test]
fn an_own_command_is_answered_and_its_arguments_stay_text() {
    let project = Sandbox::with_manifest(
        "[[command]]\nname = 'say'\ndescription = 'Say: \"it\"'\nrun = 'printf \"<%s>\" \"$@\"'\n\
         [[command]]\nname = 'bad'\nrun = 'echo no; exit 3'",
    );
    project
        .prompt("/say it's 'two words' $(touch owned); *")
        .blocks("<it's><two words><$(touch><owned);><*>");
    project.prompt("/bad").blocks("no\n/bad failed with exit 3");
    assert!(!project.exists("owned"));
    project.cli("sync --apply").ok();
    has(
        &project.read(".claude/commands/say.md"),
        r#"description: "Say: \"it\"""#,
    );
}
