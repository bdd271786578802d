//! A criterion as a game file has it: one flat table, so that an error can point at its very key.

use std::borrow::Cow;
use std::collections::BTreeMap;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Since, Vars};
use crate::base::scalar::{Scalar, Strings};

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(transform = require_keys_by_type)]
pub struct CriterionDef {
    #[serde(rename = "type")]
    pub kind: CriterionType,
    /// Names the criterion in JSON output.
    pub id: Option<String>,
    /// Names the criterion to people and to the model.
    pub description: Option<String>,
    /// The criterion applies only while each var has one of these values, or is set (`true`) or unset (`false`).
    pub when: Option<BTreeMap<String, Condition>>,
    /// A file, or a glob of which any one match will do.
    pub path: Option<String>,
    /// A regular expression. For `metric_threshold`, its first group captures the number.
    pub pattern: Option<String>,
    /// A regular expression that the command's output must not match.
    pub reject_pattern: Option<String>,
    pub min_occurrences: Option<Scalar>,
    pub min_lines: Option<Scalar>,
    pub max_lines: Option<Scalar>,
    /// Section names; `A|B` takes either.
    pub sections: Option<Strings>,
    /// A JSON Schema, or the path of one.
    pub schema: Option<Value>,
    /// A shell line, run at the root by `check`.
    pub command: Option<String>,
    /// A duration, or seconds. The default is ten minutes.
    pub timeout: Option<Scalar>,
    /// How many runs must all pass; for `command_fails`, how many runs it has to fail once.
    pub repeat: Option<Scalar>,
    /// Globs of the files that a pass is bound to. The default is all the code.
    pub inputs: Option<Strings>,
    /// Whether the command runs in a throw-away copy of the checkout, which lacks all that git ignores.
    pub fresh_copy: Option<bool>,
    /// A comparison, such as `>= 80`.
    pub threshold: Option<Scalar>,
    pub min_tests: Option<Scalar>,
    /// Names of tests that may fail, or globs over them.
    pub known_failures: Option<Strings>,
    /// Globs. The default is all the code.
    pub paths: Option<Strings>,
    pub since: Option<Since>,
    pub approver_role: Option<String>,
    pub criteria: Option<Vec<CriterionDef>>,
}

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

type Keys = &'static [&'static str];

/// Each type's required keys and its optional ones.
const KEYS: [(CriterionType, Keys, Keys); 13] = [
    (CriterionType::FileExists, &["path"], &[]),
    (
        CriterionType::FileContains,
        &["path", "pattern"],
        &["min_occurrences"],
    ),
    (
        CriterionType::FileLineCount,
        &["path"],
        &["min_lines", "max_lines"],
    ),
    (
        CriterionType::FileSections,
        &["path", "sections"],
        &["min_occurrences"],
    ),
    (CriterionType::JsonValid, &["path"], &["schema"]),
    (
        CriterionType::CommandSuccess,
        &["command"],
        &["pattern", "reject_pattern"],
    ),
    (
        CriterionType::CommandFails,
        &["command"],
        &["pattern", "reject_pattern"],
    ),
    (
        CriterionType::MetricThreshold,
        &["command", "pattern", "threshold"],
        &[],
    ),
    (
        CriterionType::TestReport,
        &["command", "path"],
        &["min_tests", "known_failures"],
    ),
    (CriterionType::FilesChanged, &[], &["paths", "since"]),
    (CriterionType::FilesUnchanged, &[], &["paths", "since"]),
    (CriterionType::ManualApproval, &[], &["approver_role"]),
    (CriterionType::AnyOf, &["criteria"], &[]),
];

impl CriterionType {
    /// The keys that this type needs, and all that it takes.
    pub fn keys(self) -> (Keys, Vec<&'static str>) {
        let (_, required, optional) = KEYS
            .into_iter()
            .find(|(kind, ..)| *kind == self)
            .unwrap_or((self, &[], &[]));
        let of_commands: Keys = if required.contains(&"command") {
            &["timeout", "repeat", "inputs", "fresh_copy"]
        } else {
            &[]
        };
        (
            required,
            [
                required,
                optional,
                of_commands,
                &["type", "id", "description", "when"],
            ]
            .concat(),
        )
    }
}

fn require_keys_by_type(schema: &mut Schema) {
    let rule = |(kind, ..): (CriterionType, Keys, Keys)| {
        let (required, all) = kind.keys();
        json!({
            "if": { "properties": { "type": { "const": kind } } },
            "then": { "required": required, "propertyNames": { "enum": all } },
        })
    };
    schema.insert("allOf".to_owned(), KEYS.map(rule).into());
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected true, false or a list of values")]
pub enum Condition {
    Set(bool),
    OneOf(Strings),
}

impl JsonSchema for Condition {
    fn schema_name() -> Cow<'static, str> {
        "Condition".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({ "anyOf": [{ "type": "boolean" }, generator.subschema_for::<Strings>()] })
    }
}

impl CriterionDef {
    pub fn applies(&self, game: &super::GameDef, vars: &Vars) -> bool {
        self.when
            .iter()
            .flatten()
            .all(|(name, condition)| match condition {
                Condition::Set(wanted) => {
                    let is_off = |value: &str| {
                        value == "false" && game.vars.get(name).is_some_and(|var| var.is_switch())
                    };
                    vars.get(name).is_some_and(|value| !is_off(value)) == *wanted
                }
                Condition::OneOf(values) => vars
                    .get(name)
                    .is_some_and(|value| values.iter().any(|v| v.eq_ignore_ascii_case(value))),
            })
    }
}
