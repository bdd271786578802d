//! phasegate makes a coding agent follow a workflow of phases and gates, through Claude Code's hooks.
//!
//! Its contract is the command line and the file formats, so the library exports one entry point, [`main`].

#[allow(dead_code, unused_imports)]
mod action;
mod base;
mod budget;
mod checkout;
mod cli;
#[allow(dead_code, unused_imports)]
mod game;
mod gate;
mod hook;
mod host;
#[allow(dead_code, unused_imports)]
mod manifest;
mod policy;
mod project;
mod render;
mod rules;
mod run;
mod shell;
mod stats;
mod verb;
mod watch;

pub use cli::main;
