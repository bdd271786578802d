use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::action::Action;
use crate::base::globs::{self, Globs};
use crate::base::platform;
use crate::base::scalar::{Scalar, Strings};
use crate::base::source::Fault;

/// A check on what the agent writes or runs. It has one of `pattern`, `commands` and `script`.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    pub id: String,
    /// Globs, as in `.gitignore`. The default is every file.
    #[serde(default)]
    pub files: Strings,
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
    #[serde(skip)]
    pub(super) compiled: std::cell::OnceCell<regex::Regex>,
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
        ["strict", "block", "warn", "nudge", "info", "diagnostic"][self as usize]
    }
}

impl Rule {
    pub fn refuses(&self) -> bool {
        matches!(self.severity, Severity::Strict | Severity::Block)
            || self.severity == Severity::Diagnostic && self.blocking
    }

    /// When the rule speaks: in time to refuse, or else once the change has landed.
    pub fn timing(&self) -> RuleTiming {
        self.on
            .unwrap_or(if self.refuses() || !self.commands.is_empty() {
                RuleTiming::Before
            } else {
                RuleTiming::After
            })
    }

    pub fn applies_to(&self, path: &str) -> bool {
        // The manifest holds each rule's own pattern and examples.
        self.commands.is_empty()
            && if self.files.is_empty() {
                path != "phasegate.toml"
            } else {
                Globs::anywhere(&*self.files).matches(path)
            }
    }

    pub fn matches_command(&self, actions: &[Action]) -> bool {
        actions.iter().any(|action| matches!(action, Action::Command(command) if self.commands.iter().any(|pattern| command.matches(pattern))))
    }

    pub(super) fn time_limit(&self) -> Option<std::time::Duration> {
        self.timeout
            .as_ref()
            .map_or(Some(std::time::Duration::from_secs(10)), |limit| {
                crate::base::scalar::duration(&limit.0)
            })
    }

    /// What is wrong with its form. Cheap enough for every load.
    pub fn form_fault(&self, index: usize) -> Option<Fault> {
        let fault =
            |key: &str, message: String| Some(Fault::new(format!("rule/{index}/{key}"), message));
        let kinds = [
            self.pattern.is_some(),
            !self.commands.is_empty(),
            self.script.is_some(),
        ];
        if self.id.is_empty() || self.id.contains(char::is_whitespace) {
            fault(
                "id",
                "a rule's id is one word, since escapes name it".to_owned(),
            )
        } else if kinds.iter().filter(|given| **given).count() != 1 {
            fault(
                "id",
                format!(
                    "rule `{}` needs exactly one of `pattern`, `commands` and `script`",
                    self.id
                ),
            )
        } else if self.script.is_none() && (self.on.is_some() || self.timeout.is_some()) {
            fault(
                if self.on.is_some() { "on" } else { "timeout" },
                "only a rule with a `script` takes this key".to_owned(),
            )
        } else if self.time_limit().is_none() {
            fault("timeout", "this is not a duration such as 5s".to_owned())
        } else {
            fault(
                "files",
                self.files.iter().find_map(|glob| globs::fault(glob))?,
            )
        }
    }

    /// What is wrong with its pattern, its examples or its script. `read` gives a shell line's actions.
    pub fn faults(
        &self,
        index: usize,
        root: &Path,
        read: impl Fn(&str) -> Vec<Action>,
    ) -> Vec<Fault> {
        let at = |key: &str| format!("rule/{index}/{key}");
        if let Some(script) = &self.script {
            let path = root.join(script);
            let fault = Fault::new(
                at("script"),
                format!("the script {script} of rule `{}` does not exist", self.id),
            );
            let not_executable = Fault::new(
                at("script"),
                format!(
                    "the script {script} of rule `{}` is not executable",
                    self.id
                ),
            );
            return match (path.exists(), platform::is_executable(&path)) {
                (false, _) => vec![
                    fault.help("its path starts at the project's root, and takes no arguments"),
                ],
                (true, false) => {
                    vec![not_executable.help(format!(
                        "chmod +x {}",
                        shlex::try_quote(script).unwrap_or_default()
                    ))]
                }
                (true, true) => Vec::new(),
            };
        }
        let regex = match self.pattern.as_deref().map(regex::Regex::new).transpose() {
            Ok(regex) => regex,
            Err(error) => return vec![Fault::regex(at("pattern"), &error)],
        };
        let finds = |example: &str| match &regex {
            Some(regex) => example.lines().any(|line| regex.is_match(line)),
            None => self.matches_command(&read(example)),
        };
        let mut faults = Vec::new();
        for (key, examples, wanted, verb) in [
            ("matches", &self.matches, true, "doesn't match"),
            ("ignores", &self.ignores, false, "matches"),
        ] {
            for (position, example) in examples
                .iter()
                .enumerate()
                .filter(|(_, example)| finds(example) != wanted)
            {
                faults.push(Fault::new(
                    at(&format!("{key}/{position}")),
                    format!(
                        "rule `{}` {verb} \"{example}\", against its `{key}`",
                        self.id
                    ),
                ));
            }
        }
        faults
    }
}
