//! From a criterion's flat table to its typed form.

use std::collections::HashMap;
use std::time::Duration;

use serde_json::Value;

use super::criterion_def::{CriterionDef, CriterionType};
use super::resolve::Resolver;
use super::threshold::Threshold;
use super::{Check, Command, Criterion, Expect, FileTest, SchemaSource, compile};
use crate::base::source::Fault;
use crate::base::text;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(600);

impl Resolver<'_> {
    /// `taken` counts the ids in use in the phase.
    pub fn criteria(
        &mut self,
        at: &str,
        defs: &[CriterionDef],
        taken: &mut HashMap<String, u32>,
    ) -> Vec<Criterion> {
        let mut criteria = Vec::new();
        for (index, def) in defs.iter().enumerate() {
            if !self.linting && !def.applies(self.def, self.vars) {
                continue;
            }
            let check = self.check(&format!("{at}criteria/{index}/"), def, taken);
            // An `any_of` whose parts all don't apply asks for nothing.
            let Some(check) =
                check.filter(|check| !matches!(check, Check::AnyOf(parts) if parts.is_empty()))
            else {
                continue;
            };
            let description = def
                .description
                .as_ref()
                .map_or_else(|| describe(&check), |text| self.prose(text));
            let id = def
                .id
                .clone()
                .unwrap_or_else(|| slug(def.description.as_ref().unwrap_or(&description)));
            let uses = *taken
                .entry(id.clone())
                .and_modify(|uses| *uses += 1)
                .or_insert(1);
            criteria.push(Criterion {
                id: if uses == 1 {
                    id
                } else {
                    format!("{id}#{uses}")
                },
                description,
                check,
            });
        }
        criteria
    }

    /// `None` where a fault has been noted; lint notes missing keys.
    fn check(
        &mut self,
        at: &str,
        def: &CriterionDef,
        taken: &mut HashMap<String, u32>,
    ) -> Option<Check> {
        let times = self
            .positive(at, "min_occurrences", def.min_occurrences.as_ref())
            .unwrap_or(1) as usize;
        let pattern = self.pattern(at, "pattern", def.pattern.as_deref());
        let path = def
            .path
            .as_deref()
            .map(|path| self.text(path.trim_start_matches("./")));
        if let Some(path) = path.as_ref().filter(|_| self.linting) {
            self.lint_path(format!("{at}path"), path);
        }
        let file = |test| {
            Some(Check::File {
                path: path.clone()?,
                test,
            })
        };
        match def.kind {
            CriterionType::FileExists => file(FileTest::Exists),
            CriterionType::FileContains => file(FileTest::Contains {
                pattern: pattern?,
                times,
            }),
            CriterionType::FileLineCount => {
                let least = self
                    .number(at, "min_lines", def.min_lines.as_ref())
                    .unwrap_or(0);
                file(FileTest::Lines {
                    least,
                    most: self.number(at, "max_lines", def.max_lines.as_ref()),
                })
            }
            CriterionType::FileSections => file(FileTest::Sections {
                names: self.list(def.sections.as_ref()?),
                times,
            }),
            CriterionType::JsonValid => file(FileTest::Json {
                schema: def
                    .schema
                    .as_ref()
                    .and_then(|schema| self.schema(at, schema)),
            }),
            CriterionType::CommandSuccess | CriterionType::CommandFails => {
                let reject = self.pattern(at, "reject_pattern", def.reject_pattern.as_deref());
                self.command(
                    at,
                    def,
                    Expect::Exit {
                        success: def.kind == CriterionType::CommandSuccess,
                        pattern,
                        reject,
                    },
                )
            }
            CriterionType::MetricThreshold => {
                let written = def.threshold.as_ref()?;
                // Unlike an optional number, this one needs its var.
                self.text(&written.0);
                let threshold = self.parsed(
                    at,
                    "threshold",
                    Some(written),
                    "a comparison such as >= 80",
                    Threshold::parse,
                );
                self.command(
                    at,
                    def,
                    Expect::Metric {
                        pattern: pattern?,
                        threshold: threshold.or(Threshold::parse("0"))?,
                    },
                )
            }
            CriterionType::TestReport => {
                let min_tests = self
                    .number(at, "min_tests", def.min_tests.as_ref())
                    .unwrap_or(1);
                let known_failures = self.list(def.known_failures.as_deref().unwrap_or_default());
                self.command(
                    at,
                    def,
                    Expect::Report {
                        path: path?,
                        min_tests,
                        known_failures,
                    },
                )
            }
            CriterionType::FilesChanged | CriterionType::FilesUnchanged => Some(Check::Changes {
                paths: self.globs(at, "paths", def.paths.as_ref()),
                since: def.since.unwrap_or_default(),
                wanted: def.kind == CriterionType::FilesChanged,
            }),
            CriterionType::ManualApproval => Some(Check::Approval {
                role: def.approver_role.as_deref().map(|role| self.text(role)),
            }),
            CriterionType::AnyOf => Some(Check::AnyOf(self.criteria(
                at,
                def.criteria.as_ref()?,
                taken,
            ))),
        }
    }

    fn command(&mut self, at: &str, def: &CriterionDef, expect: Expect) -> Option<Check> {
        Some(Check::Command(Command {
            line: self.text(def.command.as_ref()?),
            timeout: self
                .duration(at, "timeout", def.timeout.as_ref())
                .unwrap_or(DEFAULT_TIMEOUT),
            repeat: self
                .positive(at, "repeat", def.repeat.as_ref())
                .unwrap_or(1),
            inputs: self.globs(at, "inputs", def.inputs.as_ref()),
            fresh_copy: def.fresh_copy.unwrap_or_default(),
            expect,
        }))
    }

    fn pattern(&mut self, at: &str, key: &str, pattern: Option<&str>) -> Option<String> {
        let pattern = self.text(pattern?);
        if let Some(Err(error)) = self.linting.then(|| compile(&pattern)) {
            self.faults.push(Fault::regex(format!("{at}{key}"), &error));
        }
        Some(pattern)
    }

    fn schema(&mut self, at: &str, schema: &Value) -> Option<SchemaSource> {
        let inline = match schema {
            Value::String(path) if !path.trim_start().starts_with('{') => {
                return Some(SchemaSource::File(self.text(path)));
            }
            Value::String(json) => serde_json::from_str(json).map_err(|error| error.to_string()),
            inline => Ok(inline.clone()),
        };
        let tried = inline.and_then(|schema| {
            match self.linting.then(|| jsonschema::validator_for(&schema)) {
                Some(Err(error)) => Err(error.to_string()),
                _ => Ok(SchemaSource::Inline(schema)),
            }
        });
        tried
            .map_err(|why| {
                self.faults.push(Fault::new(
                    format!("{at}schema"),
                    format!("this is not a JSON Schema: {why}"),
                ))
            })
            .ok()
    }
}

fn describe(check: &Check) -> String {
    match check {
        Check::File { path, .. } => format!("{path} written"),
        Check::Command(command)
            if matches!(command.expect, Expect::Exit { success: false, .. }) =>
        {
            format!("{} fails", command.shown())
        }
        Check::Command(command) => format!("{} passes", command.shown()),
        Check::Changes { wanted: true, .. } => "Files changed".to_owned(),
        Check::Changes { wanted: false, .. } => "Files unchanged".to_owned(),
        Check::Approval { role: Some(role) } => format!("Approval by {role}"),
        Check::Approval { role: None } => "Approval".to_owned(),
        Check::AnyOf(parts) => text::join(parts.iter().map(|part| &part.description), ", or "),
    }
}

fn slug(description: &str) -> String {
    let without_commands = text::join(description.split('`').step_by(2), " command ");
    let words = without_commands
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty());
    text::join(words.take(6), "-").to_lowercase()
}
