//! A project's own entry in the program table, as `[[program]]` in the manifest gives it.
//!
//! This is only the data. `dispatch` makes a row of it when a line runs the program, and
//! `program_faults` checks it. The comments on the fields also go into the manifest's JSON schema.

use schemars::JsonSchema;
use serde::Deserialize;

use super::value::Value;

/// What one program does to files. It takes the place of any built-in entry for the same command.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Program {
    /// The program's bare name, and any subcommands: `mytool`, or `just fmt`.
    name: String,
    /// What it does when no option says otherwise.
    pub(super) effect: Effect,
    /// Options that take a value, so that the value isn't taken for an operand.
    #[serde(default)]
    pub(super) value_options: Vec<String>,
    /// Options whose value is a file that it writes.
    #[serde(default)]
    pub(super) output_options: Vec<String>,
    /// Options that switch `effect` off, so that it only reads: `--check`.
    #[serde(default)]
    pub(super) read_options: Vec<String>,
    /// Options without which it only reads: `--fix`. For the effects that write.
    #[serde(default)]
    pub(super) write_options: Vec<String>,
    /// What to run instead, as a sentence. It is shown when a `writes_project` call is refused.
    pub(super) instead: Option<String>,
    /// Command lines and what they must come to, checked by `phasegate validate`.
    #[serde(default)]
    pub(super) examples: Examples,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
pub(super) enum Effect {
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
pub(super) struct Examples {
    /// Lines that change nothing.
    pub(super) reads: Vec<String>,
    /// Lines that write, to known paths or not.
    pub(super) writes: Vec<String>,
    /// Lines of unknown effect.
    pub(super) unknown: Vec<String>,
}

impl Effect {
    pub(super) fn writes(self) -> bool {
        match self {
            Self::WritesOperands | Self::RemovesOperands | Self::WritesProject => true,
            Self::Reads | Self::Wraps | Self::Unknown => false,
        }
    }
}

impl Program {
    pub fn name(&self) -> &str {
        &self.name
    }

    /// If this is the entry for the command, the arguments that follow its subcommands.
    pub(super) fn strip_subcommands<'a>(
        &self,
        program: &str,
        mut args: &'a [Value],
    ) -> Option<&'a [Value]> {
        let mut words = self.name.split_whitespace();
        if words.next() != Some(program) {
            return None;
        }
        for subcommand in words {
            if !args.split_off_first()?.is(subcommand) {
                return None;
            }
        }
        Some(args)
    }
}
