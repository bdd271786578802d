//! `awk`: `-i inplace`, and the statements of a program that write or run something.

use super::edit::in_place;
use crate::action::WriteScope;
use crate::shell::dispatch::Call;
use crate::shell::options::{Options, contains_word};
use crate::shell::reader::{Outcome, Reader};
use crate::shell::syntax::is_name;
use crate::shell::value::Value;

pub fn run(reader: &mut Reader, call: &Call) -> Outcome {
    let options = Options::leading(
        call.args,
        "-F -v -f -e -i -l -E --file --source --include --assign --load",
    );
    let mut files = options.operands.clone();
    let mut programs: Vec<&Value> = options.values("-e --source").collect();
    let is_inplace = |library: &Value| contains_word("inplace inplace.awk", &library.text);
    if options.has("-f -E -l --file --load") || !options.values("-i --include").all(is_inplace) {
        reader.unknown(call.name);
    }
    if programs.is_empty() && !files.is_empty() && !options.has("-f -E --file") {
        programs.push(files.remove(0));
    }
    for program in programs {
        let tokens = tokens(&program.text);
        if program.unknown_part.is_some()
            || tokens
                .iter()
                .any(|token| matches!(*token, "system" | "|" | "@"))
        {
            reader.unknown(&format!("{} {}", call.name, program.text));
        }
        for expression in redirections(&tokens) {
            if reader.budget.spend(call.args.len()) {
                reader.write(
                    "awk's print >",
                    &target(expression, &options),
                    WriteScope::File,
                );
            }
        }
    }
    if options.values("-i --include").any(is_inplace) {
        files.retain(|file| {
            !file
                .known_start()
                .split_once('=')
                .is_some_and(|(name, _)| is_name(name))
        });
        in_place(reader, "awk -i inplace", &files, None);
    }
    Outcome::EITHER
}

/// What follows each `>` that stands outside parentheses in a `print`. Anywhere else it compares.
fn redirections<'t>(tokens: &'t [&'t str]) -> impl Iterator<Item = &'t [&'t str]> {
    tokens
        .split(|token| matches!(*token, ";" | "\n" | "{" | "}"))
        .filter_map(|statement| {
            let start = statement
                .iter()
                .position(|token| matches!(*token, "print" | "printf"))?;
            let mut depth = 0_isize;
            let length = statement[start..].iter().position(|token| {
                depth += isize::from(matches!(*token, "(" | "["))
                    - isize::from(matches!(*token, ")" | "]"));
                depth == 0 && matches!(*token, ">" | ">>")
            })?;
            Some(&statement[start + length + 1..])
        })
}

/// The file that an expression names: a string or a `-v` variable, and perhaps something unknown after it.
fn target(expression: &[&str], options: &Options) -> Value {
    let mut parts = expression
        .iter()
        .filter(|token| !matches!(**token, "(" | ")"));
    let start = parts
        .next()
        .and_then(|token| match token.strip_prefix('"') {
            Some(text) => Some(Value::known(text.trim_end_matches('"'))),
            None => {
                let sets = |pair: &&Value| {
                    pair.known_start()
                        .split_once('=')
                        .is_some_and(|(name, _)| name == *token)
                };
                options
                    .values("-v --assign")
                    .filter(sets)
                    .last()
                    .map(|pair| pair.after(token.len() + 1))
            }
        });
    let Some(mut path) = start else {
        return Value::unknown(expression.concat());
    };
    if parts.next().is_some() {
        path.push(&Value::unknown_name("…"));
    }
    path
}

/// Names, strings, regular expressions and operators, less blanks and comments.
fn tokens(mut rest: &str) -> Vec<&str> {
    let is_word = |letter: char| letter.is_alphanumeric() || matches!(letter, '_' | '.');
    let mut tokens: Vec<&str> = Vec::new();
    while let Some(first) = rest.chars().next() {
        let last = tokens.last().copied().unwrap_or_default();
        let divides =
            || last.ends_with(|end| is_word(end) || ")]\"".contains(end)) && last != "print";
        let length = match first {
            '"' => enclosed(rest, '"'),
            '/' if !divides() => enclosed(rest, '/'),
            '#' => rest.find('\n').unwrap_or(rest.len()),
            _ if is_word(first) => rest.find(|letter| !is_word(letter)).unwrap_or(rest.len()),
            _ if ["||", ">>", ">=", "\\\n"]
                .iter()
                .any(|pair| rest.starts_with(pair)) =>
            {
                2
            }
            _ => first.len_utf8(),
        };
        let (token, after) = rest.split_at(length);
        if !matches!(first, ' ' | '\t' | '#' | '\\') && (token, last) != ("\n", ",") {
            tokens.push(token);
        }
        rest = after;
    }
    tokens
}

/// The length of the string or regular expression that `text` starts with. A line's end closes it too.
fn enclosed(text: &str, end: char) -> usize {
    let mut escaped = false;
    let close = text[1..].find(|letter| {
        let found = (letter == end || letter == '\n') && !escaped;
        escaped = letter == '\\' && !escaped;
        found
    });
    close.map_or(text.len(), |at| at + 2)
}
