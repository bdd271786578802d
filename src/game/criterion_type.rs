//! The types of criteria that a game file can name, and the keys that go with each.
//!
//! Lint and the JSON Schema both read the keys from here, so they can't disagree.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum CriterionType {
    FileExists,
    FileContains,
    FileLineCount,
    FileSections,
    JsonValid,
    CommandSuccess,
    CommandFails,
    MetricThreshold,
    TestReport,
    FilesChanged,
    FilesUnchanged,
    ManualApproval,
    AnyOf,
}

/// The keys that every criterion takes.
const COMMON_KEYS: &[&str] = &["type", "id", "description", "when"];

/// The keys that every criterion with a `command` takes.
const COMMAND_KEYS: &[&str] = &["timeout", "repeat", "inputs", "fresh_copy"];

impl CriterionType {
    pub const ALL: [Self; 13] = [
        Self::FileExists,
        Self::FileContains,
        Self::FileLineCount,
        Self::FileSections,
        Self::JsonValid,
        Self::CommandSuccess,
        Self::CommandFails,
        Self::MetricThreshold,
        Self::TestReport,
        Self::FilesChanged,
        Self::FilesUnchanged,
        Self::ManualApproval,
        Self::AnyOf,
    ];

    pub fn required_keys(self) -> &'static [&'static str] {
        match self {
            Self::FileExists | Self::FileLineCount | Self::JsonValid => &["path"],
            Self::FileContains => &["path", "pattern"],
            Self::FileSections => &["path", "sections"],
            Self::CommandSuccess | Self::CommandFails => &["command"],
            Self::MetricThreshold => &["command", "pattern", "threshold"],
            Self::TestReport => &["command", "path"],
            Self::FilesChanged | Self::FilesUnchanged | Self::ManualApproval => &[],
            Self::AnyOf => &["criteria"],
        }
    }

    fn optional_keys(self) -> &'static [&'static str] {
        match self {
            Self::FileExists | Self::MetricThreshold | Self::AnyOf => &[],
            Self::FileContains | Self::FileSections => &["min_occurrences"],
            Self::FileLineCount => &["min_lines", "max_lines"],
            Self::JsonValid => &["schema"],
            Self::CommandSuccess | Self::CommandFails => &["pattern", "reject_pattern"],
            Self::TestReport => &["min_tests", "known_failures"],
            Self::FilesChanged | Self::FilesUnchanged => &["paths", "since"],
            Self::ManualApproval => &["approver_role"],
        }
    }

    /// All the keys that this type takes, the required ones first.
    pub fn allowed_keys(self) -> Vec<&'static str> {
        let mut keys = [self.required_keys(), self.optional_keys()].concat();
        if keys.contains(&"command") {
            keys.extend(COMMAND_KEYS);
        }
        keys.extend(COMMON_KEYS);
        keys
    }
}
