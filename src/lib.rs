//! phasegate makes a coding agent follow a workflow of phases and gates, through Claude Code's hooks.
//!
//! Its contract is the command line and the file formats, so the library exports one entry point, [`main`].

mod action;
mod base;
mod budget;
mod cli;
mod config;
mod game;
mod gate;
mod hook;
mod host;
mod policy;
mod process;
mod project;
mod report;
mod rules;
mod run;
mod shell;
mod stats;
mod tree;
mod verb;
mod watch;

pub use cli::main;
