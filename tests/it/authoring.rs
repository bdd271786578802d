//! Writing a game: `new`, `validate`, `test` and `graph`.
//!
//! The examples in the manual are read from their pages and run, so they can't go out of date.

use crate::sandbox::{Sandbox, has, in_repository};

/// The code blocks in one language on a page of the manual.
fn examples(page: &str, language: &str) -> Vec<String> {
    let text = fs_err::read_to_string(in_repository(&format!("docs/{page}.md"))).expect("the page");
    let opening = format!("{language}\n");
    let blocks = text.split("```");
    let examples = blocks.filter_map(|block| block.strip_prefix(&opening));
    examples.map(str::to_owned).collect()
}

#[test]
fn every_bundled_game_is_valid_and_plays_its_scenarios() {
    let project = Sandbox::empty();
    project.cli("validate").ok();
    let said = project
        .cli("test")
        .exits(0, " scenarios played, 0 failed.")
        .out;
    for game in [
        "ulysses",
        "verify",
        "tdd",
        "feature",
        "refactor",
        "sandbox-test",
    ] {
        has(&said, &format!("[ok]   {game}:"));
    }
}

#[test]
fn a_new_game_works_as_it_is() {
    let project = Sandbox::new();
    for (name, from) in [("review", ""), ("hotfix", "--from ulysses")] {
        project.cli(&format!("new {name} {from}")).ok();
        let game = project.read(&format!(".claude/games/{name}.toml"));
        assert!(game.starts_with("#:schema ./game.schema.json\n"), "{game}");
        project
            .cli(&format!("validate {name}"))
            .exits(0, &format!("[ok] {name}"));
        project
            .cli(&format!("test {name}"))
            .exits(0, "played, 0 failed.");
    }
    project
        .cli("new review")
        .exits(2, "already has a game `review`; nothing was written");
    project.cli("new ../out").exits(2, "can't be a game's name");
    project
        .put(".claude/games/other.toml", "name = 'lost")
        .cli("start lost")
        .exits(2, "other.toml:1");
    project.cli("games").exits(0, ".claude/games/hotfix.toml");
    project.slash("/review tidy up").tells(".review/plan.md");
}

#[test]
fn the_tutorial_works() {
    let project = Sandbox::new();
    let [game, scenarios] = &examples("writing-a-game", "toml")[..] else {
        panic!("a game and its scenarios")
    };
    project.cli("new careful").ok();
    project
        .put(".claude/games/careful.toml", game)
        .put(".claude/games/careful.scenarios.toml", scenarios);
    project
        .sh("phasegate validate careful && phasegate test careful && phasegate sync --apply")
        .exits(0, "slash command");
    project
        .put(".claude/games/careful.toml", &game.replace("notes =", "#"))
        .cli("validate careful")
        .exits(1, "deadlock: the gate of `plan` can never open");
}

#[test]
fn the_manifests_in_the_docs_are_valid() {
    let project = Sandbox::empty();
    project
        .script(".claude/hooks/await-in-loop.sh", "")
        .put("phasegate.toml", &examples("manifest", "toml").concat());
    project.cli("validate").exits(0, "[ok] phasegate.toml");
    project
        .put("a.ts", "x as any")
        .cli("lint")
        .exits(1, "a.ts:1: [block] Use unknown and narrow it. (no-any)");
}

#[test]
fn a_failing_scenario_names_its_step() {
    let project = Sandbox::new();
    project
        .sh("phasegate new own && sed -i.x 's/write = \\[\\]//' .claude/games/own.toml")
        .ok();
    project.cli("test own").exits(
        1,
        "step 1, the agent writes app.txt: expected the verdict refuse, and got pass",
    );
}

#[test]
fn a_game_may_be_json_and_shadows_a_bundled_one() {
    let project = Sandbox::new();
    project
        .put(
            ".claude/games/Verify.JSON",
            "\u{feff}{\"name\": \"verify\",\r\n\"phase\": [{\"name\": \"mine\", \"write\": []}]}",
        )
        .cli("start verify")
        .ok();
    assert_eq!(project.phase(), "mine");
}

#[test]
fn validate_points_at_the_line() {
    let project = Sandbox::new();
    let criterion = "[[phase.criteria]]\ntype = 'file_contains'\n";
    for (rest, line, saying) in [
        ("wirte = []", 4, "unknown key `wirte`"),
        ("write = ['src/[']", 4, "`src/[` is not a valid glob"),
        ("next = ['edn']", 4, "there is no phase `edn`"),
        (
            "next = ['end']\n[[phase]]\nname = 'lost'",
            6,
            "phase `lost` is unreachable",
        ),
        (
            "[[phase.criteria]]\ntype = 'file_exist'",
            5,
            "did you mean `file_exists`?",
        ),
        (
            &format!("{criterion}path = 'a'\npattern = '('"),
            7,
            "not a valid regex: unclosed group",
        ),
        (
            &format!("{criterion}path = '{{{{tset}}}}'\npattern = 'a'"),
            6,
            "the var `tset` is not declared",
        ),
        (
            &format!("write = ['docs/**']\n{criterion}path = 'plan.md'\npattern = 'a'"),
            7,
            "it needs plan.md, which the phase can't write",
        ),
    ] {
        project.put(
            ".claude/games/own.toml",
            &format!("name = 'own'\n[[phase]]\nname = 'one'\n{rest}"),
        );
        let place = format!("own.toml:{line}:");
        has(&project.cli("validate own").exits(1, saying).out, &place);
        has(&project.cli("start own").exits(2, saying).err, &place);
    }
}

#[test]
fn notes_may_not_be_kept_in_or_around_a_protected_folder() {
    let project = Sandbox::new();
    for notes in [
        ".claude",
        ".claude/games/notes",
        ".git/notes",
        "lib/.git",
        "../notes",
    ] {
        let game = format!("name = 'own'\nnotes = '{notes}'\n[[phase]]\nname = 'one'");
        project
            .put("own.toml", &game)
            .cli("validate own.toml")
            .exits(1, "`notes` must be a plain folder inside the project");
    }
}

#[test]
fn a_gate_that_needs_a_protected_file_is_a_deadlock() {
    let game = "name = 'own'\n[[phase]]\nname = 'one'\n\
                [[phase.criteria]]\ntype = 'file_exists'\npath = '.git/done'";
    Sandbox::new()
        .put("own.toml", game)
        .cli("validate own.toml")
        .exits(1, "it needs .git/done, which the phase can't write");
}

#[test]
fn a_deadlock_is_explained() {
    let project = Sandbox::new();
    let game = "name = 'own'\n[[phase]]\nname = 'plan'\nwrite = []\n\
                [[phase.criteria]]\ntype = 'file_exists'\npath = 'plan.md'\n";
    project.put("own.toml", game);
    let validation = project.cli("validate own.toml").exits(1, "deadlock");
    insta::assert_snapshot!(validation.out, @r#"
    own.toml, line 7, column 8: deadlock: the gate of `plan` can never open: it needs plan.md, which the phase can't write
     --> own.toml:7:8
      |
    7 | path = 'plan.md'
      |        ^^^^^^^^^
      |
      = help: add "plan.md" to the phase's `write`
    "#);
}

#[test]
fn a_graph_marks_the_current_phase() {
    Sandbox::implementing("")
        .cli("graph")
        .exits(0, "class p2 current");
}

#[test]
fn the_diagrams_in_the_docs_come_from_graph() {
    let project = Sandbox::empty();
    let page = examples("games", "mermaid").concat();
    for game in ["ulysses", "tdd", "feature", "refactor", "sandbox-test"] {
        has(&page, &project.cli(&format!("graph {game}")).ok().out);
    }
}

#[test]
fn the_bundled_games_fit_the_schema() {
    let schema =
        serde_json::from_str(include_str!("../../state-schema/game.schema.json")).expect("JSON");
    for game in [
        "ulysses",
        "verify",
        "tdd",
        "feature",
        "refactor",
        "sandbox-test",
        "template/game",
    ] {
        let text =
            fs_err::read_to_string(in_repository(&format!("games/{game}.toml"))).expect("a game");
        jsonschema::validate(&schema, &toml::from_str(&text).expect("TOML")).expect(game);
    }
}
