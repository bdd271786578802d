//! `sed`: `-i`, and the commands of a script that write or run something.

use super::edit::in_place;
use crate::action::WriteScope;
use crate::shell::dispatch::Call;
use crate::shell::options::{Grammar, Options};
use crate::shell::reader::{Outcome, Reader};
use crate::shell::value::Value;

pub fn run(reader: &mut Reader, call: &Call) -> Outcome {
    let grammar = Grammar {
        value_options: &["-e -f -l --expression --file"],
        attached: "-i -I",
        ..Grammar::default()
    };
    let options = Options::read(call.args, grammar);
    let (mut files, mut suffix) = (
        options.operands.as_slice(),
        options.value("-i -I --in-place"),
    );
    // BSD's `-i` takes the next word as its suffix.
    if let [first, rest @ ..] = files
        && suffix.is_some_and(|suffix| suffix.is(""))
        && matches!(first.literal(), Some("" | ".bak" | ".orig"))
    {
        (suffix, files) = (Some(*first), rest);
    }
    let mut parts: Vec<Value> = options.values("-e --expression").cloned().collect();
    if options.has("-f --file") {
        reader.unknown("sed -f");
    } else if parts.is_empty() {
        parts.extend(files.split_off_first().map(|script| (*script).clone()));
    }
    // A glob here is nearly always an unquoted pattern that matches no file.
    let text = parts
        .iter()
        .map(|part| part.text.as_str())
        .collect::<Vec<_>>()
        .join("\n");
    let mut script = Script {
        rest: &text,
        written: Vec::new(),
    };
    let has_gap = parts.iter().any(|part| part.unknown_part.is_some());
    if script.read().is_none() || has_gap {
        reader.unknown(&format!("sed {text}"));
    }
    for file in script.written {
        let is_open = has_gap && file.contains(['$', '`']);
        reader.write(
            "sed w",
            &if is_open {
                Value::unknown(file)
            } else {
                Value::known(file)
            },
            WriteScope::File,
        );
    }
    if options
        .names()
        .any(|name| matches!(name, "-i" | "-I") || name.starts_with("--i"))
    {
        in_place(reader, "sed -i", files, suffix);
    }
    Outcome::EITHER
}

struct Script<'a> {
    rest: &'a str,
    written: Vec<&'a str>,
}

impl<'a> Script<'a> {
    /// `None` if it runs a command, or can't be read.
    fn read(&mut self) -> Option<()> {
        while let Some(letter) = self.next() {
            match letter {
                '/' => self.pattern('/', true)?,
                '\\' => self.next().and_then(|end| self.pattern(end, true))?,
                's' | 'y' => {
                    let end = self.next()?;
                    self.pattern(end, letter == 's')?;
                    self.pattern(end, false)?;
                    // The flags `w` and `e` are left to be read as the commands of those names.
                    self.rest = self.rest.trim_start_matches(|flag: char| {
                        "gpiImM".contains(flag) || flag.is_ascii_digit()
                    });
                }
                'w' | 'W' => {
                    let file = self.up_to(&['\n']).trim_start();
                    self.written.push(file);
                }
                'a' | 'i' | 'c' => while self.up_to(&['\n']).ends_with('\\') {},
                'r' | 'R' | '#' => _ = self.up_to(&['\n']),
                ':' | 'b' | 't' | 'T' | 'v' => _ = self.up_to(&['\n', ';']),
                _ if letter.is_ascii_digit()
                    || " \t\n;,$!~+{}=IMdDgGhHlnNpPqQxzF".contains(letter) => {}
                _ => return None,
            }
        }
        Some(())
    }

    fn next(&mut self) -> Option<char> {
        let mut letters = self.rest.chars();
        let letter = letters.next();
        self.rest = letters.as_str();
        letter
    }

    fn up_to(&mut self, ends: &[char]) -> &'a str {
        let (text, rest) = self.rest.split_once(ends).unwrap_or((self.rest, ""));
        self.rest = rest;
        text
    }

    /// Moves past the `end` of a pattern or a replacement.
    fn pattern(&mut self, end: char, has_classes: bool) -> Option<()> {
        loop {
            match self.next()? {
                letter if letter == end => return Some(()),
                '\\' => _ = self.next(),
                '[' if has_classes => {
                    // A `]` at the start is a member.
                    self.rest = self.rest.strip_prefix('^').unwrap_or(self.rest);
                    self.rest = self.rest.strip_prefix(']').unwrap_or(self.rest);
                    while self
                        .up_to(&[']'])
                        .rsplit_once("[:")
                        .is_some_and(|(_, name)| name.ends_with(':'))
                    {}
                }
                _ => {}
            }
        }
    }
}
