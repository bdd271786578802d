//! A project's own entry in the program table.

use std::path::Path;

use schemars::JsonSchema;
use serde::Deserialize;

use super::entry::{self, Behavior, Entry, Target};
use super::value::Value;
use super::{Context, read};
use crate::action::{Action, WriteScope};

/// What one program does to files. It takes the place of any built-in entry for the same command.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Program {
    /// The program's bare name, and any subcommands: `mytool`, or `just fmt`.
    name: String,
    /// What it does when no option says otherwise.
    effect: Effect,
    /// Options that take a value, so that the value isn't taken for an operand.
    #[serde(default)]
    value_options: Vec<String>,
    /// Options whose value is a file that it writes.
    #[serde(default)]
    output_options: Vec<String>,
    /// Options that switch `effect` off, so that it only reads: `--check`.
    #[serde(default)]
    read_options: Vec<String>,
    /// Options without which it only reads: `--fix`. For the effects that write.
    #[serde(default)]
    write_options: Vec<String>,
    /// What to run instead, as a sentence. It is shown when a `writes_project` call is refused.
    instead: Option<String>,
    /// Command lines and what they must come to, checked by `phasegate validate`.
    #[serde(default)]
    examples: Examples,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
enum Effect {
    /// It changes no file.
    Reads,
    /// It changes the files and folders that its operands name.
    WritesOperands,
    /// It removes the files and folders that its operands name.
    RemovesOperands,
    /// It changes files that the line doesn't name.
    WritesProject,
    /// It runs the command that follows its options.
    Wraps,
    /// What it does can't be told beforehand.
    Unknown,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
struct Examples {
    /// Lines that change nothing.
    reads: Vec<String>,
    /// Lines that write, to known paths or not.
    writes: Vec<String>,
    /// Lines of unknown effect.
    unknown: Vec<String>,
}

impl Program {
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What is wrong with the entry, and each of its examples that doesn't hold.
    pub fn faults(&self) -> Vec<String> {
        let mut faults = Vec::new();
        if self
            .name
            .split_whitespace()
            .next()
            .is_none_or(|program| program.contains('/'))
        {
            faults
                .push("`name` must start with a program's bare name, without a folder".to_owned());
        }
        if !self.write_options.is_empty() && !matches!(self.behavior(), (Behavior::Write, _)) {
            faults.push("`write_options` needs an `effect` that writes".to_owned());
        }
        let options = [
            &self.value_options,
            &self.output_options,
            &self.read_options,
            &self.write_options,
        ];
        let odd = options
            .into_iter()
            .flatten()
            .filter(|option| !option.starts_with('-') || option.contains(' '));
        faults.extend(
            odd.map(|option| {
                format!("`{option}` is not an option: write it as `-o` or `--output`")
            }),
        );
        let Examples {
            reads,
            writes,
            unknown,
        } = &self.examples;
        for (wanted, lines) in [("reads", reads), ("writes", writes), ("unknown", unknown)] {
            let wrong = lines
                .iter()
                .map(|line| (line, self.kind_of(line)))
                .filter(|(_, found)| *found != wanted);
            faults.extend(wrong.map(|(line, found)| {
                format!("`{line}` is listed under `{wanted}`, but counts as `{found}`")
            }));
        }
        faults
    }

    fn kind_of(&self, line: &str) -> &'static str {
        let context = Context {
            cwd: Path::new("/project"),
            home: None,
            programs: std::slice::from_ref(self),
            marker_variables: &[],
        };
        match read(line, &context) {
            Ok(actions)
                if actions.iter().any(|action| {
                    matches!(action, Action::Write { .. } | Action::UnnamedWrite { .. })
                }) =>
            {
                "writes"
            }
            Ok(actions) if !actions.iter().any(Action::has_unknown_effect) => "reads",
            _ => "unknown",
        }
    }

    /// The arguments after this entry's subcommands, if it is the entry for the command.
    pub(super) fn after<'a>(&self, program: &str, args: &'a [Value]) -> Option<&'a [Value]> {
        let mut words = self.name.split_whitespace();
        (words.next()? == program).then_some(())?;
        words.try_fold(args, |args, word| {
            args.split_first()
                .filter(|(arg, _)| arg.is(word))
                .map(|(_, rest)| rest)
        })
    }

    fn behavior(&self) -> (Behavior<'static>, Target) {
        match self.effect {
            Effect::Reads => (Behavior::Read, Target::Project),
            Effect::WritesOperands => (Behavior::Write, Target::OperandsOrProject),
            Effect::RemovesOperands => (Behavior::Write, Target::EachOperand(WriteScope::Removal)),
            Effect::WritesProject => (Behavior::Write, Target::Project),
            Effect::Wraps => (Behavior::Wrap(0), Target::Project),
            Effect::Unknown => (Behavior::Unknown, Target::Project),
        }
    }

    pub(super) fn with_entry<T>(&self, apply: impl FnOnce(&Entry) -> T) -> T {
        let [value_options, outputs, reads_with, writes_with] = [
            &self.value_options,
            &self.output_options,
            &self.read_options,
            &self.write_options,
        ]
        .map(|list| list.join(" "));
        let (behavior, target) = self.behavior();
        let behavior = if matches!(behavior, Behavior::Write) && !writes_with.is_empty() {
            Behavior::Read
        } else {
            behavior
        };
        let base = entry::reads(&self.name)
            .value_options(&value_options)
            .output_options(&outputs);
        let entry = Entry {
            behavior,
            target,
            instead: self.instead.as_deref().unwrap_or(base.instead),
            ..base
        };
        apply(&entry.reads_with(&reads_with).writes_with(&writes_with))
    }
}
