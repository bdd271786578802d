//! One row of the program table.

use super::dispatch::Call;
use super::reader::{Outcome, Reader};
use crate::action::WriteScope;

pub type Handler = fn(&mut Reader, &Call) -> Outcome;

/// What a program does. Every list is words with spaces between them.
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    /// In a group of subcommands, `.` stands for none and `*` for any other.
    pub names: &'a str,
    /// What it does when no option says otherwise.
    pub behavior: Behavior<'a>,
    /// What it changes, when it writes.
    pub target: Target,
    /// Options that take a value, besides the ones below that name a path.
    pub value_options: &'a str,
    /// Options that make it only read. They win over `writes_with`.
    pub reads_with: &'a str,
    pub writes_with: &'a str,
    /// Options that make it run other code as well.
    pub unknown_with: &'a str,
    /// Options that name a file that it writes.
    pub output_options: &'a str,
    /// Options that name a folder that it fills.
    pub output_folder_options: &'a str,
    /// Options that name the folder that it works in.
    pub chdir_options: &'a str,
    pub long_only: bool,
    /// Options after `--` count too.
    pub forwards_options: bool,
    /// What would pass in place of a blind write.
    pub instead: &'a str,
    /// Lines and what they come to. A test checks them all.
    #[cfg(test)]
    pub examples: &'a [(&'a str, &'a str)],
}

#[derive(Clone, Copy)]
pub enum Behavior<'a> {
    Read,
    Write,
    /// It runs code that the line doesn't show.
    Unknown,
    /// It runs the command that follows this many operands.
    Wrap(usize),
    /// Its first operand picks one of these.
    Subcommands(&'a [Entry<'a>]),
    Custom(Handler),
}

#[derive(Clone, Copy)]
pub enum Target {
    /// Files of the project that the line doesn't name.
    Project,
    EachOperand(WriteScope),
    /// Each operand, and all that is below it. With none, the project.
    OperandsOrProject,
    /// Each operand, and all that is below it. With none, it is a filter.
    Operands,
    /// Only the operand at this place.
    Operand(usize),
    /// The operands after this many.
    OperandsAfter(usize),
    /// Files below the folder that it works in.
    WorkingFolder,
}

const fn entry<'a>(names: &'a str, behavior: Behavior<'a>) -> Entry<'a> {
    Entry {
        names,
        behavior,
        target: Target::Project,
        value_options: "",
        reads_with: "",
        writes_with: "",
        unknown_with: "",
        output_options: "",
        output_folder_options: "",
        chdir_options: "",
        long_only: false,
        forwards_options: false,
        instead: "Leave it for a phase that may change these files, or run it on a copy outside the project.",
        #[cfg(test)]
        examples: &[],
    }
}

pub const fn reads(names: &str) -> Entry<'_> {
    entry(names, Behavior::Read)
}

pub const fn writes(names: &str, target: Target) -> Entry<'_> {
    entry(names, Behavior::Write).target(target)
}

pub const fn writes_project(names: &str) -> Entry<'_> {
    entry(names, Behavior::Write)
}

pub const fn unknown(names: &str) -> Entry<'_> {
    entry(names, Behavior::Unknown)
}

pub const fn wraps(names: &str, after: usize) -> Entry<'_> {
    entry(names, Behavior::Wrap(after))
}

pub const fn group<'a>(names: &'a str, subcommands: &'a [Entry<'a>]) -> Entry<'a> {
    entry(names, Behavior::Subcommands(subcommands))
}

pub const fn custom(names: &str, code: Handler) -> Entry<'_> {
    entry(names, Behavior::Custom(code))
}

macro_rules! setters {
    ($($name:ident: $kind:ty),*) => {
        $(pub const fn $name(self, $name: $kind) -> Self { Self { $name, ..self } })*
    };
}

impl<'a> Entry<'a> {
    setters!(value_options: &'a str, reads_with: &'a str, writes_with: &'a str, unknown_with: &'a str, output_options: &'a str);
    setters!(output_folder_options: &'a str, chdir_options: &'a str, instead: &'a str);

    /// Only tests keep them: each string in the binary costs a relocation at start-up.
    pub const fn examples(self, _examples: &'a [(&'a str, &'a str)]) -> Self {
        Self {
            #[cfg(test)]
            examples: _examples,
            ..self
        }
    }

    pub const fn target(self, target: Target) -> Self {
        Self { target, ..self }
    }

    pub const fn long_only(self) -> Self {
        Self {
            long_only: true,
            ..self
        }
    }

    pub const fn forwards_options(self) -> Self {
        Self {
            forwards_options: true,
            ..self
        }
    }
}
