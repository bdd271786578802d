//! `awk`: its `-i inplace`, and the statements of a program that write or run something.
//!
//! The program is split into tokens, but not parsed. That is enough to tell `print > "file"` from
//! the comparison `$1 > 2`, and to find `system` and pipes outside strings.

use super::edit::in_place;
use crate::action::WriteScope;
use crate::shell::entry::Call;
use crate::shell::options::{Options, contains_word};
use crate::shell::outcome::Outcome;
use crate::shell::reader::Reader;
use crate::shell::syntax::is_name;
use crate::shell::value::Value;

const VALUE_OPTIONS: &str = "-F -v -f -e -i -l -E --file --source --include --assign --load";
const TWO_CHARACTER_TOKENS: [&str; 4] = ["||", ">>", ">=", "\\\n"];

pub fn run(reader: &mut Reader, call: &Call) -> Outcome {
    let options = Options::leading(call.args, VALUE_OPTIONS);
    let is_inplace = |library: &Value| contains_word("inplace inplace.awk", &library.text);
    let includes_other_code = !options.values("-i --include").all(is_inplace);
    if includes_other_code || options.has("-f -E -l --file --load") {
        reader.unknown(call.name);
    }
    let mut files = options.operands.clone();
    let mut programs: Vec<&Value> = options.values("-e --source").collect();
    if programs.is_empty() && !files.is_empty() && !options.has("-f -E --file") {
        programs.push(files.remove(0));
    }
    for program in programs {
        read_program(reader, call, &options, program);
    }
    if options.values("-i --include").any(is_inplace) {
        // An operand such as `n=1` sets a variable.
        files.retain(|file| !file.key().is_some_and(is_name));
        in_place(reader, "awk -i inplace", &files, None);
    }
    Outcome::EITHER
}

fn read_program(reader: &mut Reader, call: &Call, options: &Options, program: &Value) {
    let tokens = tokenize(&program.text);
    let runs_code = |token: &&str| matches!(*token, "system" | "|" | "@");
    if !program.is_known() || tokens.iter().any(runs_code) {
        reader.unknown(&format!("{} {}", call.name, program.text));
    }
    for statement in tokens.split(|token| matches!(*token, ";" | "\n" | "{" | "}")) {
        if let Some(expression) = redirection(statement)
            && reader.budget.spend(call.args.len())
        {
            let file = named_file(expression, options);
            reader.write("awk's print >", &file, WriteScope::File);
        }
    }
}

/// What follows a `>` that stands outside parentheses in a `print`. Anywhere else, `>` compares.
fn redirection<'t>(statement: &'t [&'t str]) -> Option<&'t [&'t str]> {
    let is_print = |token: &&str| matches!(*token, "print" | "printf");
    let print = &statement[statement.iter().position(is_print)?..];
    let mut depth = 0_isize;
    for (index, token) in print.iter().enumerate() {
        match *token {
            "(" | "[" => depth += 1,
            ")" | "]" => depth -= 1,
            ">" | ">>" if depth == 0 => return Some(&print[index + 1..]),
            _ => {}
        }
    }
    None
}

/// The file that an expression names. Only its first operand can be known.
fn named_file(expression: &[&str], options: &Options) -> Value {
    let mut operands = expression.iter().filter(|it| !matches!(**it, "(" | ")"));
    let Some(mut path) = operands.next().and_then(|it| operand_value(it, options)) else {
        return Value::unknown(expression.concat());
    };
    if operands.next().is_some() {
        path.push(&Value::unknown_name("…"));
    }
    path
}

/// The value of a string, or of a variable that `-v` sets.
fn operand_value(token: &str, options: &Options) -> Option<Value> {
    if let Some(string) = token.strip_prefix('"') {
        return Some(Value::known(string.trim_end_matches('"')));
    }
    let assignments = options.values("-v --assign");
    let assignment = assignments.filter(|it| it.key() == Some(token)).last()?;
    Some(assignment.after(token.len() + 1))
}

/// Splits a program into names, strings, regular expressions and operators.
fn tokenize(mut rest: &str) -> Vec<&str> {
    let mut tokens: Vec<&str> = Vec::new();
    while let Some(first) = rest.chars().next() {
        let previous = tokens.last().copied().unwrap_or_default();
        let length = match first {
            '"' => delimited_length(rest, '"'),
            '/' if !is_operand(previous) => delimited_length(rest, '/'),
            '#' => rest.find('\n').unwrap_or(rest.len()),
            _ if is_word_character(first) => {
                rest.find(|c| !is_word_character(c)).unwrap_or(rest.len())
            }
            _ if TWO_CHARACTER_TOKENS.iter().any(|it| rest.starts_with(it)) => 2,
            _ => first.len_utf8(),
        };
        let (token, after) = rest.split_at(length);
        let is_blank_or_comment = matches!(first, ' ' | '\t' | '#' | '\\');
        let continues_statement = token == "\n" && previous == ",";
        if !is_blank_or_comment && !continues_statement {
            tokens.push(token);
        }
        rest = after;
    }
    tokens
}

fn is_word_character(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '.')
}

/// After an operand, `/` divides. Anywhere else it starts a regular expression.
fn is_operand(token: &str) -> bool {
    token != "print" && token.ends_with(|c| is_word_character(c) || ")]\"".contains(c))
}

/// The length of the string or regular expression that `text` starts with. The end of a line closes
/// it too.
fn delimited_length(text: &str, delimiter: char) -> usize {
    let mut is_escaped = false;
    for (offset, character) in text.char_indices().skip(1) {
        if !is_escaped && (character == delimiter || character == '\n') {
            return offset + 1;
        }
        is_escaped = character == '\\' && !is_escaped;
    }
    text.len()
}
