//! Which status follows which. The machine has no actions: it is rebuilt from `state.json` for every input.

use statig::prelude::*;

use super::Status;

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
}

struct Lifecycle;

#[state_machine(initial = "State::playing()")]
impl Lifecycle {
    #[state(superstate = "active")]
    fn playing(context: &mut bool, event: &Input) -> Outcome<State> {
        match event {
            Input::Advance => take(context, State::playing()),
            Input::Complete => take(context, State::finished()),
            Input::Escalate => take(context, State::escalated()),
            Input::Pause => take(context, State::paused(false)),
            _ => Super,
        }
    }

    #[state(superstate = "active")]
    fn escalated(context: &mut bool, event: &Input) -> Outcome<State> {
        match event {
            Input::Resume => take(context, State::playing()),
            Input::Pause => take(context, State::paused(true)),
            _ => Super,
        }
    }

    #[superstate]
    fn active(context: &mut bool, event: &Input) -> Outcome<State> {
        match event {
            Input::Redirect => take(context, State::playing()),
            Input::Finish => take(context, State::finished()),
            Input::Abort => take(context, State::aborted()),
            _ => Handled,
        }
    }

    #[state]
    fn paused(was_escalated: &mut bool, context: &mut bool, event: &Input) -> Outcome<State> {
        match event {
            Input::Resume => take(
                context,
                if *was_escalated {
                    State::escalated()
                } else {
                    State::playing()
                },
            ),
            Input::Abort => take(context, State::aborted()),
            _ => Handled,
        }
    }

    #[state]
    fn finished() -> Outcome<State> {
        Handled
    }

    #[state]
    fn aborted() -> Outcome<State> {
        Handled
    }
}

fn take(taken: &mut bool, next: State) -> Outcome<State> {
    *taken = true;
    Transition(next)
}

/// The status after `input`, and whether it is a pause that remembers an escalation. `None` where it doesn't apply.
pub fn next(status: Status, paused_while_escalated: bool, input: Input) -> Option<(Status, bool)> {
    let mut machine = Lifecycle.uninitialized_state_machine();
    *machine.state_mut() = match status {
        Status::Playing => State::playing(),
        Status::Escalated => State::escalated(),
        Status::Paused => State::paused(paused_while_escalated),
        Status::Finished => State::finished(),
        Status::Aborted => State::aborted(),
    };
    let mut taken = false;
    let mut machine = machine.init_with_context(&mut taken);
    machine.handle_with_context(&input, &mut taken);
    taken.then(|| match machine.state() {
        State::Playing {} => (Status::Playing, false),
        State::Escalated {} => (Status::Escalated, false),
        State::Paused { was_escalated } => (Status::Paused, *was_escalated),
        State::Finished {} => (Status::Finished, false),
        State::Aborted {} => (Status::Aborted, false),
    })
}
