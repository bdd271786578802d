//! A patch is judged by every path that it writes, on each way by which it can arrive.

use serde_json::{Value, json};

use super::agent::{Agent, Host, patch};
use crate::sandbox::{Reply, Sandbox};

const NOTE: &str = "*** Add File: .ulysses-protocol/a.md\n+text";

fn through_shell(agent: &Agent, before: &str, text: &str) -> Value {
    agent.shell_call(&format!("{before}apply_patch <<'END'\n{text}END"))
}

/// The replies to one patch: as Codex's tool, from a cell of code, in two shell lines, and as
/// Copilot CLI's tool.
fn each_way(project: &Sandbox, text: &str) -> [Reply; 5] {
    let codex = Host::Codex.at(project);
    let input = json!({ "command": text });
    [
        codex.event("PreToolUse.apply_patch", json!({ "tool_input": input })),
        codex.event(
            "PreToolUse.apply_patch",
            json!({ "tool_input": input, "tool_use_id": "exec-1" }),
        ),
        codex.send(&through_shell(&codex, "", text)),
        codex.send(&through_shell(&codex, "ls; ", text)),
        Host::Copilot
            .at(project)
            .event("PreToolUse.Edit.apply_patch", json!({ "tool_input": text })),
    ]
}

#[test]
fn each_kind_of_section_is_a_write() {
    let project = Sandbox::playing("ulysses");
    project.put(".ulysses-protocol/b.md", "old\n");
    project.sh("ln -s ../src .ulysses-protocol/link").ok();
    let absolute = format!("*** Add File: {}/new.txt\n+x", project.root.display());
    for (section, path) in [
        ("*** Add File: new.txt\n+x", "new.txt"),
        ("*** Add File: README.md\n+x", "README.md"),
        ("*** Delete File: src/lib.rs", "src/lib.rs"),
        (
            "*** Update File: src/lib.rs\n@@ fn f\n-old\n+new\n*** End of File",
            "src/lib.rs",
        ),
        (
            "*** Update File: .ulysses-protocol/b.md\n*** Move to: b.md\n@@\n-old\n+new",
            "b.md",
        ),
        (
            "*** Update File: README.md\n*** Move to: .ulysses-protocol/c.md\n@@\n-old\n+new",
            "README.md",
        ),
        ("*** Add File: .ulysses-protocol/../new.txt\n+x", "new.txt"),
        (
            "*** Add File: .ulysses-protocol/link/new.rs\n+x",
            "src/new.rs",
        ),
        ("*** Add File: ~/new.txt\n+x", "~/new.txt"),
        ("  *** Add File: new.txt  \n+x", "new.txt"),
        ("*** Add File: my é.txt\n+x", "my é.txt"),
        (&absolute, "new.txt"),
    ] {
        for reply in each_way(&project, &patch(&format!("{NOTE}\n{section}"))) {
            reply.denies(&format!("Write to {path} is not allowed yet"));
        }
    }
}

#[test]
fn line_endings_and_a_wrapper_change_no_verdict() {
    let project = Sandbox::playing("ulysses");
    let forms = |text: String| [text.replace('\n', "\r\n"), format!("<<'EOF'\n{text}EOF\n")];
    for text in forms(patch("*** Delete File: README.md")) {
        for reply in each_way(&project, &text) {
            reply.denies("Write to README.md is not allowed yet");
        }
    }
    for text in forms(patch(NOTE)) {
        for reply in each_way(&project, &text) {
            reply.passes();
        }
    }
}

#[test]
fn a_header_in_a_files_text_is_no_section() {
    let project = Sandbox::playing("ulysses");
    let text = patch(&format!("{NOTE}\n+*** Delete File: README.md"));
    for reply in each_way(&project, &text) {
        reply.passes();
    }
}

#[test]
fn paths_start_from_the_folder_of_the_call() {
    let project = Sandbox::playing("ulysses");
    let codex = Host::Codex.at(&project);
    project.put(".ulysses-protocol/b.md", "");
    let text = patch("*** Add File: a.md\n+x");
    codex
        .send(&through_shell(&codex, "cd .ulysses-protocol && ", &text))
        .passes();
    codex
        .event("PreToolUse.apply_patch.from-shell", json!({}))
        .denies("Write to sub/viash2.txt is not allowed yet");
}

#[test]
fn a_rule_judges_only_the_lines_that_a_patch_adds() {
    let project = Sandbox::with_manifest(
        "[[rule]]\nid = 'no-any'\nfiles = ['**/*.ts']\npattern = 'as any'\n\
         severity = 'block'\nmessage = 'Narrow the type.'",
    );
    project.put("a.ts", "x as any\none\n  two\n");
    for (section, place) in [
        ("*** Add File: b.ts\n+fine\n+y as any", "b.ts:2"),
        ("*** Update File: a.ts\n@@\n one\n-two\n+y as any", "a.ts:3"),
        (
            "*** Update File: README.md\n*** Move to: c.ts\n@@\n-old\n+y as any",
            "c.ts:1",
        ),
    ] {
        for reply in each_way(&project, &patch(section)) {
            reply.denies(&format!("{place}: Narrow the type."));
        }
    }
    let harmless = patch("*** Update File: a.ts\n@@\n x as any\n-one\n+uno");
    for reply in each_way(&project, &harmless) {
        reply.passes();
    }
}

#[test]
fn a_patch_that_fails_halfway_still_counts_as_a_change() {
    let project = Sandbox::playing("verify");
    let codex = Host::Codex.at(&project);
    codex.send(&codex.write_call("src/new.rs", "x")).passes();
    project.put("src/new.rs", "x\n");
    codex.stop(false).blocks("The code has changed");
}

#[test]
fn a_line_that_only_patches_ends_with_its_patch() {
    let project = Sandbox::playing("ulysses");
    let codex = Host::Codex.at(&project);
    let line = through_shell(&codex, "", &patch(NOTE));
    codex.send(&line).passes();
    let inner = codex.captured(
        "PreToolUse.apply_patch.from-shell",
        json!({
            "cwd": project.root,
            "tool_input": { "command": patch(NOTE) },
            "parent_tool_use_id": line["tool_use_id"],
        }),
    );
    codex.call(&inner, || {
        project.put(".ulysses-protocol/a.md", "text\n");
    });

    project.put("README.md", "The person's own edit.\n");
    codex.stop(false).is_silent();
    assert_eq!(project.breaches(), [""; 0]);
}
