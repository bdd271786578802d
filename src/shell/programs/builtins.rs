//! The shell's own commands that change its folder, its variables or its arguments.
//!
//! They change the scope, and with it what later words of the line mean. Only `history` writes.

use std::rc::Rc;

use crate::action::WriteScope;
use crate::shell::effects::Symlink;
use crate::shell::entry::Call;
use crate::shell::options::Options;
use crate::shell::outcome::{Outcome, Status};
use crate::shell::reader::Reader;
use crate::shell::scope::{Folders, merge_folders};
use crate::shell::value::Value;

/// `cd` and `pushd`.
pub fn cd(reader: &mut Reader, call: &Call) -> Outcome {
    let target = match Options::leading(call.args, "").rest.first() {
        Some(target) => target.clone(),
        None => reader.home(),
    };
    let before = reader.scope.cwd.clone();
    let after: Folders = match reader.glob_matches_up_to(&target, 1).as_slice() {
        [target] if target.is("-") => reader.scope.previous_cwd.clone(),
        // `pushd +1` rotates the stack, which we don't follow.
        [target] if !target.text.starts_with('+') => {
            reader.resolve_all(target, Symlink::Follow).into()
        }
        _ => Folders::default(),
    };
    if call.name == "pushd" {
        Rc::make_mut(&mut reader.scope.folder_stack).push(before.clone());
    }
    reader.scope.previous_cwd = before.clone();
    if after.iter().all(|path| reader.file_system.is_folder(path)) {
        reader.scope.cwd = after;
        return Outcome::SUCCESS;
    }
    // A `cd` that fails leaves the shell where it was, and a `;` carries on from there.
    reader.scope.cwd = merge_folders(&after, &before);
    Outcome::new(Status::MovesOnSuccess(after), None)
}

pub fn popd(reader: &mut Reader, call: &Call) -> Outcome {
    let top = Rc::make_mut(&mut reader.scope.folder_stack).pop();
    let after = match top {
        Some(folders) if call.args.is_empty() => folders,
        _ => Folders::default(),
    };
    reader.scope.previous_cwd = std::mem::replace(&mut reader.scope.cwd, after);
    Outcome::SUCCESS
}

pub fn unset(reader: &mut Reader, call: &Call) -> Outcome {
    let options = Options::leading(call.args, "");
    for operand in &options.operands {
        let name = &operand.text;
        // If no variable has the name, a function that has it is removed.
        if options.has("-f") || reader.scope.get(name).is_none() {
            reader.scope.remove_functions(|function| function == name);
        }
        reader.scope.set(name, vec![Value::default()]);
    }
    Outcome::SUCCESS
}

/// `read`, `mapfile` and `getopts`.
pub fn read(reader: &mut Reader, call: &Call) -> Outcome {
    let value_options = match call.name {
        "read" => "-a -d -i -n -N -p -t -u",
        _ => "-d -n",
    };
    let options = Options::leading(call.args, value_options);
    for name in options.rest.iter().chain(options.values("-a")) {
        reader.scope.forget(&name.text);
    }
    // In `find x | while read f`, each value is a path below x.
    if let Some(input) = reader.input()
        && input.is_below_known_folder()
        && let [name] = options.rest
    {
        reader.scope.set(&name.text, vec![input]);
    }
    Outcome::EITHER
}

pub fn set(reader: &mut Reader, call: &Call) -> Outcome {
    let options = Options::leading(call.args, "-o");
    if options.has("-e -o=errexit") {
        reader.scope.stops_on_error = true;
    }
    reader.scope.has_pipefail |= options.has("-o=pipefail");
    // A `+` switches options off, and we assume that both of these are among them.
    if options.first_operand().starts_with('+') {
        reader.scope.stops_on_error = false;
        reader.scope.has_pipefail = false;
    } else if options.before_dashes.is_some() || !options.rest.is_empty() {
        reader.scope.arguments = Some(options.rest.into());
    }
    Outcome::SUCCESS
}

pub fn shift(reader: &mut Reader, call: &Call) -> Outcome {
    reader.scope.arguments = shifted_arguments(reader, call);
    Outcome::SUCCESS
}

fn shifted_arguments(reader: &mut Reader, call: &Call) -> Option<Rc<[Value]>> {
    let arguments = reader.lookup("@")?;
    let count = match call.args.first() {
        Some(count) => count.literal()?.parse().ok()?,
        None => 1,
    };
    arguments.get(count..).map(Rc::from)
}

pub fn eval(reader: &mut Reader, call: &Call) -> Outcome {
    reader.evaluate(&Value::join_as_script(call.args), "eval")
}

/// The handler is read where it is set, though it runs later.
pub fn trap(reader: &mut Reader, call: &Call) -> Outcome {
    if let [handler, _signal, ..] = Options::leading(call.args, "").rest
        && !handler.is("-")
    {
        reader.in_child_process(|reader| reader.evaluate(handler, "trap"));
    }
    Outcome::SUCCESS
}

/// `command` and `builtin`, which run their command in this shell.
pub fn command(reader: &mut Reader, call: &Call) -> Outcome {
    let options = Options::leading(call.args, "");
    if options.has("-v -V") {
        return Outcome::EITHER;
    }
    reader.nested(|reader| reader.run_program(options.rest))
}

/// A declaration whose words were expanded first, as in `command export "$pair"`.
pub fn declare(reader: &mut Reader, call: &Call) -> Outcome {
    for arg in call.args {
        reader.declare(call.name, "", arg);
    }
    Outcome::SUCCESS
}

/// `history`, and zsh's `fc`. With no file named, the history goes to one in the home folder.
pub fn history(reader: &mut Reader, call: &Call) -> Outcome {
    let options = call.options();
    let named = options.operands.first().map(|file| (*file).clone());
    if call.name == "fc" && !options.has("-l -W -A -R") {
        return reader.unknown(call.name);
    }
    if options.has("-w -a -W -A")
        && let Some(file) = named.or_else(|| reader.lookup_one("HISTFILE"))
    {
        reader.write(call.name, &file, WriteScope::File);
    }
    Outcome::EITHER
}
