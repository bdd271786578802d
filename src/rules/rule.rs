//! A `[[rule]]` table of the manifest: what it looks for, in which files, and how strictly.
//!
//! The doc comments on the types and their fields are the descriptions in the published JSON
//! Schema.

use std::cell::OnceCell;
use std::path::Path;
use std::time::Duration;

use regex::Regex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::action::Action;
use crate::base::globs::Globs;
use crate::base::names::MANIFEST;
use crate::base::paths;
use crate::base::scalar::{self, Scalar, Strings};

const DEFAULT_SCRIPT_TIMEOUT: Duration = Duration::from_secs(10);

/// A check on what the agent writes or runs. It has one of `pattern`, `commands` and `script`, or
/// else only `files`, and is then about any write, move or removal of those.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    pub id: String,
    /// Globs, as in `.gitignore`. The default is every file.
    #[serde(default)]
    pub files: Strings,
    /// Whether a rule with only `files` is also about a call that names one in order to read it.
    #[serde(default)]
    pub reads: bool,
    /// A regular expression, tried on each added line.
    pub pattern: Option<String>,
    /// Commands such as `git push -f`, seen through wrappers; options may stand anywhere.
    #[serde(default)]
    pub commands: Strings,
    /// A program that gets the event on stdin and reports by failing.
    pub script: Option<String>,
    /// How long a script may take. The default is ten seconds.
    pub timeout: Option<Scalar>,
    /// When a script runs. The default is `before` for a refusing rule and `after` for any other.
    pub on: Option<RuleTiming>,
    #[serde(default)]
    pub severity: Severity,
    /// Whether a `diagnostic` refuses the call.
    #[serde(default)]
    pub blocking: bool,
    pub message: Option<String>,
    /// What replaces a match. Where the pattern has groups, `$1` stands for the first.
    pub fix: Option<String>,
    /// Lines that the rule must find, checked by `validate`.
    #[serde(default)]
    pub matches: Strings,
    /// Lines that the rule must leave alone, checked by `validate`.
    #[serde(default)]
    pub ignores: Strings,
    /// Whether it comes from the user's own manifest.
    #[serde(skip)]
    pub is_users: bool,
    #[serde(skip)]
    compiled: OnceCell<Regex>,
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// Refused, with no escape.
    Strict,
    /// Refused, unless the line or the one above says `allow: <id> <reason>`.
    #[default]
    Block,
    /// The person decides whether the call runs.
    Ask,
    /// Goes through; the model gets the message.
    Warn,
    /// Goes through; the model gets the message, marked as a nudge.
    Nudge,
    /// Goes through; only logged.
    Info,
    /// The model gets an LSP diagnostic.
    Diagnostic,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum RuleTiming {
    Before,
    After,
}

impl Severity {
    pub fn word(self) -> &'static str {
        match self {
            Self::Strict => "strict",
            Self::Block => "block",
            Self::Ask => "ask",
            Self::Warn => "warn",
            Self::Nudge => "nudge",
            Self::Info => "info",
            Self::Diagnostic => "diagnostic",
        }
    }
}

impl Rule {
    pub fn refuses(&self) -> bool {
        match self.severity {
            Severity::Strict | Severity::Block => true,
            Severity::Diagnostic => self.blocking,
            Severity::Ask | Severity::Warn | Severity::Nudge | Severity::Info => false,
        }
    }

    /// When the rule is applied: in time to refuse the call, or else once the change has landed.
    pub fn timing(&self) -> RuleTiming {
        match self.on {
            Some(timing) => timing,
            None if self.refuses() || self.severity == Severity::Ask => RuleTiming::Before,
            None if !self.commands.is_empty() || self.is_about_paths() => RuleTiming::Before,
            None => RuleTiming::After,
        }
    }

    /// Whether the rule judges edits of this file.
    pub fn applies_to(&self, path: &str) -> bool {
        if !self.commands.is_empty() || self.is_about_paths() {
            return false;
        }
        if self.files.is_empty() {
            // The manifest holds the rule's own pattern and examples, which would always match.
            return path != MANIFEST;
        }
        Globs::anywhere(self.files.iter()).matches(path)
    }

    /// Whether it is about its files as such, and not about what is written in them.
    pub fn is_about_paths(&self) -> bool {
        self.pattern.is_none() && self.commands.is_empty() && self.script.is_none()
    }

    /// Whether a rule about paths covers a file, which is given from the root or else in full.
    /// Letter case is ignored, since many file systems ignore it. Outside the project only the user's
    /// own rules hold, and globs that start in the home folder.
    pub fn guards(&self, name: &str, home: Option<&Path>) -> bool {
        let is_outside = Path::new(name).is_absolute();
        let below_home = home.and_then(|home| paths::relative(home, Path::new(name)));
        let globs = self.files.iter().map(|glob| glob.to_lowercase());
        let (of_home, others): (Vec<_>, Vec<_>) = globs.partition(|glob| glob.starts_with("~/"));
        let is_of_home =
            |below| Globs::anywhere(of_home).matches(&format!("~/{below}").to_lowercase());
        let name = name.trim_start_matches('/').to_lowercase();
        below_home.is_some_and(is_of_home)
            || (self.is_users || !is_outside) && Globs::anywhere(others).matches(&name)
    }

    pub fn matches_command(&self, actions: &[Action]) -> bool {
        actions.iter().any(|action| match action {
            Action::Command(command) => self.commands.iter().any(|listed| command.matches(listed)),
            _ => false,
        })
    }

    /// How long its script may run. `None` when `timeout` is not a duration.
    pub(super) fn time_limit(&self) -> Option<Duration> {
        match &self.timeout {
            Some(Scalar(limit)) => scalar::duration(limit),
            None => Some(DEFAULT_SCRIPT_TIMEOUT),
        }
    }

    /// Its pattern, which is compiled on first use.
    pub(super) fn regex(&self) -> Result<&Regex, regex::Error> {
        if let Some(regex) = self.compiled.get() {
            return Ok(regex);
        }
        let regex = Regex::new(self.pattern.as_deref().unwrap_or_default())?;
        Ok(self.compiled.get_or_init(|| regex))
    }
}
