//! Shells, and programs that start one.
//!
//! A script that is given with `-c` or on standard input is read like the line itself. A script in
//! a file is of unknown effect. A shell with neither is interactive.

use crate::action::Action;
use crate::shell::entry::Call;
use crate::shell::outcome::Outcome;
use crate::shell::reader::Reader;
use crate::shell::stdin::Stdin;
use crate::shell::value::Value;

/// `bash`, and the shells whose language is close enough to it.
pub fn shell(reader: &mut Reader, call: &Call) -> Outcome {
    let (flags, operands) = split_flags(call.args);
    // With `-n` it only checks the syntax.
    if flags.contains('n') {
        return Outcome::EITHER;
    }
    let names_start_file = |arg: &Value| arg.is("--rcfile") || arg.is("--init-file");
    if call.args.iter().any(names_start_file) {
        reader.unknown(call.name);
    }
    if let [first, rest @ ..] = operands {
        if flags.contains('c') {
            // The word after the script becomes `$0`.
            let arguments = rest.get(1..).unwrap_or_default();
            return reader.spawn_shell(first, arguments, call.name);
        }
        if !flags.contains('s') && !first.is("/dev/stdin") {
            return reader.unknown(&format!("{} {}", call.name, first.text));
        }
    }
    let Some(script) = reader.input() else {
        return without_script(reader, call);
    };
    reader.in_child_process(|reader| {
        reader.stdin = Stdin::Unknown;
        reader.spawn_shell(&script, operands, call.name)
    })
}

/// The letters of the short options that are switched on, and the operands.
fn split_flags(mut args: &[Value]) -> (String, &[Value]) {
    let mut flags = String::new();
    while let Some(option) = args.first().and_then(Value::literal)
        && option.starts_with(['-', '+'])
    {
        let is_long = option.starts_with("--");
        let takes_value = if is_long {
            matches!(option, "--rcfile" | "--init-file")
        } else {
            option.ends_with(['o', 'O'])
        };
        if !is_long && option.starts_with('-') {
            flags.push_str(option);
        }
        let length = if takes_value { 2 } else { 1 };
        args = args.get(length..).unwrap_or_default();
    }
    (flags, args)
}

/// A shell that runs whatever arrives on its standard input, of which nothing is known.
pub fn without_script(reader: &mut Reader, call: &Call) -> Outcome {
    reader.unknown(call.name);
    if matches!(reader.stdin, Stdin::Terminal) {
        let what = call.name.to_owned();
        reader.actions.push(Action::InteractiveShell { what });
    }
    Outcome::EITHER
}

/// A shell with a language of its own, which we don't read.
pub fn foreign_shell(reader: &mut Reader, call: &Call) -> Outcome {
    let options = call.options();
    if options.operands.is_empty() && !options.has("-c --command") {
        return without_script(reader, call);
    }
    for script in options.values("-c --command") {
        reader.guess_commands(|reader| reader.spawn_shell(script, &[], call.name));
    }
    reader.unknown(call.name)
}

/// `su` and `script`, which start a shell and do more besides.
pub fn session(reader: &mut Reader, call: &Call) -> Outcome {
    let options = call.options();
    for script in options.values("-c --command") {
        reader.spawn_shell(script, &[], call.name);
    }
    // The first operand is a user or a log file, and any further ones are a command.
    if call.name == "script"
        && let [_log, command @ ..] = options.operands.as_slice()
        && let Some(start) = call
            .args
            .iter()
            .position(|arg| command.first() == Some(&arg))
    {
        reader.guess_commands(|reader| reader.spawn(&call.args[start..]));
    }
    if options.has("-c --command -u") || options.files().count() > 1 {
        return reader.unknown(call.name);
    }
    without_script(reader, call)
}
