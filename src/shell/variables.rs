//! The ways in which a line sets variables: assignments, and declarations such as `export`.
//!
//! All of them end in [`Reader::set_variable`], which also reports a change to one of the variables
//! that mark an agent's shell, or that make programs run other code.

use super::options::contains_word;
use super::outcome::Outcome;
use super::reader::Reader;
use super::syntax::{self, Piece, Word};
use super::value::Value;

pub const DECLARATIONS: &str = "export declare typeset local readonly";

/// Variables that make an otherwise harmless program run other code.
const CODE_VARIABLES: &str = "BASH_ENV ZDOTDIR LD_PRELOAD LD_AUDIT DYLD_INSERT_LIBRARIES LESSOPEN \
                              RIPGREP_CONFIG_PATH TAR_OPTIONS GIT_EXTERNAL_DIFF GIT_EXEC_PATH \
                              GIT_CONFIG_PARAMETERS GIT_CONFIG_COUNT LD_DEBUG_OUTPUT PS4";

/// The flags are searched once for each name, so no more than this many bytes of them are kept.
const MAX_FLAGS_LENGTH: usize = 64;

/// `name=value`, `name+=value` or `name[index]=value`, not yet expanded.
pub struct Assignment<'a> {
    pub name: &'a str,
    kind: AssignmentKind,
    /// The value is this unquoted text, followed by the pieces of `value_rest`.
    value_start: &'a str,
    value_rest: &'a [Piece],
}

#[derive(Clone, Copy)]
enum AssignmentKind {
    Replace,
    Append,
    /// It sets one element of an array.
    Element,
}

impl<'a> Assignment<'a> {
    /// Returns `None` if the word is no assignment.
    pub fn parse(word: &'a Word) -> Option<Self> {
        let [Piece::Bare(first), value_rest @ ..] = word.as_slice() else {
            return None;
        };
        let (name, after_name) = first.split_at(first.find(['=', '+', '['])?);
        if !syntax::is_name(name) {
            return None;
        }
        let ends_index = |piece: &Piece| matches!(piece, Piece::Bare(text) if text.contains("]="));
        let (kind, value_start) = if let Some(value) = after_name.strip_prefix('=') {
            (AssignmentKind::Replace, value)
        } else if let Some(value) = after_name.strip_prefix("+=") {
            (AssignmentKind::Append, value)
        } else if after_name.starts_with('[') && word.iter().any(ends_index) {
            (AssignmentKind::Element, "")
        } else {
            return None;
        };
        Some(Self {
            name,
            kind,
            value_start,
            value_rest,
        })
    }
}

impl Reader<'_> {
    pub fn assign(&mut self, assignment: &Assignment) {
        let name = assignment.name;
        // What the new value is added to. If that isn't known, neither is the result.
        let base = match assignment.kind {
            AssignmentKind::Replace => Some(Vec::new()),
            AssignmentKind::Append => self.scope.get(name).map(|old| old.values.to_vec()),
            AssignmentKind::Element => None,
        };
        let is_known = base.is_some();
        let mut values = base.unwrap_or_default();
        // The value is expanded even if it isn't kept, since that may run commands.
        if let [Piece::Array(items)] = assignment.value_rest {
            values.append(&mut self.expand_all(items));
        } else {
            let value = self.expand_assigned(assignment.value_start, assignment.value_rest);
            match values.first_mut() {
                Some(first) => first.push(&value),
                None => values.push(value),
            }
        }
        if !is_known {
            values = vec![Value::unknown(format!("${name}"))];
        }
        self.set_variable(name, values);
    }

    pub fn set_variable(&mut self, name: &str, values: Vec<Value>) {
        self.budget.spend_on_values(&values);
        if self.context.marker_variables.contains(&name) {
            let text = values.first().map_or("", |value| &value.text);
            self.record_command("env", &[Value::known(format!("{name}={text}"))]);
        }
        if contains_word(CODE_VARIABLES, name) && !values.iter().all(|value| value.is("")) {
            self.unknown(name);
        }
        self.scope.set(name, values);
    }

    /// Reads `export a=$b` and its like, whose assignments are not split into words as other
    /// arguments are. Returns `None` for any other command.
    pub fn declaration(&mut self, words: &[Word]) -> Option<Outcome> {
        let (first, words) = words.split_first()?;
        let builtin = syntax::bare_text(first)?;
        if !contains_word(DECLARATIONS, builtin) {
            return None;
        }
        let mut flags = String::new();
        let mut recorded_args = Vec::new();
        for word in words {
            if let Some(assignment) = Assignment::parse(word) {
                self.shadow_if_local(builtin, assignment.name);
                self.assign(&assignment);
                self.apply_attributes(builtin, &flags, assignment.name);
                recorded_args.push(Value::known(format!("{}=…", assignment.name)));
                continue;
            }
            for arg in self.expand(word) {
                let is_flag = arg.text.starts_with(['-', '+']);
                if is_flag && flags.len() + arg.text.len() <= MAX_FLAGS_LENGTH {
                    flags.push_str(&arg.text);
                } else {
                    self.declare(builtin, &flags, &arg);
                }
                recorded_args.push(arg);
            }
        }
        self.record_command(builtin, &recorded_args);
        Some(Outcome::SUCCESS)
    }

    /// Declares a `name` or a `name=value` that has already been expanded.
    pub fn declare(&mut self, builtin: &str, flags: &str, arg: &Value) {
        let name = arg.text.split('=').next().unwrap_or_default();
        let has_value = name.len() < arg.text.len();
        let stops_exporting = builtin == "export" && flags.contains('n') || flags.contains("+x");
        self.shadow_if_local(builtin, name);
        if has_value {
            self.set_variable(name, vec![arg.after(name.len() + 1)]);
        } else if stops_exporting {
            // Programs no longer see the variable, which for them is the same as changing it.
            self.set_variable(name, vec![Value::unknown(format!("${name}"))]);
        }
        self.apply_attributes(builtin, flags, name);
    }

    /// Inside a function, saves the variable that a local one is about to shadow.
    fn shadow_if_local(&mut self, builtin: &str, name: &str) {
        let is_local = !matches!(builtin, "export" | "readonly");
        if is_local && let Some(frame) = self.frames.last_mut() {
            let outer = self.scope.get(name).cloned();
            frame.shadowed.push((name.to_owned(), outer));
        }
    }

    fn apply_attributes(&mut self, builtin: &str, flags: &str, name: &str) {
        // We don't follow references, integers, maps or changes of case.
        if flags.contains(['n', 'i', 'A', 'l', 'u']) {
            self.scope.forget(name);
        } else if builtin == "export" || flags.contains('x') {
            self.scope.export(name);
        }
    }
}
