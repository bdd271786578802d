//! Codex, Gemini CLI and Copilot CLI, played with payloads that were captured from them.
//!
//! Claude Code is the host of all the other tests. `tests/real` runs the clients themselves.

mod agent;
mod bad_input;
mod codex;
mod copilot;
mod every_host;
mod gemini;
mod patches;
mod replies;
mod setup;
