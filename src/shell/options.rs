//! Splits arguments into options and operands, as getopt does.

use super::value::Value;

/// Whether a list of words with spaces between them has `word`.
pub fn contains_word(list: &str, word: &str) -> bool {
    !word.is_empty()
        && list.contains(word)
        && list.split_ascii_whitespace().any(|listed| listed == word)
}

/// How a program reads its options.
#[derive(Clone, Copy, Default)]
pub struct Grammar<'a> {
    /// Lists of the options that take a value.
    pub value_options: &'a [&'a str],
    /// Short options whose value is optional, and so must be attached: `-i.bak`.
    pub attached: &'a str,
    /// `-name` is one option, not four.
    pub long_only: bool,
    /// The first operand ends the options, as for a wrapper.
    pub in_order: bool,
}

#[derive(Default)]
pub struct Options<'a> {
    given: Vec<(String, Option<Value>)>,
    /// A bit for each letter that is in `given`.
    flags: u128,
    pub operands: Vec<&'a Value>,
    /// Everything from the first operand on, if the grammar is `in_order`.
    pub rest: &'a [Value],
    /// How many operands came before `--`.
    pub before_dashes: Option<usize>,
}

impl<'a> Options<'a> {
    pub fn anywhere(args: &'a [Value], value_options: &str) -> Self {
        Self::read(
            args,
            Grammar {
                value_options: &[value_options],
                ..Grammar::default()
            },
        )
    }

    pub fn leading(args: &'a [Value], value_options: &str) -> Self {
        Self::read(
            args,
            Grammar {
                value_options: &[value_options],
                in_order: true,
                ..Grammar::default()
            },
        )
    }

    pub fn read(args: &'a [Value], grammar: Grammar) -> Self {
        let (mut options, mut rest) = (Self::default(), args);
        while let Some((arg, after)) = rest.split_first() {
            if arg.is("--") {
                options.before_dashes = Some(options.operands.len());
                rest = after;
                break;
            }
            let is_option = arg.known_start().starts_with('-') && arg.text.len() > 1;
            if !is_option && grammar.in_order {
                break;
            }
            rest = after;
            if is_option {
                options.option(arg, &mut rest, grammar)
            } else {
                options.operands.push(arg)
            }
        }
        options.operands.extend(rest);
        Self { rest, ..options }
    }

    fn option(&mut self, arg: &Value, rest: &mut &[Value], grammar: Grammar) {
        let takes_value = |name: &str| {
            grammar
                .value_options
                .iter()
                .any(|list| contains_word(list, name))
        };
        let text = arg.text.as_str();
        if text.starts_with("--") || grammar.long_only || takes_value(text) {
            return self.given.push(match text.split_once('=') {
                Some((name, _)) => (name.to_owned(), Some(arg.after(name.len() + 1))),
                None => (
                    text.to_owned(),
                    takes_value(text)
                        .then(|| rest.split_off_first().cloned())
                        .flatten(),
                ),
            });
        }
        // No real cluster is longer than the alphabet.
        for (at, letter) in arg.known_start().char_indices().skip(1).take(64) {
            let (name, end) = (format!("-{letter}"), at + letter.len_utf8());
            if contains_word(grammar.attached, &name) || takes_value(&name) && end < text.len() {
                return self.given.push((name, Some(arg.after(end))));
            }
            let value = takes_value(&name)
                .then(|| rest.split_off_first().cloned())
                .flatten();
            // A repeated flag adds nothing, and a long line could hold millions.
            let bit = 1 << u32::from(letter).min(u128::BITS - 1);
            if value.is_some() || self.flags & bit == 0 {
                self.given.push((name, value));
            }
            self.flags |= bit;
        }
    }

    /// Whether any of `names` is given. One written as `--mode=check` must have that value.
    pub fn has(&self, names: &str) -> bool {
        self.given.iter().any(|(name, value)| {
            contains_word(names, name)
                || value.as_ref().is_some_and(|value| {
                    names.contains('=') && contains_word(names, &format!("{name}={}", value.text))
                })
        })
    }

    pub fn values(&self, names: &str) -> impl Iterator<Item = &Value> {
        self.given
            .iter()
            .filter(move |(name, _)| contains_word(names, name))
            .filter_map(|(_, value)| value.as_ref())
    }

    pub fn value(&self, names: &str) -> Option<&Value> {
        self.values(names).last()
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.given.iter().map(|(name, _)| name.as_str())
    }

    /// The first operand's text, or nothing.
    pub fn first(&self) -> &str {
        self.operands.first().map_or("", |operand| &operand.text)
    }
}
