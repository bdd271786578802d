//! Which status follows which, as a statig state machine.
//!
//! The machine has no actions and keeps nothing: it is rebuilt from the stored status for each
//! input. Its context is a flag, which is set if the input is accepted.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use statig::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Playing,
    Escalated,
    Paused,
    Finished,
    Aborted,
}

impl Status {
    /// Whether the phase's policy is enforced.
    pub fn is_active(self) -> bool {
        matches!(self, Self::Playing | Self::Escalated)
    }

    pub fn is_over(self) -> bool {
        matches!(self, Self::Finished | Self::Aborted)
    }

    pub fn word(self) -> &'static str {
        match self {
            Self::Playing => "playing",
            Self::Escalated => "escalated",
            Self::Paused => "paused",
            Self::Finished => "finished",
            Self::Aborted => "aborted",
        }
    }
}

/// A move, as far as the status is concerned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    /// A gate opens on another phase.
    Advance,
    /// The last gate opens.
    Complete,
    /// A person moves the run to another phase, or the agent retreats.
    Redirect,
    /// A person ends the run as done.
    Finish,
    Escalate,
    Pause,
    Resume,
    Abort,
    Approve,
    /// A person changes a var or accepts a breach.
    Amend,
    /// Something that was seen is written down.
    Record,
}

/// A status, and for a pause whether the run was escalated when it began.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stage {
    pub status: Status,
    pub paused_while_escalated: bool,
}

struct Lifecycle;

#[state_machine(initial = "State::playing()")]
impl Lifecycle {
    #[state(superstate = "active")]
    fn playing(context: &mut bool, event: &Input) -> Outcome<State> {
        match event {
            Input::Advance | Input::Approve => accept(context, Handled),
            Input::Complete => accept(context, Transition(State::finished())),
            Input::Escalate => accept(context, Transition(State::escalated())),
            Input::Pause => accept(context, Transition(State::paused(false))),
            _ => Super,
        }
    }

    #[state(superstate = "active")]
    fn escalated(context: &mut bool, event: &Input) -> Outcome<State> {
        match event {
            Input::Resume => accept(context, Transition(State::playing())),
            Input::Pause => accept(context, Transition(State::paused(true))),
            _ => Super,
        }
    }

    #[superstate(superstate = "live")]
    fn active(context: &mut bool, event: &Input) -> Outcome<State> {
        match event {
            Input::Redirect => accept(context, Transition(State::playing())),
            Input::Finish => accept(context, Transition(State::finished())),
            _ => Super,
        }
    }

    #[state(superstate = "live")]
    fn paused(was_escalated: &mut bool, context: &mut bool, event: &Input) -> Outcome<State> {
        match event {
            Input::Resume if *was_escalated => accept(context, Transition(State::escalated())),
            Input::Resume => accept(context, Transition(State::playing())),
            _ => Super,
        }
    }

    #[superstate(superstate = "any")]
    fn live(context: &mut bool, event: &Input) -> Outcome<State> {
        match event {
            Input::Amend => accept(context, Handled),
            Input::Abort => accept(context, Transition(State::aborted())),
            _ => Super,
        }
    }

    #[state(superstate = "any")]
    fn finished() -> Outcome<State> {
        Super
    }

    #[state(superstate = "any")]
    fn aborted() -> Outcome<State> {
        Super
    }

    #[superstate]
    fn any(context: &mut bool, event: &Input) -> Outcome<State> {
        match event {
            Input::Record => accept(context, Handled),
            _ => Handled,
        }
    }
}

fn accept(is_accepted: &mut bool, outcome: Outcome<State>) -> Outcome<State> {
    *is_accepted = true;
    outcome
}

/// The stage after `input`. `None` where the input doesn't apply.
pub fn next(stage: Stage, input: Input) -> Option<Stage> {
    let mut machine = Lifecycle.uninitialized_state_machine();
    *machine.state_mut() = match stage.status {
        Status::Playing => State::playing(),
        Status::Escalated => State::escalated(),
        Status::Paused => State::paused(stage.paused_while_escalated),
        Status::Finished => State::finished(),
        Status::Aborted => State::aborted(),
    };
    let mut is_accepted = false;
    let mut machine = machine.init_with_context(&mut is_accepted);
    machine.handle_with_context(&input, &mut is_accepted);

    let status = match machine.state() {
        State::Playing {} => Status::Playing,
        State::Escalated {} => Status::Escalated,
        State::Paused { .. } => Status::Paused,
        State::Finished {} => Status::Finished,
        State::Aborted {} => Status::Aborted,
    };
    let paused_while_escalated = matches!(
        machine.state(),
        State::Paused {
            was_escalated: true
        }
    );
    is_accepted.then_some(Stage {
        status,
        paused_while_escalated,
    })
}
