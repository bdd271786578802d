//! Tests through the built binary, on real files, git and processes.
#![cfg(unix)]

mod architecture;
mod authoring;
mod budget;
mod check;
mod checkout;
mod checkpoints;
mod commands;
mod commits;
mod crashes;
mod criteria;
mod dead_ends;
mod durability;
mod evidence;
mod hosts;
mod install;
mod payloads;
mod proofs;
mod protection;
mod released;
mod reports;
mod rules;
mod runners;
mod sandbox;
mod shell;
mod shortcuts;
mod stop;
mod ulysses;
mod verbs;
mod watch;
mod worktrees;
