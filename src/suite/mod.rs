//! Runs a project's tests, and tests the claims that are made about them.
//!
//! A passing test command says little, since the tests may have been changed to make it pass. So
//! each changed file is split into its code and its test side, and the two are combined in other
//! ways in a scratch copy: the base's tests on the new code, and the new tests on the base's code.
//!
//! - `runners` says, as data, which files and settings are the test side of each test runner.
//! - `probes` asks a runner for the result of each test, and `results` reads the answers.
//! - `source` finds the tests in a file, and splits a change into its two sides.
//! - `scratch` makes the copy and runs the command in it.
//! - `proofs` compares the runs and returns findings. Nothing here writes English for a screen,
//!   apart from the cause of a result that can't be trusted.

mod coverage;
mod files;
mod probes;
mod proofs;
mod results;
mod runners;
mod scratch;
mod scratch_folder;
mod source;
mod suite_run;
mod workspace;

pub use coverage::{Coverage, UncoveredLines, changed_lines_covered};
pub use proofs::{
    Finding, FindingKind, Proof, cut_short, frozen_tests_changed, new_test_fails,
    tests_fail_without_change, tests_intact,
};
pub use results::{Results, Status, TestResult, Unloaded, junit};
pub use runners::is_named_as_test;
pub use scratch::earlier_pass;
pub use scratch_folder::ScratchFolder;
pub use suite_run::{SuiteRun, run};
pub use workspace::{ChangedFile, Suite, Workspace};
