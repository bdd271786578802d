//! Splits a program's arguments into options and operands, as getopt does.
//!
//! Only the options that take a value need to be declared, so that the value isn't taken for an
//! operand. Lists of options are strings with spaces between the names, as in `"-o --output"`.

use super::value::Value;

/// No real cluster of short options, such as `-rf`, is longer than this.
pub const MAX_CLUSTER: usize = 64;

/// Whether `word` is one of the words of `list`.
pub fn contains_word(list: &str, word: &str) -> bool {
    // The substring search is much faster than the split, and settles most cases.
    !word.is_empty()
        && list.contains(word)
        && list.split_ascii_whitespace().any(|listed| listed == word)
}

/// How a program reads its options.
#[derive(Clone, Copy, Default)]
pub struct Grammar<'a> {
    /// Lists of the options that take a value.
    pub value_options: &'a [&'a str],
    /// Short options whose value is optional, and so must be attached, as in `-i.bak`.
    pub attached_value_options: &'a str,
    /// Whether `-name` is one option, and not four.
    pub long_only: bool,
    /// Whether the first operand ends the options, as it does for a wrapper.
    pub stops_at_operand: bool,
}

impl Grammar<'_> {
    fn takes_value(&self, option: &str) -> bool {
        let mut lists = self.value_options.iter();
        lists.any(|list| contains_word(list, option))
    }
}

#[derive(Default)]
pub struct Options<'a> {
    /// Each option's name and value, in order.
    given: Vec<(String, Option<Value>)>,
    /// A bit for each short option in `given`, by its ASCII code.
    seen_letters: u128,
    pub operands: Vec<&'a Value>,
    /// The arguments after the place where the options ended.
    pub rest: &'a [Value],
    /// If there was a `--`, how many operands came before it.
    pub before_dashes: Option<usize>,
}

impl<'a> Options<'a> {
    /// Reads options that may stand anywhere among the operands.
    pub fn anywhere(args: &'a [Value], value_options: &str) -> Self {
        let grammar = Grammar {
            value_options: &[value_options],
            ..Grammar::default()
        };
        Self::read(args, grammar)
    }

    /// Reads the options before the first operand.
    pub fn leading(args: &'a [Value], value_options: &str) -> Self {
        let grammar = Grammar {
            value_options: &[value_options],
            stops_at_operand: true,
            ..Grammar::default()
        };
        Self::read(args, grammar)
    }

    pub fn read(args: &'a [Value], grammar: Grammar) -> Self {
        let mut options = Self {
            rest: args,
            ..Self::default()
        };
        while let Some((arg, after)) = options.rest.split_first() {
            let is_option = arg.known_start().starts_with('-') && arg.text.len() > 1;
            if !is_option && grammar.stops_at_operand {
                break;
            }
            options.rest = after;
            if arg.is("--") {
                options.before_dashes = Some(options.operands.len());
                break;
            }
            if !is_option {
                options.operands.push(arg);
            } else if arg.text.starts_with("--")
                || grammar.long_only
                || grammar.takes_value(&arg.text)
            {
                options.read_one(arg, grammar);
            } else {
                options.read_cluster(arg, grammar);
            }
        }
        options.operands.extend(options.rest);
        options
    }

    /// Reads `--name`, `--name=value` or `--name value`.
    fn read_one(&mut self, arg: &Value, grammar: Grammar) {
        if let Some((name, _)) = arg.text.split_once('=') {
            let value = arg.after(name.len() + 1);
            self.given.push((name.to_owned(), Some(value)));
            return;
        }
        let mut value = None;
        if grammar.takes_value(&arg.text) {
            value = self.rest.split_off_first().cloned();
        }
        self.given.push((arg.text.clone(), value));
    }

    /// Reads short options such as `-rf`. One that takes a value gets the rest of the cluster, or
    /// else the next argument.
    fn read_cluster(&mut self, arg: &Value, grammar: Grammar) {
        let letters = arg.known_start().char_indices().skip(1);
        for (offset, letter) in letters.take(MAX_CLUSTER) {
            let name = format!("-{letter}");
            let end = offset + letter.len_utf8();
            let takes_value = grammar.takes_value(&name);
            let has_more = end < arg.text.len();
            if takes_value && has_more || contains_word(grammar.attached_value_options, &name) {
                self.given.push((name, Some(arg.after(end))));
                return;
            }
            let mut value = None;
            if takes_value {
                value = self.rest.split_off_first().cloned();
            }
            // A repeated flag adds nothing, and a long line could hold millions.
            let bit = 1 << u32::from(letter).min(u128::BITS - 1);
            if value.is_some() || self.seen_letters & bit == 0 {
                self.given.push((name, value));
            }
            self.seen_letters |= bit;
        }
    }

    /// Whether any of `names` is given. A name written as `--mode=check` must have that value.
    pub fn has(&self, names: &str) -> bool {
        self.given.iter().any(|(name, value)| match value {
            _ if contains_word(names, name) => true,
            Some(value) if names.contains('=') => {
                contains_word(names, &format!("{name}={}", value.text))
            }
            _ => false,
        })
    }

    /// Like [`Self::has`], but `--fix=false` doesn't count as `--fix`.
    pub fn switches_on(&self, names: &str) -> bool {
        self.has(names) && !self.value(names).is_some_and(|value| value.is("false"))
    }

    /// Like [`Self::has`], but `--commit` takes an earlier `--no-commit` back, and the reverse.
    pub fn has_in_force(&self, names: &str) -> bool {
        let mut latest_first = self.given.iter().rev().map(|(name, _)| name.as_str());
        let mut later: Vec<&str> = Vec::new();
        latest_first.any(|name| {
            let is_in_force =
                contains_word(names, name) && !later.iter().any(|it| takes_back(it, name));
            // Only long options take others back, and a long line could hold millions.
            if name.starts_with("--") && later.len() < MAX_CLUSTER {
                later.push(name);
            }
            is_in_force
        })
    }

    /// The values of all the options that have one of `names`.
    pub fn values(&self, names: &str) -> impl Iterator<Item = &Value> {
        self.given
            .iter()
            .filter(move |(name, _)| contains_word(names, name))
            .filter_map(|(_, value)| value.as_ref())
    }

    /// The last of those values, which is the one that counts for most programs.
    pub fn value(&self, names: &str) -> Option<&Value> {
        self.values(names).last()
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.given.iter().map(|(name, _)| name.as_str())
    }

    /// The first operand's text, or an empty text if there is none.
    pub fn first_operand(&self) -> &str {
        self.operands.first().map_or("", |operand| &operand.text)
    }

    /// The operands other than `-`, which stands for standard input or output.
    pub fn files(&self) -> impl Iterator<Item = &'a Value> {
        self.operands.iter().copied().filter(|file| !file.is("-"))
    }

    /// The values of these options, other than `-`.
    pub fn files_named_by(&self, names: &str) -> impl Iterator<Item = &Value> {
        self.values(names).filter(|file| !file.is("-"))
    }
}

fn takes_back(later: &str, earlier: &str) -> bool {
    let negates = |one: &str, other: &str| {
        let negated = one.strip_prefix("--no-");
        negated.is_some() && negated == other.strip_prefix("--")
    };
    match earlier {
        "--ff-only" => matches!(later, "--ff" | "--no-ff"),
        "-n" => matches!(later, "--commit" | "--no-dry-run"),
        _ => negates(later, earlier) || negates(earlier, later),
    }
}
