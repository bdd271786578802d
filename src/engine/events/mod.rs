//! What each of a host's events leads to.
//!
//! `dispatch.rs` is the way in. It hands the event to the file that is named for it, and logs the
//! outcome. The other files hold steps that several events share.

mod after_call;
mod before_call;
mod briefing;
mod budget_checks;
mod by_default;
mod command;
mod commits;
mod context;
mod dispatch;
mod elsewhere;
mod for_person;
mod forgotten_files;
mod person_only;
mod pre_images;
mod prompt;
mod rule_checks;
mod session_start;
mod settings_change;
mod setup_changes;
mod stop;
mod touched_files;
mod turn;
mod untested;

pub use dispatch::{explain, handle};
