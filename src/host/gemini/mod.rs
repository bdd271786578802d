//! Gemini CLI.
//!
//! It has its own names for events and tools, and counts time-outs in milliseconds. A hook gets a
//! command only as its stub expands it, so each stub expands to the very line that was typed. Since
//! any stub could expand to one of ours, the whole folder of commands is protected.

mod adapter;
mod decode;
mod doctor;
mod encode;
mod file_path;
mod files;
mod install;
mod settings;
mod tools;

pub use adapter::Gemini;
pub use decode::has_own_event_name;
