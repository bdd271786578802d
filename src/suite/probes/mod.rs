//! Asks test runners for the result of each test, without knowing which runner a command starts.
//!
//! A command may reach its runner through npm, uv, make or a script, so its text is left alone.
//! Instead, small scripts are put where the runner will meet them: on `PYTHONPATH`, in
//! `NODE_OPTIONS`, and on the `PATH` in front of `cargo` and `go`. They write to the folder that
//! `PHASEGATE_RESULTS` names.

mod probe;

pub use probe::{Selection, attach, keep_uv_from_installing};
