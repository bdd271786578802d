//! Programs that fetch or find a tool, and run it.

use crate::action::WriteScope;
use crate::shell::dispatch::Call;
use crate::shell::options::contains_word;
use crate::shell::reader::{Outcome, Reader};
use crate::shell::table;
use crate::shell::value::Value;

/// `npx` and its like: the first operand is a package, named like the program that it holds.
pub fn package(reader: &mut Reader, call: &Call) -> Outcome {
    let options = call.leading_options();
    if let Some(line) = options.value("-c --call") {
        return reader.shell(line, &[], call.name);
    }
    let Some((package, args)) = options.rest.split_first() else {
        return Outcome::EITHER;
    };
    let program = package
        .literal()
        .filter(|name| !name.starts_with(['.', '/']))
        .map(|name| {
            let name = name
                .strip_prefix('@')
                .and_then(|name| name.split_once('/'))
                .map_or(name, |(_, name)| name);
            let name = name.split(['@', '=']).next().unwrap_or(name);
            Value::known(table::program_in_package(name))
        });
    reader.spawn(&[&[program.unwrap_or_else(|| package.clone())], args].concat())
}

/// `yarn x` runs the project's script of that name, or else the tool.
pub fn script(reader: &mut Reader, call: &Call) -> Outcome {
    reader.unknown(call.name);
    let argv = if call.verb() == "run" {
        call.args.to_vec()
    } else {
        [&[Value::known(call.verb())], call.args].concat()
    };
    if !call.name.starts_with("npm")
        && argv
            .first()
            .is_some_and(|tool| table::is_code_tool(&tool.text))
    {
        reader.spawn(&argv);
    }
    Outcome::EITHER
}

/// With no subcommand, yarn installs and the others print their help.
pub fn bare(reader: &mut Reader, call: &Call) -> Outcome {
    if call.name != "yarn" {
        return Outcome::EITHER;
    }
    reader.unnamed_write_in_project(
        call.name,
        "`yarn install --frozen-lockfile` leaves the lock file alone.",
        &[],
    )
}

/// `npm pkg set` edits the manifest; `npm config set` edits one of several files.
pub fn set_in_manifest(reader: &mut Reader, call: &Call) -> Outcome {
    if !call.name.contains(" pkg ") {
        return reader.unknown(call.name);
    }
    reader.write(call.name, &Value::known("package.json"), WriteScope::File);
    Outcome::EITHER
}

pub fn node(reader: &mut Reader, call: &Call) -> Outcome {
    match call.args {
        [flag] | [flag, _] if contains_word("-v -c --check", &flag.text) => Outcome::EITHER,
        _ => reader.unknown(call.name),
    }
}

pub fn python(reader: &mut Reader, call: &Call) -> Outcome {
    let mut rest = call.args;
    while let Some(flag) = rest
        .split_off_first()
        .and_then(Value::literal)
        .and_then(|arg| arg.strip_prefix('-'))
    {
        match flag.trim_start_matches(['B', 'E', 'I', 'O', 'P', 'S', 'b', 'q', 's', 'u']) {
            "V" | "VV" => return Outcome::SUCCESS,
            "W" | "X" => rest = rest.get(1..).unwrap_or_default(),
            "m" => return module(reader, rest),
            other if other.starts_with('m') => {
                return module(reader, &[&[Value::known(&other[1..])], rest].concat());
            }
            other if other.starts_with(['W', 'X']) || other.is_empty() && !flag.is_empty() => {}
            _ => break,
        }
    }
    reader.unknown(call.name)
}

pub fn uv_run(reader: &mut Reader, call: &Call) -> Outcome {
    let options = call.leading_options();
    reader.in_folder(call, &options, |reader| {
        if options.has("-m --module") {
            module(reader, options.rest)
        } else {
            reader.spawn(options.rest)
        }
    })
}

/// A module is the program of the same name only among Python's own tools: `-m gzip` is not `gzip`.
fn module(reader: &mut Reader, argv: &[Value]) -> Outcome {
    let Some((name, args)) = argv.split_first() else {
        return Outcome::EITHER;
    };
    let is_own = reader
        .context
        .programs
        .iter()
        .any(|own| own.after(&name.text, args).is_some());
    if is_own
        || contains_word("pip pipx uv poetry pdm hatch json.tool", &name.text)
        || table::is_code_tool(&name.text)
    {
        return reader.spawn(argv);
    }
    reader.command(&name.text, args);
    reader.unknown(&format!("python -m {}", name.text))
}
