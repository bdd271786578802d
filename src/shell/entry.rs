//! One row of the program table.

use super::call::Call;
use super::reader::{Outcome, Reader};
use crate::action::WriteScope;

pub type Code = fn(&mut Reader, &Call) -> Outcome;

/// What a program does. Every list is words with spaces between them.
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    /// In a group of subcommands, `.` stands for none and `*` for any other.
    pub names: &'a str,
    /// What it does when no option says otherwise.
    pub does: Does<'a>,
    /// What it changes, when it writes.
    pub target: Target,
    /// Options that take a value, besides the ones below that name a path.
    pub valued: &'a str,
    /// Options that make it only read. They win over `writes_with`.
    pub reads_with: &'a str,
    pub writes_with: &'a str,
    /// Options that make it run other code as well.
    pub unknown_with: &'a str,
    /// Options that name a file that it writes.
    pub outputs: &'a str,
    /// Options that name a folder that it fills.
    pub output_folders: &'a str,
    /// Options that name the folder that it works in.
    pub folder: &'a str,
    pub long_only: bool,
    /// Options after `--` count too.
    pub passes_on: bool,
    /// What would pass in place of a blind write.
    pub instead: &'a str,
    /// Lines and what they come to. A test checks them all.
    #[cfg(test)]
    pub examples: &'a [(&'a str, &'a str)],
}

#[derive(Clone, Copy)]
pub enum Does<'a> {
    Read,
    Write,
    /// It runs code that the line doesn't show.
    Unknown,
    /// It runs the command that follows this many operands.
    Wrap(usize),
    /// Its first operand picks one of these.
    Choose(&'a [Entry<'a>]),
    Code(Code),
}

#[derive(Clone, Copy)]
pub enum Target {
    /// Files of the project that the line doesn't name.
    Project,
    Each(WriteScope),
    /// Each operand, and all that is below it. With none, the project.
    Sources,
    /// Each operand, and all that is below it. With none, it is a filter.
    Files,
    /// Only the operand at this place.
    Nth(usize),
    /// The operands after this many.
    After(usize),
    /// Files below the folder that it works in.
    Here,
}

const fn entry<'a>(names: &'a str, does: Does<'a>) -> Entry<'a> {
    Entry {
        names,
        does,
        target: Target::Project,
        valued: "",
        reads_with: "",
        writes_with: "",
        unknown_with: "",
        outputs: "",
        output_folders: "",
        folder: "",
        long_only: false,
        passes_on: false,
        instead: "Leave it for a phase that may change these files, or run it on a copy outside the project.",
        #[cfg(test)]
        examples: &[],
    }
}

pub const fn reads(names: &str) -> Entry<'_> {
    entry(names, Does::Read)
}

pub const fn writes(names: &str, target: Target) -> Entry<'_> {
    entry(names, Does::Write).to(target)
}

pub const fn blind(names: &str) -> Entry<'_> {
    entry(names, Does::Write)
}

pub const fn unknown(names: &str) -> Entry<'_> {
    entry(names, Does::Unknown)
}

pub const fn wraps(names: &str, after: usize) -> Entry<'_> {
    entry(names, Does::Wrap(after))
}

pub const fn group<'a>(names: &'a str, subcommands: &'a [Entry<'a>]) -> Entry<'a> {
    entry(names, Does::Choose(subcommands))
}

pub const fn code(names: &str, code: Code) -> Entry<'_> {
    entry(names, Does::Code(code))
}

macro_rules! setters {
    ($($name:ident: $kind:ty),*) => {
        $(pub const fn $name(self, $name: $kind) -> Self { Self { $name, ..self } })*
    };
}

impl<'a> Entry<'a> {
    setters!(valued: &'a str, reads_with: &'a str, writes_with: &'a str, unknown_with: &'a str, outputs: &'a str);
    setters!(output_folders: &'a str, folder: &'a str, instead: &'a str);

    /// Only tests keep them: each string in the binary costs a relocation at start-up.
    pub const fn examples(self, _examples: &'a [(&'a str, &'a str)]) -> Self {
        Self {
            #[cfg(test)]
            examples: _examples,
            ..self
        }
    }

    pub const fn to(self, target: Target) -> Self {
        Self { target, ..self }
    }

    pub const fn long_only(self) -> Self {
        Self {
            long_only: true,
            ..self
        }
    }

    pub const fn passes_on(self) -> Self {
        Self {
            passes_on: true,
            ..self
        }
    }
}
