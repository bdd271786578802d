//! Words → arguments.

use super::braces;
use super::reader::Reader;
use super::stdin::Stdin;
use super::syntax::{Piece, Word};
use super::value::Value;

/// Stands for a number that only the running shell knows, such as `$$`. A path with one in it is as good as known.
pub const SOME_NUMBER: &str = "0";

/// The arguments that one word turns into.
#[derive(Default)]
struct Fields {
    done: Vec<Value>,
    current: Option<Value>,
    /// The current field as a glob, its quoted wildcards escaped.
    pattern: String,
    is_glob: bool,
}

impl Fields {
    fn add(&mut self, value: &Value) {
        self.current.get_or_insert_default().push(value);
        match &value.glob {
            Some(glob) => self.pattern.push_str(glob),
            None => self.escape(&value.text, "*?[]{}!\\"),
        }
        self.is_glob |= value.glob.is_some();
    }

    fn add_bare(&mut self, text: &str) {
        self.current.get_or_insert_default().push_str(text);
        self.escape(text, "{}\\");
        self.is_glob |=
            text.contains(['*', '?']) || text.contains(']') && self.pattern.contains('[');
    }

    fn escape(&mut self, text: &str, marks: &str) {
        for letter in text.chars() {
            self.pattern.extend(
                marks
                    .contains(letter)
                    .then_some('\\')
                    .into_iter()
                    .chain([letter]),
            );
        }
    }

    fn add_split(&mut self, text: &str, separators: &str) {
        for (index, part) in text.split(|letter| separators.contains(letter)).enumerate() {
            if index > 0 {
                self.end();
            }
            if !part.is_empty() {
                self.add_bare(part);
            }
        }
    }

    fn end(&mut self) {
        let glob = Some(std::mem::take(&mut self.pattern)).filter(|_| self.is_glob);
        self.done
            .extend(self.current.take().map(|value| Value { glob, ..value }));
        self.is_glob = false;
    }
}

impl Reader<'_> {
    pub fn expand_all(&mut self, words: &[Word]) -> Vec<Value> {
        words.iter().flat_map(|word| self.expand(word)).collect()
    }

    pub fn expand(&mut self, word: &Word) -> Vec<Value> {
        if !braces::may_apply(word) {
            return self.fields(word.iter());
        }
        match braces::expand(word, &mut self.budget) {
            Some(words) => words
                .iter()
                .flat_map(|parts| self.fields(parts.iter().map(braces::Part::piece)))
                .collect(),
            None => {
                let whole = self.expand_whole("", word);
                let (start, rest) = whole.known_start().split_once('{').unwrap_or_default();
                let is_numbers = rest
                    .bytes()
                    .all(|byte| byte.is_ascii_digit() || b".{}".contains(&byte));
                let mut value = Value::known(start);
                let written = &whole.text[start.len()..];
                value.push(&if is_numbers && whole.unknown_part.is_none() {
                    Value::unknown_name(written)
                } else {
                    Value::unknown(written)
                });
                vec![value]
            }
        }
    }

    fn fields<'w>(&mut self, pieces: impl Iterator<Item = &'w Piece>) -> Vec<Value> {
        let mut fields = Fields::default();
        for (index, piece) in pieces.enumerate() {
            if let Piece::Bare(text) = piece {
                self.budget.spend_on_text(text.len());
                let (home, rest) = if index == 0 {
                    self.tilde(text)
                } else {
                    (None, text.as_str())
                };
                home.iter().for_each(|home| fields.add(home));
                fields.add_bare(rest);
                continue;
            }
            let (values, splits) = self.piece(piece);
            for (index, value) in values.iter().enumerate() {
                if index > 0 {
                    fields.end();
                }
                match value.literal().filter(|_| splits && value.glob.is_none()) {
                    Some(text) => {
                        let separators = self.separators();
                        // Each letter is looked for among the separators, and may start a field.
                        if self.budget.spend(text.len() * (2 + separators.len() / 32)) {
                            fields.add_split(text, &separators);
                        }
                    }
                    None => fields.add(value),
                }
            }
        }
        fields.end();
        if self.budget.spend_on_values(&fields.done) {
            fields.done
        } else {
            Vec::new()
        }
    }

    fn separators(&mut self) -> String {
        let set = self
            .lookup("IFS")
            .and_then(|values| values.into_iter().next())
            .filter(|set| set.unknown_part.is_none());
        set.map_or_else(|| " \t\n".to_owned(), |set| set.text)
    }

    /// Expands `start` and then `pieces` with no splitting or globbing, as in an assignment.
    pub fn expand_whole(&mut self, start: &str, pieces: &[Piece]) -> Value {
        let (home, rest) = self.tilde(start);
        let mut whole = home.unwrap_or_default();
        whole.push_str(rest);
        for piece in pieces {
            whole.push(&Value::join(&self.piece(piece).0, " "));
        }
        whole
    }

    /// What a leading `~` stands for, and the text after it.
    fn tilde<'t>(&mut self, text: &'t str) -> (Option<Value>, &'t str) {
        if !text.starts_with('~') {
            return (None, text);
        }
        let (user, rest) = text.split_at(text.find('/').unwrap_or(text.len()));
        let value = match user {
            "~" => self.lookup("HOME"),
            "~+" => self.lookup("PWD"),
            _ => None,
        };
        (
            value
                .and_then(|mut values| values.pop())
                .or_else(|| Some(Value::unknown(user))),
            rest,
        )
    }

    /// The piece's values, and whether they are then split into words.
    fn piece(&mut self, piece: &Piece) -> (Vec<Value>, bool) {
        if !self.budget.spend(0) {
            return (Vec::new(), false);
        }
        let (values, splits) = match piece {
            Piece::Bare(text) | Piece::Quoted(text) => (vec![Value::known(text)], false),
            Piece::Variable(variable) => (self.parameter(variable), !variable.quoted),
            Piece::Output {
                body,
                written,
                quoted,
            } => {
                let outcome = if let Some(body) = body {
                    self.subshell(body)
                } else {
                    self.unknown(written)
                };
                let mut output = outcome.output.unwrap_or_else(|| Value::unknown(written));
                let end = output.text.trim_end_matches('\n').len();
                output.text.truncate(
                    end.max(
                        output
                            .unknown_part
                            .map_or(0, |unknown_part| unknown_part.at),
                    ),
                );
                (vec![output], !quoted)
            }
            Piece::Process(body) => {
                self.in_child_process(|reader| {
                    reader.stdin = Stdin::Unknown;
                    reader.subshell(body)
                });
                (vec![Value::known("/dev/fd/63")], false)
            }
            Piece::Arithmetic(inner) => {
                self.expand_whole("", inner);
                (vec![Value::known(SOME_NUMBER)], false)
            }
            Piece::Array(items) => (self.expand_all(items), false),
        };
        self.budget.spend_on_values(&values);
        (values, splits)
    }
}
