//! Shells, and programs that change how another one runs.

use std::rc::Rc;

use crate::action::{Action, WriteScope};
use crate::shell::dispatch::Call;
use crate::shell::options::{Options, contains_word};
use crate::shell::reader::{Outcome, Reader};
use crate::shell::stdin::Stdin;
use crate::shell::syntax::is_name;
use crate::shell::table;
use crate::shell::value::Value;

pub fn shell(reader: &mut Reader, call: &Call) -> Outcome {
    let (mut rest, mut letters) = (call.args, String::new());
    while let Some(flag) = rest
        .first()
        .and_then(Value::literal)
        .filter(|arg| arg.starts_with(['-', '+']))
    {
        let is_long = flag.starts_with("--");
        let takes_value = if is_long {
            contains_word("--rcfile --init-file", flag)
        } else {
            flag.ends_with(['o', 'O'])
        };
        letters.push_str(if is_long || flag.starts_with('+') {
            ""
        } else {
            flag
        });
        rest = rest.get(1 + usize::from(takes_value)..).unwrap_or_default();
    }
    match rest {
        _ if letters.contains('n') => Outcome::EITHER,
        [line, rest @ ..] if letters.contains('c') => {
            reader.shell(line, rest.get(1..).unwrap_or_default(), call.name)
        }
        [file, ..] if !letters.contains('s') && !file.is("/dev/stdin") => {
            reader.unknown(&format!("{} {}", call.name, file.text))
        }
        _ => match reader.input() {
            Some(text) => reader.in_child_process(|reader| {
                reader.stdin = Stdin::Unknown;
                reader.shell(&text, rest, call.name)
            }),
            None => interactive(reader, call),
        },
    }
}

/// A shell with no script, which runs whatever arrives on its standard input.
fn interactive(reader: &mut Reader, call: &Call) -> Outcome {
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
        return interactive(reader, call);
    }
    reader.unknown(call.name)
}

impl Reader<'_> {
    /// Runs `line` in a new shell.
    pub fn shell(&mut self, line: &Value, arguments: &[Value], by: &str) -> Outcome {
        self.in_child_process(|reader| {
            reader.budget.spend(reader.scope.size() + arguments.len());
            reader.scope.keep_exported();
            (reader.scope.arguments, reader.scope.stops_on_error) = (Some(arguments.into()), false);
            // Any function may have been exported, but none is trusted to hide a listed program.
            Rc::make_mut(&mut reader.scope.functions)
                .retain(|(name, _)| table::find(name).is_none());
            let frames = std::mem::take(&mut reader.frames);
            let outcome = reader.evaluate(line, by);
            reader.frames = frames;
            outcome
        })
    }
}

pub fn env(reader: &mut Reader, call: &Call) -> Outcome {
    let options = Options::leading(
        call.args,
        "-u -C -S -P -a --unset --chdir --split-string --argv0",
    );
    reader.in_child_process(|reader| {
        options
            .values("-C --chdir")
            .for_each(|folder| reader.enter_folder(folder));
        options
            .values("-u --unset")
            .for_each(|name| reader.scope.forget(&name.text));
        let rest = &options.rest[usize::from(options.first() == "-")..];
        let Some(line) = options.value("-S --split-string") else {
            return with_variables(reader, rest, false);
        };
        let Some(words) = line.literal().and_then(shlex::split) else {
            return reader.unknown("env -S");
        };
        let words = ["env".to_owned()]
            .into_iter()
            .chain(words)
            .map(Value::known);
        reader.spawn(&words.chain(rest.iter().cloned()).collect::<Vec<_>>())
    })
}

/// Runs a command that may start with `name=value`. The caller restores the scope.
fn with_variables(reader: &mut Reader, mut argv: &[Value], sees_functions: bool) -> Outcome {
    while let Some((name, _)) = argv
        .first()
        .and_then(|arg| arg.known_start().split_once('='))
        && is_name(name)
    {
        reader.set_variable(name, vec![argv[0].after(name.len() + 1)]);
        reader.scope.export(name);
        argv = &argv[1..];
    }
    let function = argv.split_first().filter(|_| sees_functions);
    function
        .and_then(|(name, args)| reader.call_function(name.literal()?, args))
        .unwrap_or_else(|| reader.spawn(argv))
}

pub fn sudo(reader: &mut Reader, call: &Call) -> Outcome {
    let options = call.leading_options();
    if options.has("-e --edit") {
        return reader.unknown(call.name);
    }
    if options.has("-s -i --shell --login") && options.rest.is_empty() {
        return interactive(reader, call);
    }
    reader.in_folder(call, &options, |reader| {
        with_variables(reader, options.rest, false)
    })
}

/// As a keyword it also times a function.
pub fn time(reader: &mut Reader, call: &Call) -> Outcome {
    let options = call.leading_options();
    reader.write_outputs(call, &options);
    if options.first() == "cd" {
        return reader.nested(|reader| reader.call(options.rest));
    }
    reader.in_child_process(|reader| with_variables(reader, options.rest, true))
}

pub fn exec(reader: &mut Reader, call: &Call) -> Outcome {
    let options = Options::leading(call.args, "-a");
    if options.has("-c") {
        reader.command("env", &[Value::known("-i")]);
    }
    reader.spawn(options.rest)
}

pub fn detached(reader: &mut Reader, call: &Call) -> Outcome {
    reader.spawn(call.leading_options().rest);
    reader.detach()
}

/// Its words are joined, and given to a shell.
pub fn watch(reader: &mut Reader, call: &Call) -> Outcome {
    let options = call.leading_options();
    if options.has("-x --exec") {
        return reader.spawn(options.rest);
    }
    let words: Vec<Value> = options
        .rest
        .iter()
        .map(|word| Value {
            glob: None,
            ..word.clone()
        })
        .collect();
    reader.shell(&Value::join(&words, " "), &[], call.name)
}

pub fn flock(reader: &mut Reader, call: &Call) -> Outcome {
    let Some((lock, command)) = call.leading_options().rest.split_first() else {
        return Outcome::EITHER;
    };
    // It makes the lock file if there is none, and a number is a descriptor.
    if lock.text.parse::<u32>().is_err() && !reader.is_file(lock) && !reader.is_folder(lock) {
        reader.write(call.name, lock, WriteScope::File);
    }
    match command {
        [flag, line] if flag.is("-c") || flag.is("--command") => reader.shell(line, &[], call.name),
        _ => reader.spawn(command),
    }
}

/// `su` and `script`, which start a shell and do more besides.
pub fn with_line(reader: &mut Reader, call: &Call) -> Outcome {
    let options = call.options();
    for line in options.values("-c --command") {
        reader.shell(line, &[], call.name);
    }
    // The first operand is a user or a log file, and any further ones are a command.
    let operands = options.operands.iter().filter(|operand| !operand.is("-"));
    let has_command = options.has("-c --command -u") || operands.count() > 1;
    if has_command {
        reader.unknown(call.name)
    } else {
        interactive(reader, call)
    }
}

pub fn after_dashes(reader: &mut Reader, call: &Call) -> Outcome {
    let start = call
        .args
        .iter()
        .position(|arg| arg.is("--"))
        .map_or(0, |at| at + 1);
    reader.spawn(&call.args[start..])
}
