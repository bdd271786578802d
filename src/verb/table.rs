//! The one list from which dispatch, stubs and help come.

use super::Kind::{Flag, Option, Text, Word, Words};
use super::Who::{Anyone, Person, PersonOrGame};
use super::{
    Param, Verb, abort, accept, approve, back, budget, check, finish, games, graph, history, lint,
    new, pause, resume, set, skip, start, stats, status, validate,
};

const JSON: Param = Param::new("json", Flag, "Print JSON");
const TO: Param = Param::new(
    "to",
    Option("PHASE"),
    "Where to go, when the phase has several ways on",
);
const RUN: Param = Param::new(
    "run",
    Word,
    "A run's id, or the start of one; the default is the latest run",
);

pub const START: Verb = Verb::new("start", "Start a game", start::run)
    .slash("game-start", Person)
    .goes_on()
    .params(&[
        Param::new("game", Word, "One of those that `phasegate games` lists").required(),
        Param::new("goal", Text, "What the run is for, in your own words"),
        Param::new(
            "set",
            Option("VAR=VALUE"),
            "Give one of the game's vars a value",
        ),
    ])
    .examples(&[
        "start ulysses the cart total fails --set stakes=high",
        "start verify --set test='make check'",
    ]);

pub static VERBS: &[Verb] = &[
    START,
    Verb::new(
        "status",
        "Show where the run stands, running no command",
        status::run,
    )
    .slash("game-gate-status", Anyone)
    .params(&[
        JSON,
        Param::new(
            "require-finished",
            Flag,
            "Exit 1 unless the run is finished",
        ),
    ])
    .examples(&["status", "status --json", "status --require-finished"]),
    Verb::new(
        "check",
        "Run the gate's commands, and move on if it holds",
        check::run,
    )
    .slash("game-gate-check", Anyone)
    .params(&[
        JSON,
        TO,
        Param::new(
            "fresh",
            Flag,
            "Run every command, even one whose pass still stands",
        ),
    ])
    .examples(&["check", "check --to red", "check --fresh"]),
    Verb::new(
        "approve",
        "Approve the notes and code as they stand",
        approve::run,
    )
    .slash("game-approve", Person)
    .goes_on()
    .params(&[
        Param::new(
            "gate",
            Word,
            "The current phase, to be sure of what you approve",
        ),
        Param::new(
            "role",
            Word,
            "Whose approval this is, where the gate wants several",
        ),
    ])
    .examples(&["approve", "approve planning tech_lead"]),
    Verb::new("back", "Return to an earlier phase", back::run)
        .slash("game-back", PersonOrGame)
        .goes_on()
        .params(&[
            Param::new("phase", Word, "The phase to return to").required(),
            Param::new("reason", Text, "Why, for the journal"),
        ])
        .examples(&["back planning the first approach breaks refunds"]),
    Verb::new("skip", "Pass a gate that doesn't hold", skip::run)
        .slash("game-skip", Person)
        .goes_on()
        .params(&[
            Param::new("reason", Text, "Why, for the journal").required(),
            TO,
        ])
        .examples(&["skip the cause is known from last week"]),
    Verb::new(
        "accept",
        "Keep the changes that were reported as a breach",
        accept::run,
    )
    .slash("game-accept", Person)
    .goes_on()
    .examples(&["accept"]),
    Verb::new(
        "resume",
        "Go on with a paused or escalated run",
        resume::run,
    )
    .slash("game-resume", Person)
    .goes_on()
    .examples(&["resume"]),
    Verb::new("set", "Change a var of the run", set::run)
        .slash("game-set", Person)
        .params(&[Param::new("var=value", Words, "An empty value unsets the var").required()])
        .examples(&["set test='cargo test --lib'", "set stakes=low repro="]),
    Verb::new(
        "pause",
        "Enforce nothing until the run is resumed",
        pause::run,
    )
    .slash("game-pause", Person)
    .examples(&["pause"]),
    Verb::new(
        "finish",
        "End a run that is in a standing phase",
        finish::run,
    )
    .slash("game-finish", Person)
    .examples(&["finish"]),
    Verb::new("abort", "End the run, whatever state it is in", abort::run)
        .slash("game-abort", Person)
        .examples(&["abort"]),
    Verb::new("games", "List the games that can be started", games::run)
        .params(&[JSON])
        .examples(&["games"]),
    Verb::new(
        "new",
        "Write a game of your own to .claude/games/",
        new::run,
    )
    .params(&[
        Param::new("name", Word, "The new game's name").required(),
        Param::new("from", Option("GAME"), "Begin with a copy of this game"),
    ])
    .examples(&["new review", "new hotfix --from ulysses"]),
    Verb::new(
        "validate",
        "Check games and phasegate.toml for mistakes",
        validate::run,
    )
    .params(&[Param::new(
        "game",
        Word,
        "A game's name or file; the default is every game, and the manifest",
    )])
    .examples(&["validate", "validate review"]),
    Verb::new("graph", "Print a game as a Mermaid flowchart", graph::run)
        .params(&[Param::new(
            "game",
            Word,
            "The default is the game being played",
        )])
        .examples(&["graph tdd"]),
    Verb::new("lint", "Run the manifest's rules over files", lint::run)
        .params(&[
            Param::new(
                "paths",
                Words,
                "Files and folders; the default is the whole project",
            ),
            JSON,
            Param::new("fix", Flag, "Apply the rules' fixes"),
            Param::new(
                "allow-warnings",
                Flag,
                "Exit 1 only for findings that would refuse an edit",
            ),
        ])
        .examples(&["lint", "lint src --fix", "lint --json"]),
    Verb::new(
        "budget view",
        "Draw the change since the baseline",
        budget::view,
    )
    .slash("bumper-view", Anyone)
    .params(&[Param::new(
        "mode",
        Word,
        "tree, bars or stat; it is remembered",
    )])
    .examples(&["budget view bars"]),
    Verb::new("budget reset", "Take the change as reviewed", budget::reset)
        .slash("bumper-reset", Person)
        .examples(&["budget reset"]),
    Verb::new(
        "budget pause",
        "Stop enforcing the change budget",
        budget::pause,
    )
    .slash("bumper-pause", Person)
    .examples(&["budget pause"]),
    Verb::new(
        "budget resume",
        "Enforce the change budget again",
        budget::resume,
    )
    .slash("bumper-resume", Person)
    .examples(&["budget resume"]),
    Verb::new(
        "budget config",
        "Show or set the change budget's threshold",
        budget::config,
    )
    .slash("bumper-config", Person)
    .params(&[Param::new("points", Word, "The new threshold")])
    .examples(&["budget config 600"]),
    Verb::new(
        "stats",
        "Show what the hooks and rules have cost and caught",
        stats::run,
    )
    .slash("game-stats", Anyone)
    .params(&[
        JSON,
        Param::new(
            "since",
            Option("WHEN"),
            "A span such as 7d, or a date such as 2026-01-31",
        ),
    ])
    .examples(&["stats", "stats --since 7d --json"]),
    Verb::new("log", "Show a run's journal", history::log)
        .params(&[RUN, JSON])
        .examples(&["log"]),
    Verb::new("runs", "List the runs played here", history::runs)
        .params(&[JSON])
        .examples(&["runs"]),
    Verb::new(
        "report",
        "Write a run up for a pull request",
        history::report,
    )
    .params(&[
        RUN,
        Param::new(
            "html",
            Flag,
            "Print one self-contained page in place of Markdown",
        ),
    ])
    .examples(&["report", "report --html > run.html"]),
];
