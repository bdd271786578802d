//! `sed`: its `-i`, and the commands of a script that write or run something.
//!
//! The script is scanned command by command, so that a `w` inside a pattern isn't taken for the
//! command that writes a file. A command that we don't know makes the call's effect unknown.

use super::edit::in_place;
use crate::action::WriteScope;
use crate::shell::entry::Call;
use crate::shell::options::{Grammar, Options};
use crate::shell::outcome::Outcome;
use crate::shell::reader::Reader;
use crate::shell::value::Value;

const GRAMMAR: Grammar = Grammar {
    value_options: &["-e -f -l --expression --file"],
    attached_value_options: "-i -I",
    long_only: false,
    stops_at_operand: false,
};

/// The parts of addresses, and the commands that take no text and change no file.
const HARMLESS: &str = "0123456789 \t\n;,$!~+{}=IMdDgGhHlnNpPqQxzF";

pub fn run(reader: &mut Reader, call: &Call) -> Outcome {
    let options = Options::read(call.args, GRAMMAR);
    let mut files = options.operands.as_slice();
    let mut backup_suffix = options.value("-i -I --in-place");
    // BSD's `-i` takes the next word as its suffix.
    if let [first, rest @ ..] = files
        && backup_suffix.is_some_and(|suffix| suffix.is(""))
        && let Some(word) = first.literal()
        && is_suffix(word, options.has("-e --expression -f --file"))
    {
        backup_suffix = Some(first);
        files = rest;
    }
    let mut expressions: Vec<&Value> = options.values("-e --expression").collect();
    if options.has("-f --file") {
        reader.unknown("sed -f");
    } else if expressions.is_empty()
        && let Some(script) = files.split_off_first()
    {
        expressions.push(script);
    }
    read_script(reader, &expressions);
    // GNU's `--in-place` may be cut as short as `--i`.
    let is_in_place = |name: &str| matches!(name, "-i" | "-I") || name.starts_with("--i");
    if options.names().any(is_in_place) {
        in_place(reader, "sed -i", files, backup_suffix);
    }
    Outcome::EITHER
}

/// No script starts with a dot or a tilde. After `-e`, though, `.env` would be a file.
fn is_suffix(word: &str, has_script: bool) -> bool {
    let could_be_file = has_script || word.contains('/');
    matches!(word, "" | ".bak" | ".orig") || word.starts_with(['.', '~']) && !could_be_file
}

fn read_script(reader: &mut Reader, expressions: &[&Value]) {
    // A glob here is nearly always an unquoted pattern that matches no file, so it counts as text.
    let lines: Vec<&str> = expressions.iter().map(|it| it.text.as_str()).collect();
    let script = lines.join("\n");
    let mut scanner = Scanner {
        rest: &script,
        written_files: Vec::new(),
    };
    let is_understood = scanner.scan().is_some();
    let is_known = expressions.iter().all(|expression| expression.is_known());
    if !is_understood || !is_known {
        reader.unknown(&format!("sed {script}"));
    }
    for name in scanner.written_files {
        let file = if !is_known && name.contains(['$', '`']) {
            Value::unknown(name)
        } else {
            Value::known(name)
        };
        reader.write("sed w", &file, WriteScope::File);
    }
}

struct Scanner<'a> {
    rest: &'a str,
    written_files: Vec<&'a str>,
}

impl<'a> Scanner<'a> {
    /// Returns `None` if the script runs a command, or can't be read.
    fn scan(&mut self) -> Option<()> {
        while let Some(command) = self.next_character() {
            match command {
                '/' => self.skip_regex('/')?,
                '\\' => {
                    let delimiter = self.next_character()?;
                    self.skip_regex(delimiter)?;
                }
                's' | 'y' => self.skip_substitution(command)?,
                'w' | 'W' => {
                    let file = self.take_until(&['\n']).trim_start();
                    self.written_files.push(file);
                }
                // The text that these add goes on for as long as its lines end in a backslash.
                'a' | 'i' | 'c' => while self.take_until(&['\n']).ends_with('\\') {},
                'r' | 'R' | '#' => {
                    self.take_until(&['\n']);
                }
                ':' | 'b' | 't' | 'T' | 'v' => {
                    self.take_until(&['\n', ';']);
                }
                _ if HARMLESS.contains(command) => {}
                _ => return None,
            }
        }
        Some(())
    }

    fn next_character(&mut self) -> Option<char> {
        let mut characters = self.rest.chars();
        let next = characters.next();
        self.rest = characters.as_str();
        next
    }

    /// Returns the text before the first of `ends`, and moves past that end.
    fn take_until(&mut self, ends: &[char]) -> &'a str {
        let (text, rest) = self.rest.split_once(ends).unwrap_or((self.rest, ""));
        self.rest = rest;
        text
    }

    /// Moves past the rest of `s/a/b/g` or `y/a/b/`.
    fn skip_substitution(&mut self, command: char) -> Option<()> {
        let delimiter = self.next_character()?;
        self.skip_delimited(delimiter, command == 's')?;
        self.skip_delimited(delimiter, false)?;
        // The flags `w` and `e` are left to be read as the commands of those names.
        let is_plain_flag = |flag: char| "gpiImM".contains(flag) || flag.is_ascii_digit();
        self.rest = self.rest.trim_start_matches(is_plain_flag);
        Some(())
    }

    fn skip_regex(&mut self, delimiter: char) -> Option<()> {
        self.skip_delimited(delimiter, true)
    }

    /// Moves past the `delimiter` that ends a regular expression or a replacement.
    fn skip_delimited(&mut self, delimiter: char, is_regex: bool) -> Option<()> {
        loop {
            let character = self.next_character()?;
            if character == delimiter {
                return Some(());
            } else if character == '\\' {
                self.next_character();
            } else if character == '[' && is_regex {
                self.skip_bracket_expression();
            }
        }
    }

    /// Moves past the rest of `[…]`, in which the delimiter is an ordinary character.
    fn skip_bracket_expression(&mut self) {
        self.rest = self.rest.strip_prefix('^').unwrap_or(self.rest);
        // A `]` at the start is a member of the set.
        self.rest = self.rest.strip_prefix(']').unwrap_or(self.rest);
        loop {
            let members = self.take_until(&[']']);
            // The `]` of a class such as `[:alpha:]` doesn't end the set.
            let last_class = members.rsplit_once("[:");
            if !last_class.is_some_and(|(_, name)| name.ends_with(':')) {
                return;
            }
        }
    }
}
