//! The claims that are tested, each by comparing runs of the tests.

mod comparison;
mod cut_rows;
mod cut_short;
mod excuses;
mod finding;
mod flaky;
mod frozen;
mod intact;
mod new_test;
mod presence;
mod replay;
mod test_index;
mod trust;
mod unnamed;
mod without_change;

pub use cut_short::cut_short;
pub use finding::{Finding, FindingKind, Proof};
pub use frozen::frozen_tests_changed;
pub use intact::tests_intact;
pub use new_test::new_test_fails;
pub use without_change::tests_fail_without_change;
