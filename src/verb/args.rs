//! What a verb takes, described once for clap, the slash reader and the stubs.

use std::collections::BTreeMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    /// All that remains, as free text.
    Text,
    /// All that remains, word by word.
    Words,
    Flag,
    /// `--name VALUE`, with the value's name. It may be repeated.
    Option(&'static str),
}

#[derive(Clone, Copy, Debug)]
pub struct Param {
    pub name: &'static str,
    pub kind: Kind,
    pub required: bool,
    pub help: &'static str,
}

impl Param {
    pub const fn new(name: &'static str, kind: Kind, help: &'static str) -> Self {
        Self {
            name,
            kind,
            required: false,
            help,
        }
    }

    pub const fn required(self) -> Self {
        Self {
            required: true,
            ..self
        }
    }

    pub fn is_positional(&self) -> bool {
        matches!(self.kind, Kind::Word | Kind::Text | Kind::Words)
    }

    /// `<phase>`, `[reason]`, `[--to PHASE]`.
    pub fn hint(&self) -> String {
        match self.kind {
            Kind::Flag => format!("[--{}]", self.name),
            Kind::Option(value) => format!("[--{} {value}]", self.name),
            _ if self.required => format!("<{}>", self.name),
            _ => format!("[{}]", self.name),
        }
    }
}

/// The values that were given, by parameter.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Args(BTreeMap<&'static str, Vec<String>>);

impl Args {
    pub fn add(&mut self, name: &'static str, value: impl Into<String>) {
        self.0.entry(name).or_default().push(value.into());
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    pub fn all(&self, name: &str) -> &[String] {
        self.0.get(name).map_or(&[], Vec::as_slice)
    }

    pub fn word(&self, name: &str) -> Option<&str> {
        self.all(name).last().map(String::as_str)
    }

    pub fn text(&self, name: &str) -> String {
        self.all(name).join(" ").trim().to_owned()
    }
}
