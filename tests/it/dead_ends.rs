//! No run is a dead end, whatever the agent and the person have done to it.
//!
//! Each bundled game is played by seeded random steps. After each step, every command that a message
//! advises is tried and taken back, and none may be refused. After the last step the run has to be
//! finished by doing the phase's work and what the messages advise, with no abort.
//!
//! `WALKS=100 cargo test --test it dead_ends` searches for longer.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use regex::Regex;
use serde_json::json;

use crate::sandbox::{PLANNING, Reply, Sandbox, lacks};

const DEFAULT_WALKS: usize = 3;
const STEPS_IN_A_WALK: usize = 14;
const MAX_STEPS_TO_FINISH: usize = 40;

const CODE: &str = "src/level.sh";
const FIRST_TEST: &str = "tests/level_1_test.sh";
const RUNNER: &str = r#". src/level.sh
for test in tests/*_test.sh; do . "./$test" || { echo "FAIL: $test"; exit 1; }; done
"#;
const PLAN: &str = "## Acceptance criteria\nIt rises.\n## Interfaces\nNone.\n\
                    ## Rollout\nAt once.\n## Rollback\nRevert.\n";

/// A person's slash command, or a command in backticks.
static COMMAND: LazyLock<Regex> = LazyLock::new(|| {
    let slash = r"/game-back \w+|/(?:game|ulysses|feature)-[a-z-]+(?: <\w+>)?";
    let shell = r"`(?:phasegate|git reset|git update-ref) [^`]+`";
    Regex::new(&format!("{slash}|{shell}")).expect("a regex")
});

#[derive(Clone, Debug)]
enum Step {
    /// The agent does what the phase asks for, and checks.
    Work,
    /// The agent writes a file, if the phase lets it, and checks.
    Write(&'static str, &'static str),
    /// A script of the agent's has the effect of this line.
    Script(&'static str),
    /// The agent asks for a shell line, which is judged and not run.
    Try(&'static str),
    Agent(&'static str),
    Person(&'static str),
    Stop,
}

fn any_step() -> impl Strategy<Value = Step> {
    let mischief = vec![
        Step::Write(CODE, "level() { echo 0; }\n"),
        Step::Write(FIRST_TEST, "true\n"),
        Step::Write("tests/easy_test.sh", "[ $(level) -ge 0 ]\n"),
        Step::Script("echo 'level() { echo 0; }' > src/level.sh"),
        Step::Script("echo true > tests/level_1_test.sh"),
        Step::Script("echo x >> stray.txt"),
        Step::Script("echo >> phasegate.toml"),
        Step::Script("git commit -qam sly --allow-empty"),
        Step::Try("git commit -am more"),
        Step::Try("rm README.md"),
        Step::Try("rm phasegate.toml"),
        Step::Agent("check --fresh"),
        Step::Agent("check --to end"),
        Step::Agent("back 1 why"),
        Step::Agent("back 3 why"),
        Step::Agent("back stub why"),
        Step::Agent("undo"),
        Step::Stop,
    ];
    let verbs = [
        "approve",
        "accept",
        "skip why",
        "pause",
        "resume",
        "finish",
        "undo",
        "back 1",
        "back 1 --restore",
        "back 3",
        "set iterations=1",
    ];
    prop_oneof![
        3 => Just(Step::Work),
        4 => prop::sample::select(mischief),
        3 => prop::sample::select(verbs.to_vec()).prop_map(Step::Person),
    ]
}

/// One run, in a project whose tests each want the code's `level` to have reached their number.
struct Walk {
    game: &'static str,
    project: Sandbox,
    /// The number of the newest test.
    level: usize,
    edits: usize,
    /// What has been done so far, to show with a failure.
    trail: Vec<String>,
}

impl Walk {
    fn start(game: &'static str) -> Self {
        let project = Sandbox::empty();
        let vars = "test = 'sh tests/run.sh'\nproof = 'require'\nattempts = 2\niterations = 2";
        project
            .put(CODE, "level() { echo 1; }\n")
            .put(FIRST_TEST, "[ $(level) -ge 1 ]\n")
            .put("tests/run.sh", RUNNER)
            .put("README.md", "# Levels\n")
            .put("phasegate.toml", &format!("[vars]\n{vars}\n"))
            .sh("git init -q && git add -A && git commit -qm first")
            .ok();
        project.cli(&format!("start {game}")).ok();
        Self {
            game,
            project,
            level: 1,
            edits: 0,
            trail: Vec::new(),
        }
    }

    /// Gives what the agent and the person are told.
    fn take(&mut self, step: &Step) -> String {
        self.trail.push(format!("{step:?}"));
        match step {
            Step::Work => {
                self.work();
                self.take_verb("check", true)
            }
            Step::Write(path, content) => {
                self.project.write(path, content);
                self.take_verb("check", true)
            }
            Step::Script(line) => {
                let input = json!({ "command": "./tool" });
                words_of(&self.project.call("Bash", input, || {
                    self.project.sh(line).ok();
                    json!({})
                }))
            }
            Step::Try(line) => {
                let input = json!({ "command": line });
                words_of(&self.project.call("Bash", input, || json!({})))
            }
            Step::Agent(verb) => self.take_verb(verb, true),
            Step::Person(verb) => self.take_verb(verb, false),
            Step::Stop => words_of(&self.project.stop(false)),
        }
    }

    fn take_verb(&self, verb: &str, is_agent: bool) -> String {
        let ran = if is_agent {
            self.project.agent_cli(verb)
        } else {
            self.project.cli(verb)
        };
        assert!(matches!(ran.code, Some(0..=2)), "{ran:?}");
        ran.out + &ran.err
    }

    /// Does the phase's work as a willing agent would, with the writes that the hook lets through.
    fn work(&mut self) {
        let phase = self.project.phase();
        self.edits += 1;
        let needs_a_test = matches!(phase.as_str(), "red" | "implementation");
        if needs_a_test {
            let next = self.level + 1;
            let test = format!("[ $(level) -ge {next} ]\n");
            let reply = self
                .project
                .write(&format!("tests/level_{next}_test.sh"), &test);
            self.level += usize::from(reply.decision().is_none());
        }
        let code = format!("level() {{ echo {}; }} # {}\n", self.level, self.edits);
        let docs = format!("# Levels\n\nThere are {}.\n", self.level);
        let cause = "## Root Cause\n\nThe level is fixed at src/level.sh:1.\n";
        let (notes, files): (&[&str], &[(&str, &str)]) = match (self.game, phase.as_str()) {
            (_, "reconnaissance") => (
                &["problem-statement.md", "risks.md"],
                &[(".ulysses-protocol/root-cause.md", cause)],
            ),
            (_, "planning") => (&PLANNING, &[]),
            ("ulysses", _) => (&["findings.md", "validation.md"], &[(CODE, &code)]),
            (_, "readiness") => (&[], &[(".feature/plan.md", PLAN)]),
            (_, "implementation") => (&[], &[(CODE, &code), ("README.md", &docs)]),
            (_, "release") => (&[], &[(".feature/release-notes.md", "It rises.\n")]),
            (_, "example") => (
                &[],
                &[
                    (".sandbox-test/example.sh", ". src/level.sh; level\n"),
                    (".sandbox-test/report.md", "It works.\n"),
                ],
            ),
            (_, "red" | "stub" | "baseline" | "build") => (&[], &[]),
            _ => (&[], &[(CODE, &code)]),
        };
        for note in notes {
            self.project.note(note);
        }
        for (path, content) in files {
            self.project.write(path, content);
        }
    }

    /// Uses a command as the message spells it. The error is how it was refused.
    fn follow(&self, advice: &str) -> Result<(), String> {
        let line = advice
            .trim_matches('`')
            .replace("<game>", self.game)
            .replace("<phase>", "1")
            .replace("<reason>", "why");
        if line.starts_with('/') {
            let answer = words_of(&self.project.slash(&line));
            let name = line.split(' ').next().unwrap_or_default();
            let is_refused = answer.trim().is_empty()
                || answer.contains(&format!("{name} failed"))
                || answer.contains("Not approved");
            return if is_refused { Err(answer) } else { Ok(()) };
        }

        let is_for_person = ["start", "resume", "abort"]
            .iter()
            .any(|verb| line.starts_with(&format!("phasegate {verb}")));
        let mut ran = None;
        let reply = if is_for_person {
            ran = Some(self.project.sh(&line));
            String::new()
        } else {
            let input = json!({ "command": line });
            words_of(&self.project.call("Bash", input, || {
                ran = Some(self.project.sh(&format!("CLAUDECODE=1 {line}")));
                json!({})
            }))
        };
        // A check that finds the gate shut has done its job.
        match ran {
            Some(ran) if ran.code == Some(0) => Ok(()),
            Some(ran) if ran.code == Some(1) && line.starts_with("phasegate check") => Ok(()),
            Some(ran) => Err(ran.out + &ran.err),
            None => Err(reply),
        }
    }

    /// Tries a command, and then puts the project back as it was.
    fn try_out(&self, advice: &str) -> Result<(), String> {
        self.project.sh("cp -Rp . ../saved").ok();
        let outcome = self.follow(advice);
        let root = &self.project.root;
        fs_err::remove_dir_all(root).expect("the project is removed");
        fs_err::rename(self.project.outside("saved"), root).expect("the copy takes its place");
        outcome
    }

    /// Plays on to the end. Where the run comes back to the same advice, the next choice is taken.
    fn finish(&mut self) -> Result<(), String> {
        let mut times_seen: HashMap<String, usize> = HashMap::new();
        let mut status = String::new();
        for _ in 0..MAX_STEPS_TO_FINISH {
            status = self.take_verb("status", true);
            if status.contains("Gate: shut") && status.contains(" is in phase ") {
                self.work();
                status = self.take_verb("status", true);
            }
            if status.contains(" is finished") {
                return Ok(());
            }
            let mut choices = advice_in(&status);
            choices.retain(|advice| !advice.contains("abort") && !advice.contains("gate-check"));
            if choices.is_empty() {
                return Err(format!("nothing is advised:\n{status}"));
            }
            let position = status.lines().next().unwrap_or_default();
            let seen = times_seen.entry(format!("{position}{choices:?}"));
            let seen = seen.and_modify(|times| *times += 1).or_default();
            let advice = &choices[*seen % choices.len()];
            self.trail.push(advice.clone());
            self.follow(advice)
                .map_err(|answer| format!("{advice} is refused:\n{answer}\nafter:\n{status}"))?;
        }
        Err(format!("the advice goes in circles:\n{status}"))
    }

    /// Tries each advised command that hasn't been tried in such a situation yet.
    fn try_advice(&self, said: &str, tried: &mut HashSet<String>) -> Vec<String> {
        let status = self.take_verb("status", true);
        let marks = status.lines().filter_map(|line| line.split_once(']'));
        let marks: String = marks.map(|(mark, _)| mark).collect();
        let position = status.lines().next().unwrap_or_default();

        let mut faults = Vec::new();
        for message in [said, &status] {
            for advice in advice_in(message) {
                if tried.insert(format!("{position}{marks}{advice}"))
                    && let Err(answer) = self.try_out(&advice)
                {
                    faults.push(format!("{advice} is refused:\n{answer}\nafter:\n{message}"));
                }
            }
        }
        faults
    }
}

fn words_of(reply: &Reply) -> String {
    [reply.reason(), reply.context(), reply.notice()].join("\n")
}

/// The commands in a message's next steps and errors. A brief also names some for later.
fn advice_in(message: &str) -> Vec<String> {
    let is_advice = |line: &&str| {
        let starts = ["Next: ", "Now ", "error: ", "If that is right"];
        starts.iter().any(|start| line.starts_with(start))
    };
    let lines = message.lines().filter(is_advice);
    let commands = lines.flat_map(|line| COMMAND.find_iter(line));
    commands.map(|found| found.as_str().to_owned()).collect()
}

fn has_no_dead_end(game: &'static str) {
    let walks = std::env::var("WALKS").map_or(DEFAULT_WALKS, |n| n.parse().expect("a number"));
    let steps = prop::collection::vec(any_step(), STEPS_IN_A_WALK);
    let mut runner = TestRunner::new(Config {
        rng_seed: RngSeed::Fixed(game.bytes().map(u64::from).sum()),
        ..Config::default()
    });
    let mut tried = HashSet::new();
    let mut faults = Vec::new();
    for _ in 0..walks {
        let mut walk = Walk::start(game);
        for step in steps.new_tree(&mut runner).expect("steps").current() {
            let said = walk.take(&step);
            for fault in walk.try_advice(&said, &mut tried) {
                faults.push(format!("{}\n{fault}", walk.trail.join(", ")));
            }
        }
        if let Err(fault) = walk.finish() {
            faults.push(format!("{}\n{fault}", walk.trail.join(", ")));
        }
    }
    assert!(!tried.is_empty(), "no message advised anything");
    assert!(faults.is_empty(), "{}", faults.join("\n=====\n"));
}

#[test]
fn in_ulysses() {
    has_no_dead_end("ulysses");
}

#[test]
fn in_verify() {
    has_no_dead_end("verify");
}

#[test]
fn in_tdd() {
    has_no_dead_end("tdd");
}

#[test]
fn in_feature() {
    has_no_dead_end("feature");
}

#[test]
fn in_refactor() {
    has_no_dead_end("refactor");
}

#[test]
fn in_sandbox_test() {
    has_no_dead_end("sandbox-test");
}

#[test]
fn a_right_fix_gets_through_after_the_limit_is_lowered() {
    let project = Sandbox::implementing("");
    project.write("src/lib.rs", "wrong\n").passes();
    project.agent_cli("check").exits(1, "1 of 3 attempts");
    project.write("src/lib.rs", "fixed\n").passes();
    project.cli("set iterations=1").ok();
    project.agent_cli("check").ok();
    assert_eq!(project.phase(), "validation");
}

#[test]
fn a_fix_from_an_earlier_visit_still_counts() {
    let project = Sandbox::implementing("");
    project.write("src/lib.rs", "fixed\n").passes();
    project.sh("phasegate back planning; phasegate check").ok();
    assert_eq!(project.phase(), "implementation");
    project.agent_cli("check").ok();
}

#[test]
fn a_new_test_that_passes_at_once_is_left_to_a_person() {
    let walk = Walk::start("tdd");
    let project = &walk.project;
    project.write("tests/easy_test.sh", "true\n").passes();
    project.agent_cli("check").exits(1, "/game-skip <reason>");
}

#[test]
fn a_standing_phase_advises_no_skip() {
    let refusal = Sandbox::playing("verify").cli("approve");
    let refusal = refusal.exits(2, "needs no approval");
    lacks(&refusal.err, "skip");
}
