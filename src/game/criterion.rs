use std::time::Duration;

use regex::{Regex, RegexBuilder};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::threshold::Threshold;
use crate::base::globs::Globs;

#[derive(Clone, Debug, PartialEq)]
pub struct Criterion {
    /// Unique in its phase.
    pub id: String,
    pub description: String,
    pub check: Check,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Check {
    File {
        path: String,
        test: FileTest,
    },
    Command(Command),
    Changes {
        paths: Option<Globs>,
        since: Since,
        wanted: bool,
    },
    Approval {
        role: Option<String>,
    },
    AnyOf(Vec<Criterion>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum FileTest {
    Exists,
    Contains { pattern: String, times: usize },
    Lines { least: usize, most: Option<usize> },
    Sections { names: Vec<String>, times: usize },
    Json { schema: Option<SchemaSource> },
}

#[derive(Clone, Debug, PartialEq)]
pub enum SchemaSource {
    File(String),
    Inline(serde_json::Value),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Command {
    pub line: String,
    pub timeout: Duration,
    pub repeat: u32,
    pub inputs: Option<Globs>,
    pub fresh_copy: bool,
    pub expect: Expect,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Expect {
    Exit {
        success: bool,
        pattern: Option<String>,
        reject: Option<String>,
    },
    Metric {
        pattern: String,
        threshold: Threshold,
    },
    Report {
        path: String,
        min_tests: usize,
        known_failures: Vec<String>,
    },
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Since {
    #[default]
    Phase,
    Run,
}

/// A game's pattern. `^` and `$` match at each line.
pub fn compile(pattern: &str) -> Result<Regex, regex::Error> {
    RegexBuilder::new(pattern).multi_line(true).build()
}

impl Criterion {
    pub fn with_parts(&self) -> Vec<&Self> {
        let parts = if let Check::AnyOf(parts) = &self.check {
            parts.as_slice()
        } else {
            &[]
        };
        std::iter::once(self)
            .chain(parts.iter().flat_map(Self::with_parts))
            .collect()
    }

    pub fn takes_approval(&self) -> bool {
        self.with_parts()
            .iter()
            .any(|part| matches!(part.check, Check::Approval { .. }))
    }

    pub fn runs_command(&self) -> bool {
        self.with_parts()
            .iter()
            .any(|part| matches!(part.check, Check::Command(_)))
    }

    /// Whether a write to `path` bears on this criterion.
    pub fn names(&self, path: &str) -> bool {
        self.with_parts().iter().any(|part| match &part.check {
            Check::File { path: named, .. } => {
                Globs::new([named.to_lowercase()]).matches(&path.to_lowercase())
            }
            Check::Changes { paths, .. } => paths.as_ref().is_none_or(|paths| paths.matches(path)),
            _ => false,
        })
    }
}

impl Check {
    /// Exactly what would satisfy it.
    pub fn wants(&self) -> String {
        match self {
            Self::File { path, test } => format!("{path} {}", test.wants()),
            Self::Command(command) => command.wants(),
            Self::Changes {
                paths,
                since,
                wanted,
            } => {
                let what = paths
                    .as_ref()
                    .map_or("the code".to_owned(), Globs::to_string);
                format!(
                    "{} change to {what} since the {} began",
                    if *wanted { "a" } else { "no" },
                    since.noun()
                )
            }
            Self::Approval { role: Some(role) } => format!("a person's approval, as {role}"),
            Self::Approval { role: None } => "a person's approval".to_owned(),
            Self::AnyOf(parts) => {
                crate::base::text::join(parts.iter().map(|part| part.check.wants()), "; or ")
            }
        }
    }
}

impl Since {
    pub fn noun(self) -> &'static str {
        if self == Self::Run { "run" } else { "phase" }
    }
}

impl FileTest {
    /// `"Root Cause" or "Hypothesis"`.
    pub fn quote_section(name: &str) -> String {
        crate::base::text::join(
            name.split('|').map(|name| format!("\"{}\"", name.trim())),
            " or ",
        )
    }

    fn wants(&self) -> String {
        match self {
            Self::Exists => "written, and not blank".to_owned(),
            Self::Contains { pattern, times: 1 } => format!("with a match for /{pattern}/"),
            Self::Contains { pattern, times } => format!("with {times} matches for /{pattern}/"),
            Self::Lines { least, most: None } => format!("with at least {least} lines"),
            Self::Lines {
                least,
                most: Some(most),
            } => format!("with {least} to {most} lines"),
            Self::Sections { names, times } => {
                let section = |name: &String| match times {
                    1 => format!("a {} section", Self::quote_section(name)),
                    _ => format!("{times} {} sections", Self::quote_section(name)),
                };
                format!(
                    "with {} (a heading with text under it)",
                    crate::base::text::join(names.iter().map(section), " and ")
                )
            }
            Self::Json { schema: None } => "with valid JSON".to_owned(),
            Self::Json {
                schema: Some(SchemaSource::File(path)),
            } => {
                format!("with JSON that fits the schema in {path}")
            }
            Self::Json {
                schema: Some(SchemaSource::Inline(schema)),
            } => {
                format!("with JSON that fits this schema: {schema}")
            }
        }
    }
}

impl Command {
    /// The line, short enough for a message.
    pub fn shown(&self) -> String {
        format!(
            "`{}`",
            crate::base::text::clip(&crate::base::text::one_line(&self.line), 120)
        )
    }

    fn wants(&self) -> String {
        let outcome = match &self.expect {
            Expect::Exit {
                success, pattern, ..
            } => {
                // A long pattern says less than the criterion's description does.
                let output = pattern.iter().map(|pattern| match pattern.len() {
                    ..=80 => format!(", with output that matches /{pattern}/"),
                    _ => ", with the expected kind of output".to_owned(),
                });
                format!(
                    "{}{}",
                    if *success { "passes" } else { "fails" },
                    output.collect::<String>()
                )
            }
            Expect::Metric { pattern, threshold } => {
                format!("prints a figure {threshold}, found by /{pattern}/")
            }
            Expect::Report {
                path, min_tests, ..
            } => {
                format!("writes {path}, with {min_tests} or more tests run and no new failure")
            }
        };
        let runs = match (self.repeat, &self.expect) {
            (1, _) => String::new(),
            (runs, Expect::Exit { success: false, .. }) => format!(", in one of {runs} runs"),
            (runs, _) => format!(", {runs} times in a row"),
        };
        format!("{} {outcome}{runs}", self.shown())
    }
}
