//! The verbs that need to know the host. They have no slash commands.

use super::{doctor, explain, install, scenario};
use crate::verb::Kind::{Flag, Option, Text, Word};
use crate::verb::{Param, Verb};

const USER: Param = Param::new(
    "user",
    Flag,
    "In your own Claude Code settings, for every project",
);

pub static VERBS: &[Verb] = &[
    Verb::new(
        "init",
        "Set phasegate up: the manifest, hooks, permission rules and slash commands",
        install::init,
    )
    .params(&[
        USER,
        Param::new(
            "statusline",
            Flag,
            "Also show the run in the status line, unless there is one already",
        ),
        Param::new(
            "from",
            Option("FILE"),
            "Carry over the hooks of a skill-manifest.json",
        ),
    ])
    .examples(&[
        "init",
        "init --user",
        "init --from .claude/skill-manifest.json",
    ]),
    Verb::new(
        "uninstall",
        "Take out what init put in the host's settings",
        install::uninstall,
    )
    .params(&[USER])
    .examples(&["uninstall"]),
    Verb::new(
        "sync",
        "Generate the host's settings and stubs from phasegate.toml",
        install::sync,
    )
    .params(&[
        Param::new("apply", Flag, "Write the files"),
        Param::new(
            "check",
            Flag,
            "Show the drift, and exit 1 if there is any; this is the default",
        ),
        Param::new(
            "plugin",
            Flag,
            "A plugin's hooks/hooks.json and commands/, in place of .claude/",
        ),
    ])
    .examples(&["sync --apply", "sync --check"]),
    Verb::new(
        "doctor",
        "Find out why the hooks aren't firing",
        doctor::run,
    )
    .examples(&["doctor"]),
    Verb::new(
        "explain",
        "Show how a shell line is read and judged, without running it",
        explain::run,
    )
    .params(&[Param::new("line", Text, "The line, in quotes").required()])
    .examples(&["explain 'cd src && sed -i s/a/b/ lib.rs'"]),
    Verb::new(
        "test",
        "Play the scenarios that are kept beside a game",
        scenario::test,
    )
    .params(&[Param::new("game", Word, "The default is every game")])
    .examples(&["test", "test review"]),
    Verb::new(
        "demo",
        "Watch a whole run on a scratch project",
        scenario::demo,
    )
    .params(&[Param::new("game", Word, "The default is ulysses")])
    .examples(&["demo", "demo tdd"]),
];
