//! A project's rules about what the agent writes and runs.
//!
//! A [`Rule`] has a pattern, a list of commands or a script. [`RuleResults`] applies rules to the
//! [`Edit`]s of a call or to its shell line, and collects a [`Finding`] for each violation. Only
//! the lines that an edit adds are judged, so old code never blocks new work.

mod edit;
mod escape;
mod finding;
mod notebook;
mod pattern;
mod prefilter;
mod results;
mod rule;
mod script;
mod validate;

pub use edit::Edit;
pub use finding::{Finding, apply_fixes};
pub use notebook::cell_source;
pub use results::RuleResults;
pub use rule::{Rule, RuleTiming, Severity};
pub use script::ScriptContext;
