//! Programs that change how another one runs, in a way that a `wraps` row can't express.
//!
//! Each handler applies the wrapper's own effect, and hands the inner command back to the reader.

use super::shells;
use crate::action::WriteScope;
use crate::shell::entry::Call;
use crate::shell::options::Options;
use crate::shell::outcome::Outcome;
use crate::shell::reader::Reader;
use crate::shell::syntax::is_name;
use crate::shell::value::Value;

const ENV_VALUE_OPTIONS: &str = "-u -C -S -P -a --unset --chdir --split-string --argv0";

pub fn env(reader: &mut Reader, call: &Call) -> Outcome {
    let options = Options::leading(call.args, ENV_VALUE_OPTIONS);
    // A lone `-` is an old spelling of `-i`.
    let rest = match options.rest {
        [first, rest @ ..] if first.text == "-" => rest,
        rest => rest,
    };
    reader.in_child_process(|reader| {
        for folder in options.values("-C --chdir") {
            reader.enter_folder(folder);
        }
        for name in options.values("-u --unset") {
            reader.scope.forget(&name.text);
        }
        if let Some(text) = options.value("-S --split-string") {
            return env_split_string(reader, text, rest);
        }
        let command = export_assignments(reader, rest);
        reader.spawn(command)
    })
}

/// `env -S` splits `text` into words, and reads them as its own arguments.
fn env_split_string(reader: &mut Reader, text: &Value, rest: &[Value]) -> Outcome {
    let Some(words) = text.literal().and_then(shlex::split) else {
        return reader.unknown("env -S");
    };
    let mut argv = vec![Value::known("env")];
    argv.extend(words.into_iter().map(Value::known));
    argv.extend_from_slice(rest);
    reader.spawn(&argv)
}

/// Exports each `name=value` at the start of `args`, and returns the command that follows them. The
/// caller restores the scope.
fn export_assignments<'a>(reader: &mut Reader, mut args: &'a [Value]) -> &'a [Value] {
    while let [first, rest @ ..] = args
        && let Some(name) = first.key()
        && is_name(name)
    {
        reader.set_variable(name, vec![first.after(name.len() + 1)]);
        reader.scope.export(name);
        args = rest;
    }
    args
}

pub fn sudo(reader: &mut Reader, call: &Call) -> Outcome {
    let options = call.leading_options();
    if options.has("-e --edit") {
        return reader.unknown(call.name);
    }
    if options.has("-s -i --shell --login") && options.rest.is_empty() {
        return shells::without_script(reader, call);
    }
    reader.in_working_folder(call, &options, |reader| {
        let command = export_assignments(reader, options.rest);
        reader.spawn(command)
    })
}

/// `time` is also a keyword of the shell. As such it can run a function, and its `cd` lasts.
pub fn time(reader: &mut Reader, call: &Call) -> Outcome {
    let options = call.leading_options();
    reader.write_outputs(call, &options);
    if options.first_operand() == "cd" {
        return reader.nested(|reader| reader.run_program(options.rest));
    }
    reader.in_child_process(|reader| {
        let command = export_assignments(reader, options.rest);
        match reader.call_function(command) {
            Some(outcome) => outcome,
            None => reader.spawn(command),
        }
    })
}

pub fn exec(reader: &mut Reader, call: &Call) -> Outcome {
    let options = Options::leading(call.args, "-a");
    // `-c` empties the environment, and with it the variables that mark an agent's shell.
    if options.has("-c") {
        reader.record_command("env", &[Value::known("-i")]);
    }
    reader.spawn(options.rest)
}

/// `nohup` and `setsid`, whose command may outlive the call.
pub fn detached(reader: &mut Reader, call: &Call) -> Outcome {
    reader.spawn(call.leading_options().rest);
    reader.detach()
}

/// `watch` joins its words and gives them to a shell, unless it is told not to.
pub fn watch(reader: &mut Reader, call: &Call) -> Outcome {
    let options = call.leading_options();
    if options.has("-x --exec") {
        return reader.spawn(options.rest);
    }
    reader.spawn_shell(&Value::join_as_script(options.rest), &[], call.name)
}

pub fn flock(reader: &mut Reader, call: &Call) -> Outcome {
    let Some((lock, command)) = call.leading_options().rest.split_first() else {
        return Outcome::EITHER;
    };
    // It creates the lock file if there is none.
    let is_descriptor = lock.text.parse::<u32>().is_ok();
    if !is_descriptor && !reader.is_file(lock) && !reader.is_folder(lock) {
        reader.write(call.name, lock, WriteScope::File);
    }
    match command {
        [option, script] if option.is("-c") || option.is("--command") => {
            reader.spawn_shell(script, &[], call.name)
        }
        _ => reader.spawn(command),
    }
}

/// Programs whose command follows `--`, as in `mise exec node@22 -- rm a`.
pub fn after_dashes(reader: &mut Reader, call: &Call) -> Outcome {
    match call.args.iter().position(|arg| arg.is("--")) {
        Some(dashes) => reader.spawn(&call.args[dashes + 1..]),
        None => reader.spawn(call.args),
    }
}

/// `rtk` shortens what a command prints. Some of its subcommands are its own.
pub fn output_filter(reader: &mut Reader, call: &Call) -> Outcome {
    let options = call.leading_options();
    match options.first_operand() {
        "git" | "gh" => reader.spawn(options.rest),
        "grep" | "rg" => reader.unknown(call.name),
        "proxy" => reader.spawn(&options.rest[1..]),
        _ => reader.run_unlisted(&Value::known(call.name), call.args),
    }
}
