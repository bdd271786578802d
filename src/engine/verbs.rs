//! The verbs that are also commands in an agent's session, and who may use each.
//!
//! Their arguments and help are clap's, in `cmd`. This table holds what the engine needs in order
//! to keep a person's verbs from the agent, with no parser built.

#[derive(Debug, PartialEq, Eq)]
pub struct Verb {
    /// As on the command line: one word, or two for `budget reset`.
    pub name: &'static str,
    /// The command's name, without its sigil.
    pub command: &'static str,
    pub access: Access,
    /// Whether the prompt goes on to the model once the command is done.
    pub continues: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Anyone,
    Person,
    /// The command is a person's. The agent may use the verb as far as the game allows.
    PersonOrGame,
}

const fn answered(name: &'static str, command: &'static str, access: Access) -> Verb {
    Verb {
        name,
        command,
        access,
        continues: false,
    }
}

const fn continued(name: &'static str, command: &'static str, access: Access) -> Verb {
    Verb {
        name,
        command,
        access,
        continues: true,
    }
}

pub const START: Verb = continued("start", "game-start", Access::Person);

pub static VERBS: &[Verb] = &[
    START,
    answered("status", "game-gate-status", Access::Anyone),
    answered("check", "game-gate-check", Access::Anyone),
    answered("diff", "game-diff", Access::Anyone),
    answered("undo", "game-undo", Access::Anyone),
    answered("review", "game-review", Access::Anyone),
    continued("approve", "game-approve", Access::Person),
    continued("reject", "game-reject", Access::Person),
    continued("back", "game-back", Access::PersonOrGame),
    continued("skip", "game-skip", Access::Person),
    continued("accept", "game-accept", Access::Person),
    continued("resume", "game-resume", Access::Person),
    answered("set", "game-set", Access::Person),
    answered("pause", "game-pause", Access::Person),
    answered("finish", "game-finish", Access::Person),
    answered("abort", "game-abort", Access::Person),
    answered("budget view", "bumper-view", Access::Anyone),
    answered("budget reset", "bumper-reset", Access::Person),
    answered("budget pause", "bumper-pause", Access::Person),
    answered("budget resume", "bumper-resume", Access::Person),
    answered("budget config", "bumper-config", Access::Person),
    answered("stats", "game-stats", Access::Anyone),
];

/// The verbs that rewrite protected files, which the agent can't run during a run.
pub const SETUP_VERBS: [&str; 4] = ["init", "uninstall", "new", "sync --apply"];

impl Verb {
    pub fn named(name: &str) -> Option<&'static Self> {
        VERBS.iter().find(|verb| verb.name == name)
    }

    pub fn of_command(command: &str) -> Option<&'static Self> {
        VERBS
            .iter()
            .find(|verb| verb.command.eq_ignore_ascii_case(command))
    }

    pub fn is_of_budget(&self) -> bool {
        self.name.starts_with("budget")
    }
}
