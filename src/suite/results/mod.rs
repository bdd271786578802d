//! Reads what test runners report, in each of their formats, into one list of results.

mod cargo_test;
mod collect;
mod go_test;
pub mod junit;
mod reports;
mod test_result;

pub use collect::{collect, summary_count};
pub use reports::Reports;
pub use test_result::{Results, Status, TestId, TestResult, Unloaded, brief};
