//! Expands the words of a command into its arguments.
//!
//! The order is the shell's: braces first, then `~`, variables and substitutions, and then the
//! splitting of unquoted results into fields. Globs are only marked here. They are matched later,
//! and only for the commands that write to them.

use super::braces;
use super::parameter::SOME_NUMBER;
use super::reader::Reader;
use super::stdin::Stdin;
use super::syntax::{Node, Piece, Word};
use super::value::Value;

/// Collects the arguments that one word turns into.
#[derive(Default)]
struct Fields {
    finished: Vec<Value>,
    current: Option<Value>,
    /// The current field as a glob, with its quoted wildcards escaped.
    pattern: String,
    /// Whether the current field has an unquoted wildcard.
    is_glob: bool,
}

impl Fields {
    /// Adds a value that is not split, and whose text holds no new wildcards.
    fn add_quoted(&mut self, value: &Value) {
        self.current.get_or_insert_default().push(value);
        if let Some(glob) = &value.glob {
            self.pattern.push_str(glob);
            self.is_glob = true;
        } else {
            self.add_to_pattern(&value.text, "*?[]{}!\\");
        }
    }

    fn add_unquoted(&mut self, text: &str) {
        self.current.get_or_insert_default().push_str(text);
        self.add_to_pattern(text, "{}\\");
        let closes_class = text.contains(']') && self.pattern.contains('[');
        self.is_glob |= closes_class || text.contains(['*', '?']);
    }

    fn add_to_pattern(&mut self, text: &str, escaped: &str) {
        for character in text.chars() {
            if escaped.contains(character) {
                self.pattern.push('\\');
            }
            self.pattern.push(character);
        }
    }

    /// Adds unquoted text, in which each of the `separators` ends a field.
    fn add_split(&mut self, text: &str, separators: &str) {
        for (index, part) in text.split(|c| separators.contains(c)).enumerate() {
            if index > 0 {
                self.end_field();
            }
            if !part.is_empty() {
                self.add_unquoted(part);
            }
        }
    }

    fn end_field(&mut self) {
        let pattern = std::mem::take(&mut self.pattern);
        if let Some(mut field) = self.current.take() {
            field.glob = self.is_glob.then_some(pattern);
            self.finished.push(field);
        }
        self.is_glob = false;
    }
}

impl Reader<'_> {
    pub fn expand_all(&mut self, words: &[Word]) -> Vec<Value> {
        words.iter().flat_map(|word| self.expand(word)).collect()
    }

    pub fn expand(&mut self, word: &Word) -> Vec<Value> {
        if !braces::may_apply(word) {
            return self.expand_to_fields(word.iter());
        }
        let Some(words) = braces::expand(word, &mut self.budget) else {
            return vec![self.any_brace_expansion(word)];
        };
        let mut values = Vec::new();
        for parts in &words {
            let pieces = parts.iter().map(braces::Part::piece);
            values.append(&mut self.expand_to_fields(pieces));
        }
        values
    }

    /// One value that stands for all the words of a brace expansion that is too large to make.
    fn any_brace_expansion(&mut self, word: &Word) -> Value {
        let whole = self.expand_unsplit(word);
        let (before, inside) = whole.known_start().split_once('{').unwrap_or_default();
        let is_range_byte = |byte: u8| byte.is_ascii_digit() || b".{}".contains(&byte);
        let written = &whole.text[before.len()..];
        let rest = if whole.is_known() && inside.bytes().all(is_range_byte) {
            Value::unknown_name(written)
        } else {
            Value::unknown(written)
        };
        let mut value = Value::known(before);
        value.push(&rest);
        value
    }

    fn expand_to_fields<'w>(&mut self, pieces: impl Iterator<Item = &'w Piece>) -> Vec<Value> {
        let mut fields = Fields::default();
        for (index, piece) in pieces.enumerate() {
            let Piece::Bare(text) = piece else {
                self.add_expansion(piece, &mut fields);
                continue;
            };
            self.budget.spend_on_text(text.len());
            if index == 0
                && let Some((folder, rest)) = self.expand_tilde(text)
            {
                fields.add_quoted(&folder);
                fields.add_unquoted(rest);
            } else {
                fields.add_unquoted(text);
            }
        }
        fields.end_field();
        if !self.budget.spend_on_values(&fields.finished) {
            return Vec::new();
        }
        fields.finished
    }

    fn add_expansion(&mut self, piece: &Piece, fields: &mut Fields) {
        let is_unquoted = match piece {
            Piece::Variable(variable) => !variable.quoted,
            Piece::Output { quoted, .. } => !quoted,
            _ => false,
        };
        for (index, value) in self.expand_piece(piece).iter().enumerate() {
            if index > 0 {
                fields.end_field();
            }
            if !is_unquoted || !value.is_known() || value.glob.is_some() {
                fields.add_quoted(value);
                continue;
            }
            let separators = self.field_separators();
            // Each character is looked for among the separators, and may start a field.
            let steps = value.text.len() * (2 + separators.len() / 32);
            if self.budget.spend(steps) {
                fields.add_split(&value.text, &separators);
            }
        }
    }

    fn field_separators(&mut self) -> String {
        let values = self.lookup("IFS").unwrap_or_default();
        match values.into_iter().next() {
            Some(separators) if separators.is_known() => separators.text,
            _ => " \t\n".to_owned(),
        }
    }

    /// Expands pieces into one value, with no splitting and no globs, as in a heredoc.
    pub fn expand_unsplit(&mut self, pieces: &[Piece]) -> Value {
        self.expand_assigned("", pieces)
    }

    /// Expands the value of an assignment, which is the unquoted text `start` and then `pieces`.
    pub fn expand_assigned(&mut self, start: &str, pieces: &[Piece]) -> Value {
        let tilde = self.expand_tilde(start);
        let (mut value, rest) = tilde.unwrap_or((Value::default(), start));
        value.push_str(rest);
        for piece in pieces {
            value.push(&Value::join(&self.expand_piece(piece)));
        }
        value
    }

    /// If `text` starts with `~`: the folder that this stands for, and the text after it.
    fn expand_tilde<'t>(&mut self, text: &'t str) -> Option<(Value, &'t str)> {
        if !text.starts_with('~') {
            return None;
        }
        let (prefix, rest) = text.split_at(text.find('/').unwrap_or(text.len()));
        let folder = match prefix {
            "~" => self.lookup_one("HOME"),
            "~+" => self.lookup_one("PWD"),
            _ => None,
        };
        Some((folder.unwrap_or_else(|| Value::unknown(prefix)), rest))
    }

    /// The values of one piece. Arrays and `$@` have several.
    fn expand_piece(&mut self, piece: &Piece) -> Vec<Value> {
        if self.budget.check().is_err() {
            return Vec::new();
        }
        let values = match piece {
            Piece::Bare(text) | Piece::Quoted(text) => vec![Value::known(text)],
            Piece::Variable(variable) => self.expand_parameter(variable),
            Piece::Output { body, written, .. } => {
                vec![self.command_substitution(body.as_deref(), written)]
            }
            Piece::Process(body) => {
                self.in_child_process(|reader| {
                    reader.stdin = Stdin::Unknown;
                    reader.subshell(body)
                });
                vec![Value::known("/dev/fd/63")]
            }
            Piece::Arithmetic(expression) => {
                self.expand_unsplit(expression);
                vec![Value::known(SOME_NUMBER)]
            }
            Piece::Array(items) => self.expand_all(items),
        };
        self.budget.spend_on_values(&values);
        values
    }

    fn command_substitution(&mut self, body: Option<&Node>, written: &str) -> Value {
        let outcome = match body {
            Some(body) => self.subshell(body),
            None => self.unknown(written),
        };
        let mut output = outcome.output.unwrap_or_else(|| Value::unknown(written));
        // The shell drops the newlines at the end, but not those before an unknown part.
        let mut length = output.text.trim_end_matches('\n').len();
        if let Some(unknown_part) = output.unknown_part {
            length = length.max(unknown_part.start);
        }
        output.text.truncate(length);
        output
    }
}
