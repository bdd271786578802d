//! The default game, approvals and rules that ask, under each host.

use super::agent::{HOSTS, Host};
use super::every_host::awaiting_approval;
use crate::path_rules::SECRETS;
use crate::sandbox::{Sandbox, has};

#[test]
fn the_default_game_is_silent_until_an_edit_and_then_gates_the_commit() {
    for host in HOSTS {
        let project = Sandbox::with_manifest("default_game = 'verify'");
        let agent = host.at(&project);
        agent.prompt("What is this?").is_silent();
        agent.bash("cat README.md").is_silent();
        agent.write("src/lib.rs", "fixed").tells("phasegate check");
        agent.judge("git commit -am x").denies("has not been run");
        agent.sh("phasegate check").ok();
        agent.bash("git commit -qam x").passes();
        assert_eq!(project.breaches(), [""; 0]);
    }
}

#[test]
fn a_plan_is_reviewed_rejected_and_approved_with_a_note() {
    for host in HOSTS {
        let project = awaiting_approval();
        let agent = host.at(&project);
        let sigil = host.sigil();
        let review = agent.types("game-review").blocks("approaches.md ==");
        has(
            review.reason(),
            &format!("{sigil}ulysses-approve approves it"),
        );
        agent
            .types("game-reject It's too big")
            .tells("It's too big");
        assert_eq!(project.phase(), "planning");
        agent.types("game-approve --note Go on").tells("Go on");
        assert_eq!(project.phase(), "implementation");
    }
}

#[test]
fn a_rule_that_asks_leaves_the_call_to_the_person() {
    for host in HOSTS {
        let project = Sandbox::with_manifest(SECRETS);
        project.put(".env", "KEY=1\n");
        let agent = host.at(&project);
        let reply = agent.write(".env", "KEY=2");
        has(reply.reason(), "Holds credentials.");
        if reply.decision() == Some("ask") {
            continue;
        }
        // This host can't ask, so the person's command lets the call through, once.
        reply.denies(&format!("{}game-accept", host.sigil()));
        agent.sh("phasegate accept").exits(2, "a person's command");
        agent.types("game-accept");
        agent.write(".env", "KEY=2").passes();
        agent.write(".env", "KEY=3").denies("Holds credentials.");
        agent.judge("cat .env").denies("Holds credentials.");
    }
}

#[test]
fn an_answer_is_about_the_call_of_its_own_session() {
    let project = Sandbox::with_manifest(SECRETS);
    project.put(".env", "KEY=1\n");
    let agent = Host::Codex.at(&project);
    let mut of_other = agent.shell_call("rm .env");
    of_other["session_id"] = "other".into();
    agent.judge("cat .env").denies("Holds credentials.");
    agent.send(&of_other).denies("Holds credentials.");
    project.cli("accept").exits(2, "calls of 2 sessions wait");

    agent.types("game-accept").tells("`cat .env`");
    agent.send(&of_other).denies("Holds credentials.");
    agent.judge("cat .env").passes();
}
