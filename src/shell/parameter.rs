//! The values of `$name` and `${name…}`.

use super::expand::SOME_NUMBER;
use super::reader::Reader;
use super::syntax::Variable;
use super::value::Value;

/// Stands for `$TMPDIR`: a folder of its own, so that it holds no project even when one lies in `/tmp`.
pub const TMPDIR: &str = "/tmp/tmpdir.XXXXXX";
/// Trimming tries every cut, so it is kept to text of about a path's length.
const MAX_TRIMMED: usize = 256;

impl Reader<'_> {
    /// `None` if the line doesn't say: our own environment is not the shell's.
    pub fn lookup(&mut self, name: &str) -> Option<Vec<Value>> {
        if let Some(variable) = self.scope.get(name) {
            return self
                .budget
                .spend_on_values(&variable.values)
                .then(|| variable.values.to_vec());
        }
        let text = match name {
            "@" | "*" => {
                let arguments = self.scope.arguments.as_deref()?;
                return self
                    .budget
                    .spend_on_values(arguments)
                    .then(|| arguments.to_vec());
            }
            "HOME" => self.context.home?.to_str()?,
            "PWD" => self.scope.only_cwd()?.to_str()?,
            "OLDPWD" if self.scope.previous.len() == 1 => self.scope.previous[0].to_str()?,
            "TMPDIR" => TMPDIR,
            "$" | "!" | "?" | "#" | "RANDOM" | "BASHPID" | "PPID" | "UID" | "SECONDS"
            | "EPOCHSECONDS" => SOME_NUMBER,
            _ => {
                let place = name.parse::<usize>().ok()?.checked_sub(1)?;
                let arguments = self.scope.arguments.as_deref()?;
                self.budget
                    .spend_on_values(arguments.get(..=place).unwrap_or(arguments))
                    .then_some(())?;
                // An unknown argument or a glob may be several, which moves the ones after it.
                let is_sure = arguments
                    .iter()
                    .take(place)
                    .all(|value| value.glob.is_none() && value.unknown_part.is_none());
                return is_sure.then(|| vec![arguments.get(place).cloned().unwrap_or_default()]);
            }
        };
        Some(vec![Value::known(text)])
    }

    pub fn home(&mut self) -> Value {
        self.lookup("HOME")
            .and_then(|mut values| values.pop())
            .unwrap_or_else(|| Value::unknown("~"))
    }

    pub fn parameter(&mut self, variable: &Variable) -> Vec<Value> {
        let operand = self.expand_whole("", &variable.operand);
        let values =
            self.lookup(&variable.name)
                .and_then(|values| match variable.index.as_deref() {
                    Some("@" | "*") => Some(values),
                    None if matches!(variable.name.as_str(), "@" | "*") => Some(values),
                    index => {
                        let place = index.map_or(Some(0), |index| index.parse().ok())?;
                        values.into_iter().nth(place).map(|value| vec![value])
                    }
                });
        if matches!(variable.operator, ":=" | "=") && values.is_none() {
            self.scope.forget(&variable.name);
        }
        let changed = match (variable.operator, values) {
            ("" | ":?" | "?", values) => values,
            (":-" | ":=", Some(values)) if values.iter().all(|value| value.is("")) => {
                Some(vec![operand])
            }
            (":-" | ":=" | "-" | "=", values) => values,
            (operator, Some(values)) => values
                .iter()
                .map(|value| edit(value, operator, &operand))
                .collect(),
            _ => None,
        };
        changed.unwrap_or_else(|| vec![Value::unknown(&variable.written)])
    }
}

/// `${x%.rs}`, `${x##*/}` and `${x/a/b}`, for patterns with at most one `*`.
fn edit(value: &Value, operator: &str, operand: &Value) -> Option<Value> {
    let (text, pattern) = (
        value.literal().filter(|_| value.glob.is_none())?,
        operand.literal()?,
    );
    if text.len() > MAX_TRIMMED || pattern.len() > MAX_TRIMMED || pattern.contains(['?', '[']) {
        return None;
    }
    let fits = |part: &str| match pattern.split_once('*') {
        Some((start, end)) => part
            .strip_prefix(start)
            .is_some_and(|rest| rest.ends_with(end)),
        None => part == pattern,
    };
    let mut cuts = (0..=text.len())
        .filter(|cut| text.is_char_boundary(*cut))
        .map(|cut| text.split_at(cut));
    let (old, new) = pattern.split_once('/').unwrap_or((pattern, ""));
    let is_plain = !old.is_empty() && !old.contains(['*', '#', '%']) && !new.contains('/');
    let kept = match operator {
        _ if pattern.matches('*').count() > 1 => return None,
        "#" => cuts.find(|(start, _)| fits(start)).map(|(_, end)| end),
        "##" => cuts.rfind(|(start, _)| fits(start)).map(|(_, end)| end),
        "%" => cuts.rfind(|(_, end)| fits(end)).map(|(start, _)| start),
        "%%" => cuts.find(|(_, end)| fits(end)).map(|(start, _)| start),
        "/" if is_plain => return Some(Value::known(text.replacen(old, new, 1))),
        "//" if is_plain => return Some(Value::known(text.replace(old, new))),
        _ => return None,
    };
    Some(Value::known(kept.unwrap_or(text)))
}
