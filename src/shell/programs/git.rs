//! git's global options, and the subcommands that deal with a repository as a whole.
//!
//! The global options can move git to another folder, make it run a program, or define an alias.
//! They are applied here, before the subcommand is looked up in the table.

use crate::action::{Action, WriteScope};
use crate::shell::effects::Symlink;
use crate::shell::entry::{Call, Entry};
use crate::shell::options::{Options, contains_word};
use crate::shell::outcome::{Outcome, Status};
use crate::shell::reader::Reader;
use crate::shell::value::Value;

/// The last parts of the settings that name a program for git to run.
const PROGRAM_SETTINGS: &str =
    "pager editor external command cmd sshcommand fsmonitor textconv clean smudge process driver";

pub fn run(reader: &mut Reader, call: &Call, subcommands: &[Entry]) -> Outcome {
    let options = call.leading_options();
    reader.in_working_folder(call, &options, |reader| {
        for (option, variable) in [("--git-dir", "GIT_DIR"), ("--work-tree", "GIT_WORK_TREE")] {
            if let Some(folder) = options.value(option) {
                reader.scope.set(variable, vec![folder.clone()]);
            }
        }
        if options.values("-c").any(may_run_program) || options.has("--config-env") {
            reader.unknown("git -c");
        }
        // An alias can't take the place of one of git's own subcommands.
        let is_listed = |entry: &Entry| contains_word(entry.names, options.first_operand());
        if let Some(alias) = alias_definition(&options)
            && !subcommands.iter().any(is_listed)
        {
            return run_alias(reader, call, &options, &alias);
        }
        reader.run_subcommand(call, subcommands, options.rest)
    })
}

/// Whether a `-c key=value` could make git run a program.
fn may_run_program(setting: &Value) -> bool {
    let Some((key, value)) = setting.known_start().split_once('=') else {
        return !setting.is_known();
    };
    if setting.is_known() && matches!(value, "" | "cat" | "true" | "false" | ":") {
        return false;
    }
    let last_part = key.rsplit('.').next().unwrap_or(key);
    contains_word(PROGRAM_SETTINGS, &last_part.to_ascii_lowercase())
}

/// What the last `-c alias.x=…` for the subcommand defines it as.
fn alias_definition(options: &Options) -> Option<Value> {
    let subcommand = options.first_operand();
    let mut definition = None;
    for setting in options.values("-c") {
        if let Some(key) = setting.key()
            && let Some((section, name)) = key.split_once('.')
            && section.eq_ignore_ascii_case("alias")
            && name.eq_ignore_ascii_case(subcommand)
        {
            definition = Some(setting.after(key.len() + 1));
        }
    }
    definition
}

fn run_alias(reader: &mut Reader, call: &Call, options: &Options, alias: &Value) -> Outcome {
    let global_args = &call.args[..call.args.len() - options.rest.len()];
    let args = options.rest.get(1..).unwrap_or_default();
    // An alias that starts with `!` is a script, which runs at the top of the checkout.
    if alias.known_start().starts_with('!') {
        let root = checkout_root(reader).unwrap_or_else(|| Value::unknown("the checkout"));
        reader.enter_folder(&root);
        let script = alias.after(1).with_suffix(" \"$@\"");
        return reader.spawn_shell(&script, args, "git");
    }
    let Some(words) = alias.literal().and_then(shlex::split) else {
        return reader.unknown("a git alias");
    };
    // Aliases may use each other, so the settings go along. `-C` has already been applied.
    let mut argv = vec![Value::known("git")];
    for pair in global_args.windows(2) {
        if pair[0].is("-c") {
            argv.extend_from_slice(pair);
        }
    }
    argv.extend(words.into_iter().map(Value::known));
    argv.extend_from_slice(args);
    reader.budget.spend_on_values(&argv);
    reader.spawn(&argv)
}

/// The top of the checkout that the shell is in, or the shell's folder if it is in none.
pub fn checkout_root(reader: &mut Reader) -> Option<Value> {
    let cwd = reader.resolve_one(&Value::known("."))?;
    let root = reader.file_system.checkout_root(&cwd).unwrap_or(&cwd);
    root.to_str().map(Value::known)
}

fn git_folder(reader: &mut Reader) -> Value {
    if let Some(folder) = reader.lookup_one("GIT_DIR") {
        return folder;
    }
    match checkout_root(reader) {
        Some(root) => root.with_suffix("/.git"),
        None => Value::unknown(".git"),
    }
}

/// `git rev-parse` changes nothing, but its output often becomes part of a path.
pub fn rev_parse(reader: &mut Reader, call: &Call) -> Outcome {
    let prints_revision = |name| contains_word("--short --verify --abbrev-ref", name);
    let options = call.options();
    let output = match call.args {
        [only] if only.is("--show-toplevel") => checkout_root(reader),
        [only] if contains_word("--git-dir --absolute-git-dir --git-common-dir", &only.text) => {
            Some(git_folder(reader))
        }
        _ if options.names().all(prints_revision) => Some(Value::unknown_name("$(git rev-parse)")),
        _ => None,
    };
    Outcome::new(Status::Success, output)
}

pub fn config(reader: &mut Reader, call: &Call) -> Outcome {
    let options = call.options();
    let reads = matches!(options.first_operand(), "get" | "list")
        || options.names().any(|name| name.starts_with("--get"));
    let writes = options.has("--unset --unset-all --remove-section --rename-section -e --edit")
        || options.first_operand() == "edit"
        || options.operands.len() > 1;
    if writes && !reads {
        let file = match options.value("-f --file") {
            Some(file) => file.clone(),
            None if options.has("--system") => Value::known("/etc/gitconfig"),
            None if options.has("--global") => reader.home().with_suffix("/.gitconfig"),
            None => git_folder(reader).with_suffix("/config"),
        };
        reader.write(call.name, &file, WriteScope::File);
    }
    Outcome::EITHER
}

/// `init` and `clone`. The new checkout bounds what later commands in it may change.
pub fn create(reader: &mut Reader, call: &Call) -> Outcome {
    let options = call.options();
    // `gh repo clone` passes what follows `--` on to git.
    let operands = match options.before_dashes {
        Some(count) if count > 0 => &options.operands[..count],
        _ => &options.operands,
    };
    let is_init = call.subcommand() == "init";
    let folder = match *operands {
        [] if is_init => Value::known("."),
        [] => return Outcome::EITHER,
        [address] if !is_init => default_clone_folder(address),
        [.., folder] => folder.clone(),
    };
    let git_folder = folder.with_suffix("/.git");
    let written = if is_init { &git_folder } else { &folder };
    reader.write(call.name, written, WriteScope::Tree);
    for path in reader.resolve_all(&git_folder, Symlink::Follow) {
        reader.file_system.add_folder(&path);
    }
    Outcome::SUCCESS
}

fn default_clone_folder(address: &Value) -> Value {
    let name = address.file_name();
    match name.literal() {
        Some(name) => Value::known(name.trim_end_matches(".git")),
        None => name,
    }
}

pub fn worktree(reader: &mut Reader, _: &Call) -> Outcome {
    reader.actions.push(Action::Worktree);
    Outcome::SUCCESS
}
