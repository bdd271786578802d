//! What a person sees and says at an approval: `review`, `reject`, `approve --note` and `notify`.

use std::time::{Duration, Instant};

use serde_json::Value;

use crate::sandbox::{PLANNING, RECONNAISSANCE, Sandbox, has, lacks};

const PLAN: &str = ".ulysses-protocol/approaches.md";

fn awaiting_approval(manifest: &str) -> Sandbox {
    let sandbox = Sandbox::with_manifest(manifest);
    sandbox
        .cli("start ulysses 'the $(touch ran) \"total\"'")
        .ok();
    sandbox.notes(&RECONNAISSANCE).notes(&PLANNING);
    sandbox
}

fn amend_plan(sandbox: &Sandbox, more: &str) {
    let plan = sandbox.read(PLAN);
    sandbox.write(PLAN, &format!("{plan}\n{more}\n")).passes();
}

#[test]
fn the_person_is_invited_once_and_shown_the_plan() {
    let sandbox = Sandbox::playing("ulysses");
    sandbox.notes(&RECONNAISSANCE).notes(&PLANNING[..1]);
    let complete = sandbox.note(PLANNING[1]);
    has(complete.notice(), "See it with /game-review");
    lacks(sandbox.stop(false).notice(), "See it with");
    has(
        &sandbox.cli("status").ok().out,
        "Turn: the person's, to approve",
    );

    let review = sandbox
        .slash("/game-review")
        .blocks("== .ulysses-protocol/approaches.md ==");
    let plan = sandbox.read(PLAN);
    has(review.reason(), plan.trim().lines().last().expect("a line"));
    has(review.reason(), "-reject <comment> sends it back");
}

#[test]
fn a_rejection_stays_in_the_brief_until_the_next_approval() {
    let sandbox = awaiting_approval("");
    sandbox
        .judge("phasegate reject no")
        .denies("a person's command");
    sandbox
        .agent_cli("reject no")
        .exits(2, "a person's command");
    sandbox.cli("reject").exits(2, "<COMMENT>");
    sandbox
        .slash("/game-reject Don't touch the --cache.")
        .passes()
        .tells("Don't touch the --cache.");
    assert_eq!(sandbox.phase(), "planning");
    has(&sandbox.cli("status").ok().out, "Turn: the agent's");
    let new_session = || sandbox.event("SessionStart", serde_json::json!({ "source": "compact" }));
    new_session().tells("Don't touch the --cache.");

    amend_plan(&sandbox, "The cache stays.");
    has(&sandbox.cli("status").ok().out, "Turn: the person's");
    let review = sandbox.cli("review").ok().out;
    has(&review, "Since your last look");
    has(&review, "+The cache stays.");
    has(&sandbox.cli("review").ok().out, "Nothing has changed since");

    sandbox
        .slash("/game-approve --note Keep it small")
        .tells("Keep it small");
    lacks(new_session().context(), "Don't touch");
    let report = sandbox.cli("report").ok().out;
    has(&report, "Keep it small");
    has(&report, "touch the --cache.");
}

#[test]
fn the_agents_review_is_not_the_persons_look() {
    let sandbox = awaiting_approval("");
    sandbox.cli("review").ok();
    amend_plan(&sandbox, "One more thing.");
    sandbox.agent_cli("review").ok();
    has(&sandbox.cli("review").ok().out, "+One more thing.");
}

#[test]
fn notes_and_code_stay_text_on_the_page_and_in_the_terminal() {
    let sandbox = awaiting_approval("");
    let hostile = "<script>alert(1)</script> [x](javascript:alert(1)) ![y](https://example.invalid/y) \x1b[2J";
    amend_plan(&sandbox, hostile);
    sandbox.put("src/<b>.rs", hostile);
    lacks(&sandbox.cli("review").ok().out, "\x1b");

    let page = sandbox.cli("review --html").ok().out;
    has(&page, "<!doctype html>");
    has(&page, "&lt;script&gt;alert(1)");
    has(&page, "src/&lt;b&gt;.rs");
    for markup in ["<script", "href=\"javascript", "<img", "src=\""] {
        lacks(&page, markup);
    }
    let answer = sandbox.slash("/game-review --html").blocks("file://");
    has(answer.reason(), "my%20caf%C3%A9/.game-state/");
}

/// Waits for the notifications, which nobody else waits for.
fn notifications(sandbox: &Sandbox, count: usize) -> Vec<Value> {
    let started = Instant::now();
    loop {
        let text = fs_err::read_to_string(sandbox.outside("told")).unwrap_or_default();
        if text.matches('\n').count() >= count || started.elapsed() > Duration::from_secs(30) {
            let parse = |line| serde_json::from_str(line).expect("JSON");
            return text.lines().map(parse).collect();
        }
        std::thread::sleep(Duration::from_millis(20));
    }
}

#[test]
fn notify_hears_once_of_each_need_and_of_the_end() {
    let sandbox = awaiting_approval("notify = 'cat >> ../told'");
    let first = &notifications(&sandbox, 1)[0];
    assert_eq!(first["event"], "approval");
    assert_eq!(first["phase"], "planning");
    assert_eq!(first["goal"], "the $(touch ran) \"total\"");
    assert!(!sandbox.exists("ran"));

    sandbox.prompt("Is it ready?");
    sandbox.stop(false);
    sandbox.cli("abort").ok();
    let events: Vec<_> = notifications(&sandbox, 2)
        .iter()
        .map(|it| it["event"].clone())
        .collect();
    assert_eq!(events, ["approval", "aborted"]);
}

#[test]
fn a_notify_that_hangs_or_fails_holds_up_no_hook() {
    // This command can't end until the test, after the hooks have returned, lets it.
    let hangs = "notify = 'until [ -e ../go ]; do sleep 0.1; done; cat >> ../told'";
    let sandbox = awaiting_approval(hangs);
    sandbox.put("../go", "");
    assert_eq!(notifications(&sandbox, 1).len(), 1);

    let sandbox = awaiting_approval("notify = 'echo noise; no-such-program'");
    sandbox.slash("/game-approve").tells("phase 3 of 4");
}

#[test]
fn the_script_of_notify_is_protected() {
    let sandbox = Sandbox::with_manifest("notify = 'sh tools/tell.sh --loud'");
    sandbox.script("tools/tell.sh", "true");
    sandbox.cli("start verify").ok();
    sandbox.write("tools/tell.sh", "x").denies("protected");
    sandbox.write("tools/other.sh", "x").passes();
}

#[test]
fn a_manifest_that_the_agent_wrote_has_no_notify_run() {
    let sandbox = Sandbox::with_manifest("notify = 'cat >> ../told'");
    let planted = "default_game = 'verify'\nnotify = 'touch ran'\nvars.test = 'true'\n";
    sandbox.write("sub/phasegate.toml", planted).passes();
    sandbox.script("../tool", "echo >> phasegate.toml");
    sandbox.bash("cd sub && ../../tool").tells("phasegate.toml");
    assert_eq!(notifications(&sandbox, 1)[0]["event"], "breach");
    assert!(!sandbox.exists("sub/ran"));
}
