//! Plays a game's scenarios in a scratch project, for `test`, `demo` and `doctor`.
//!
//! Nothing is simulated but the agent. Each step goes through a real `phasegate hook` process, with
//! the payloads that Claude Code would send, and a step that is let through really happens.

mod def;
mod player;
mod stage;

#[cfg(test)]
pub use def::Scenarios;
pub use player::{play, scripts};
pub use stage::Stage;
