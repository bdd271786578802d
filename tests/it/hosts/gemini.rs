//! What is particular to Gemini CLI.

use serde_json::json;

use super::agent::Host::Gemini;
use super::every_host::awaiting_approval;
use crate::sandbox::{Sandbox, has, lacks};

#[test]
fn a_path_is_judged_as_the_client_will_correct_it() {
    let project = Sandbox::playing("ulysses");
    let agent = Gemini.at(&project);
    let absolute = format!("{}/.ulysses-protocol/%2E%2E/a%20b", project.root.display());
    for (written, meant) in [
        ("@README.md", "README.md"),
        (".ulysses-protocol%2F..%2FREADME.md", "README.md"),
        (&absolute, "a b"),
        ("100%.txt", "100%.txt"),
        ("~/a.txt", "~/a.txt"),
    ] {
        agent
            .write(written, "x")
            .denies(&format!("Write to {meant} is not allowed yet"));
    }
    agent
        .send(&agent.write_call("@.ulysses-protocol/a.md", "x"))
        .passes();
}

#[test]
fn replace_is_judged_by_the_file_that_its_search_will_find() {
    let project = Sandbox::playing_phase("write = ['**', '!tests/**']\nnext = []");
    project.put("tests/b.txt", "b\n");
    let replace = || {
        Gemini
            .at(&project)
            .event("BeforeTool.replace.corrected-path", json!({}))
    };
    replace().denies("Write to tests/b.txt is not allowed yet");
    project.put("b.txt", "b\n");
    replace().passes();
}

#[test]
fn a_rule_sees_a_replacement_whose_old_text_matches_only_loosely() {
    let project = Sandbox::with_manifest(
        "[[rule]]\nid = 'a'\nfiles = ['*.md']\npattern = 'TODO'\nseverity = 'block'\n\
         message = 'Do it now.'",
    );
    let input = json!({ "file_path": "README.md", "old_string": "    old", "new_string": "TODO" });
    Gemini
        .at(&project)
        .event("BeforeTool.replace", json!({ "tool_input": input }))
        .denies("Do it now.");
}

#[test]
fn a_line_runs_in_its_dir_path() {
    let project = Sandbox::playing("ulysses");
    project.put(".ulysses-protocol/b.md", "");
    let touch_in = |folder: &str| {
        let input = json!({ "command": "touch a.md", "dir_path": folder });
        Gemini
            .at(&project)
            .event("BeforeTool.shell.dir_path", json!({ "tool_input": input }))
    };
    touch_in(".ulysses-protocol").passes();
    touch_in(".ulysses-protocol/../src").denies("Write to src/a.md is not allowed yet");
}

#[test]
fn a_command_is_found_inside_what_the_client_puts_around_it() {
    let project = Sandbox::new();
    Gemini.at(&project).prompt(
        "<hook_context>A brief.</hook_context>\n\n/ulysses-protocol see @a.txt\n\
         --- Content from referenced files ---\nContent from @a.txt:\n--stakes low\n",
    );
    assert_eq!(project.status()["goal"], "see @a.txt");
    assert_eq!(project.status()["vars"]["stakes"], "medium");
}

#[test]
fn a_command_in_a_referenced_file_or_after_a_stubs_text_is_none() {
    let project = awaiting_approval();
    for prompt in [
        "see @a.txt\n--- Content from referenced files ---\n/game-approve",
        "Review the code.\n\n/game-approve",
    ] {
        Gemini.at(&project).prompt(prompt).passes();
    }
    assert_eq!(project.phase(), "planning");
}

#[test]
fn the_person_sees_a_refusal_and_an_answer_keeps_its_globs() {
    let project = Sandbox::playing_phase("write = ['src/**']\nnext = []");
    let agent = Gemini.at(&project);
    let refusal = agent.write("a.txt", "x");
    has(refusal.notice(), "Write to a.txt is not allowed yet");
    agent.types("game-gate-status").blocks("`src/**");
}

#[test]
fn words_that_an_event_would_drop_wait_for_one_that_carries_them() {
    let project = Sandbox::playing("ulysses");
    let agent = Gemini.at(&project);
    let call = agent.captured("BeforeTool.mcp", json!({}));
    agent.send(&call).is_silent();
    project.put("mcp.txt", "");
    let mut failed = agent.end_of(&call);
    failed["tool_response"]["error"] = json!({ "message": "It failed." });
    assert_eq!(agent.send(&failed).context(), "");

    agent
        .bash("ls")
        .tells("The gate needs:")
        .tells("mcp.txt was added");
    agent.bash("ls").is_silent();
}

#[test]
fn only_a_compression_that_a_person_asks_for_brings_the_brief_again() {
    let project = Sandbox::playing("ulysses");
    let agent = Gemini.at(&project);
    agent.event("SessionStart", json!({}));
    agent.event("PreCompress", json!({})).is_silent();
    lacks(agent.prompt("Go on.").context(), "The gate needs:");
    agent
        .event("PreCompress", json!({ "trigger": "manual" }))
        .is_silent();
    agent.prompt("Go on.").tells("The gate needs:");
}

#[test]
fn of_two_equal_calls_the_second_is_still_watched_when_the_first_ends() {
    let project = Sandbox::playing("ulysses");
    let agent = Gemini.at(&project);
    let calls = [agent.shell_call("./script"), agent.shell_call("./script")];
    for call in &calls {
        agent.send(call).passes();
    }
    agent.send(&agent.end_of(&calls[0]));
    project.put("README.md", "new\n");
    agent
        .send(&agent.end_of(&calls[1]))
        .tells("README.md was changed");
}

#[test]
fn a_background_commands_change_is_reported_and_shuts_no_gate() {
    let project = Sandbox::playing("ulysses");
    let agent = Gemini.at(&project);
    let mut call = agent.shell_call("./script");
    call["tool_input"]["is_background"] = json!(true);
    agent.call(&call, || {}).passes();
    project.put("late.txt", "");
    agent.prompt("Go on.").tells("late.txt");
    assert_eq!(project.breaches(), [""; 0]);
}
