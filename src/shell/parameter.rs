//! The values of `$name` and `${name…}`.
//!
//! A variable is known if the line has set it, or if it is one of the few that follow from the
//! context, such as `HOME`. Any other is unknown, since our environment is not the shell's.

use super::file_system::TMPDIR;
use super::reader::Reader;
use super::scope::Folders;
use super::syntax::Variable;
use super::value::Value;

/// Stands for a number that only the running shell knows, such as `$$`. A number can't lead a path
/// into another folder, so a path with one in it is as good as known.
pub const SOME_NUMBER: &str = "0";

/// Trimming tries every cut, so it is kept to text of about a path's length.
const MAX_EDITED_LENGTH: usize = 256;

impl Reader<'_> {
    /// The values of a variable, or `None` if the line doesn't determine them.
    pub fn lookup(&mut self, name: &str) -> Option<Vec<Value>> {
        let values = match self.scope.get(name) {
            Some(variable) => &variable.values,
            None if is_all_arguments(name) => self.scope.arguments.as_ref()?,
            None => return Some(vec![self.built_in_variable(name)?]),
        };
        if !self.budget.spend_on_values(values) {
            return None;
        }
        Some(values.to_vec())
    }

    /// The value of a variable that is no array.
    pub fn lookup_one(&mut self, name: &str) -> Option<Value> {
        self.lookup(name)?.pop()
    }

    pub fn home(&mut self) -> Value {
        let home = self.lookup_one("HOME");
        home.unwrap_or_else(|| Value::unknown("~"))
    }

    /// The value of a variable that the line has not set.
    fn built_in_variable(&mut self, name: &str) -> Option<Value> {
        let text = match name {
            "HOME" => return Value::of_path(self.context.home?),
            "PWD" => return only_folder(&self.scope.cwd),
            "OLDPWD" => return only_folder(&self.scope.previous_cwd),
            "TMPDIR" | "TEMP" | "TMP" => TMPDIR,
            "$" | "!" | "?" | "#" | "RANDOM" | "BASHPID" | "PPID" | "UID" | "SECONDS"
            | "EPOCHSECONDS" => SOME_NUMBER,
            _ => return self.positional_argument(name.parse().ok()?),
        };
        Some(Value::known(text))
    }

    /// The value of `$1`, `$2` and so on.
    fn positional_argument(&mut self, number: usize) -> Option<Value> {
        let index = number.checked_sub(1)?;
        let arguments = self.scope.arguments.as_deref()?;
        let looked_at = arguments.get(..number).unwrap_or(arguments);
        if !self.budget.spend_on_values(looked_at) {
            return None;
        }
        // An unknown argument or a glob may be several, which would move the ones after it.
        let may_be_several = |value: &Value| value.glob.is_some() || !value.is_known();
        if arguments.iter().take(index).any(may_be_several) {
            return None;
        }
        Some(arguments.get(index).cloned().unwrap_or_default())
    }

    /// Expands `$name` or `${name…}`.
    pub fn expand_parameter(&mut self, variable: &Variable) -> Vec<Value> {
        let operand = self.expand_unsplit(&variable.operand);
        let unknown = || vec![Value::unknown(&variable.written)];
        let Some(values) = self.selected_values(variable) else {
            // These two operators assign to the variable if it has no value.
            if matches!(variable.operator, ":=" | "=") {
                self.scope.forget(&variable.name);
            }
            return unknown();
        };
        match variable.operator {
            ":-" | ":=" if values.iter().all(|value| value.is("")) => vec![operand],
            "" | ":?" | "?" | ":-" | ":=" | "-" | "=" => values,
            operator => {
                let edited = values.iter().map(|value| edit(value, operator, &operand));
                edited.collect::<Option<_>>().unwrap_or_else(unknown)
            }
        }
    }

    /// The values that a variable's name and index select.
    fn selected_values(&mut self, variable: &Variable) -> Option<Vec<Value>> {
        let values = self.lookup(&variable.name)?;
        let index = match variable.index.as_deref() {
            Some("@" | "*") => return Some(values),
            None if is_all_arguments(&variable.name) => return Some(values),
            Some(index) => index.parse().ok()?,
            None => 0,
        };
        let value = values.into_iter().nth(index)?;
        Some(vec![value])
    }
}

fn is_all_arguments(name: &str) -> bool {
    matches!(name, "@" | "*")
}

fn only_folder(folders: &Folders) -> Option<Value> {
    match folders.as_ref() {
        [folder] => Value::of_path(folder),
        _ => None,
    }
}

/// Evaluates `${x%.rs}`, `${x##*/}` and `${x/a/b}`. A pattern may have one `*` and no other wildcard.
fn edit(value: &Value, operator: &str, operand: &Value) -> Option<Value> {
    let text = value.literal()?;
    let pattern = operand.literal()?;
    let is_too_long = text.len() > MAX_EDITED_LENGTH || pattern.len() > MAX_EDITED_LENGTH;
    if value.glob.is_some() || is_too_long {
        return None;
    }
    if pattern.contains(['?', '[']) || pattern.matches('*').count() > 1 {
        return None;
    }
    match operator {
        "/" | "//" => substitute(text, operator, pattern).map(Value::known),
        _ => trim(text, operator, pattern).map(Value::known),
    }
}

/// `operand` is `old/new`. Only plain text is replaced.
fn substitute(text: &str, operator: &str, operand: &str) -> Option<String> {
    let (old, new) = operand.split_once('/').unwrap_or((operand, ""));
    if old.is_empty() || old.contains(['*', '#', '%']) || new.contains('/') {
        return None;
    }
    let count = if operator == "/" { 1 } else { usize::MAX };
    Some(text.replacen(old, new, count))
}

/// Removes the shortest or longest start (`#`, `##`) or end (`%`, `%%`) that matches `pattern`.
fn trim<'a>(text: &'a str, operator: &str, pattern: &str) -> Option<&'a str> {
    let matches = |part: &str| match pattern.split_once('*') {
        Some((start, end)) => part.strip_prefix(start).is_some_and(|it| it.ends_with(end)),
        None => part == pattern,
    };
    let start_matches = |cut: &usize| matches(&text[..*cut]);
    let end_matches = |cut: &usize| matches(&text[*cut..]);
    let mut cuts = (0..=text.len()).filter(|cut| text.is_char_boundary(*cut));
    match operator {
        "#" => text.get(cuts.find(start_matches).unwrap_or(0)..),
        "##" => text.get(cuts.rfind(start_matches).unwrap_or(0)..),
        "%" => text.get(..cuts.rfind(end_matches).unwrap_or(text.len())),
        "%%" => text.get(..cuts.find(end_matches).unwrap_or(text.len())),
        _ => None,
    }
}
