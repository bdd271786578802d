//! Codex CLI.
//!
//! Its payloads are much like Claude Code's, but it edits files only by patches, and it has no slash
//! commands of the user's. Ours are skills, typed with `$`. It runs no hook until the person has
//! trusted both the folder and that very hook entry.

mod adapter;
mod app_server;
mod decode;
mod doctor;
mod encode;
mod files;
mod install;
mod settings;
mod tools;

pub use adapter::Codex;
pub use files::SKILLS_FOLDER;
