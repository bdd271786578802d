//! Programs that fetch or find a tool, and run it: `npx`, `yarn`, `uv run`, `python -m`.
//!
//! Where the tool can be told from the line, it is read as if it had been called by its own name.

use crate::action::{COMMIT, Role, WriteScope};
use crate::shell::entry::Call;
use crate::shell::options::contains_word;
use crate::shell::outcome::Outcome;
use crate::shell::reader::Reader;
use crate::shell::table;
use crate::shell::value::Value;

/// Python's modules that do the same as the program of their name. `-m gzip` is not `gzip`.
const MODULES_LIKE_PROGRAMS: &str = "pip pipx uv poetry pdm hatch json.tool";
/// Python's options that take no value, and so may stand before another in one cluster.
const PYTHON_FLAGS: [char; 10] = ['B', 'E', 'I', 'O', 'P', 'S', 'b', 'q', 's', 'u'];

/// `npx` and its like, whose first operand is a package.
pub fn package(reader: &mut Reader, call: &Call) -> Outcome {
    let options = call.leading_options();
    if let Some(script) = options.value("-c --call") {
        return reader.spawn_shell(script, &[], call.name);
    }
    let Some((package, args)) = options.rest.split_first() else {
        return Outcome::EITHER;
    };
    match package.literal() {
        Some(name) if !name.starts_with(['.', '/']) => {
            let program = table::program_in_package(bare_package_name(name));
            reader.spawn(&command_line(program, args))
        }
        _ => reader.spawn(options.rest),
    }
}

/// The `name` of `@scope/name@1` or `name==1`.
fn bare_package_name(package: &str) -> &str {
    let unscoped = match package.split_once('/') {
        Some((scope, rest)) if scope.starts_with('@') => rest,
        _ => package,
    };
    unscoped.split(['@', '=']).next().unwrap_or(unscoped)
}

fn command_line(program: &str, args: &[Value]) -> Vec<Value> {
    [&[Value::known(program)], args].concat()
}

/// `yarn x` runs the project's script of that name, or else the tool. npm runs only scripts.
pub fn script(reader: &mut Reader, call: &Call) -> Outcome {
    reader.unknown(call.name);
    if call.name.starts_with("npm") {
        return Outcome::EITHER;
    }
    let argv = match call.subcommand() {
        "run" => call.args.to_vec(),
        name => command_line(name, call.args),
    };
    if let Some(tool) = argv.first()
        && table::is_formatter_or_linter(&tool.text)
    {
        reader.spawn(&argv);
    }
    Outcome::EITHER
}

/// With no subcommand, yarn installs, and the other package managers print their help.
pub fn without_subcommand(reader: &mut Reader, call: &Call) -> Outcome {
    if call.name != "yarn" {
        return Outcome::EITHER;
    }
    if has_lock_file(reader, call) {
        return reader.unknown(call.name);
    }
    let instead = "`yarn install --frozen-lockfile` leaves the lock file alone.";
    reader.unnamed_write_in_project(call.name, instead, &[])
}

/// An install that names no package only fetches what the lock file lists, as a rule.
pub fn install(reader: &mut Reader, call: &Call) -> Outcome {
    let options = call.options();
    reader.set_role(Role::Maintains);
    reader.in_working_folder(call, &options, |reader| {
        let rewrites_lock = options.has(
"--package-lock-only --lockfile-only --no-frozen-lockfile -U --upgrade --upgrade-package");
        // A new lock file of npm's is a by-product, while that of the others is new code.
        let is_routine = options.operands.is_empty()
            && !rewrites_lock
            && (call.name.starts_with("npm") || has_lock_file(reader, call));
        if is_routine || options.has(call.entry.reads_with) {
            return reader.unknown(call.name);
        }
        reader.unnamed_write_in_project(call.name, call.entry.instead, call.args)
    })
}

fn has_lock_file(reader: &mut Reader, call: &Call) -> bool {
    let names: &[&str] = match call.name.split(' ').next() {
        Some("pnpm") => &["pnpm-lock.yaml"],
        Some("uv") => &["uv.lock"],
        Some("yarn") => &["yarn.lock"],
        _ => &["bun.lock", "bun.lockb"],
    };
    names
        .iter()
        .any(|name| reader.is_file(&Value::known(*name)))
}

/// `npm pack` makes one archive, whose name it works out itself.
pub fn pack(reader: &mut Reader, call: &Call) -> Outcome {
    let options = call.options();
    if !options.has(call.entry.reads_with) {
        let here = Value::known(".");
        let folder = options.value(call.entry.value_options).unwrap_or(&here);
        reader.unnamed_write_below(call.name, call.entry.instead, &folder.unknown_child());
    }
    Outcome::EITHER
}

/// `npm version` also commits the new version, unless it is told not to.
pub fn version(reader: &mut Reader, call: &Call) -> Outcome {
    if !call
        .options()
        .has("--no-git-tag-version --git-tag-version=false")
    {
        reader.record_equivalent(call.name, COMMIT);
    }
    reader.unnamed_write_in_project(call.name, call.entry.instead, call.args)
}

/// `npm pkg set` edits the manifest, while `npm config set` edits one of several files.
pub fn set_in_manifest(reader: &mut Reader, call: &Call) -> Outcome {
    if !call.name.contains(" pkg ") {
        return reader.unknown(call.name);
    }
    reader.write(call.name, &Value::known("package.json"), WriteScope::File);
    Outcome::EITHER
}

/// `node` runs code, unless it only prints its version or checks a file's syntax.
pub fn node(reader: &mut Reader, call: &Call) -> Outcome {
    match call.args {
        [option] | [option, _] if contains_word("-v -c --check", &option.text) => Outcome::EITHER,
        _ => reader.unknown(call.name),
    }
}

/// Looks through Python's own options for `-m` or `-V`. Anything else runs unknown code.
pub fn python(reader: &mut Reader, call: &Call) -> Outcome {
    let mut rest = call.args;
    while let Some(arg) = rest.split_off_first().and_then(Value::literal)
        && let Some(cluster) = arg.strip_prefix('-')
        && !cluster.is_empty()
    {
        match cluster.trim_start_matches(PYTHON_FLAGS) {
            "" => {}
            "V" | "VV" => return Outcome::SUCCESS,
            "W" | "X" => rest = rest.get(1..).unwrap_or_default(),
            attached if attached.starts_with(['W', 'X']) => {}
            "m" => return python_module(reader, rest),
            attached if attached.starts_with('m') => {
                return python_module(reader, &command_line(&attached[1..], rest));
            }
            _ => break,
        }
    }
    reader.unknown(call.name)
}

pub fn uv_run(reader: &mut Reader, call: &Call) -> Outcome {
    let options = call.leading_options();
    reader.in_working_folder(call, &options, |reader| {
        if options.has("-m --module") {
            python_module(reader, options.rest)
        } else {
            reader.spawn(options.rest)
        }
    })
}

fn python_module(reader: &mut Reader, argv: &[Value]) -> Outcome {
    let Some((module, args)) = argv.split_first() else {
        return Outcome::EITHER;
    };
    let name = &module.text;
    let mut own_entries = reader.context.programs.iter();
    let is_like_program = own_entries.any(|own| own.strip_subcommands(name, args).is_some())
        || contains_word(MODULES_LIKE_PROGRAMS, name)
        || table::is_formatter_or_linter(name);
    if is_like_program {
        return reader.spawn(argv);
    }
    reader.record_command(name, args);
    reader.unknown(&format!("python -m {name}"))
}
