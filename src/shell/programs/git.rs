//! git's global options, and the subcommands that deal with a repository as a whole.
//!
//! The global options can move git to another folder, make it run a program, or define an alias.
//! Its variables can name further files. All are applied here, before the subcommand is looked
//! up in the table.

use std::path::PathBuf;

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

const PROGRAM_VARIABLES: &str =
    "GIT_EDITOR GIT_SEQUENCE_EDITOR EDITOR VISUAL GIT_SSH GIT_SSH_COMMAND GIT_ASKPASS";

/// Each of these makes git log to a file, if its value is an absolute path.
const TRACE_VARIABLES: &str = "GIT_TRACE GIT_TRACE2 GIT_TRACE2_EVENT GIT_TRACE2_PERF GIT_TRACE_CURL \
                               GIT_TRACE_PACKET GIT_TRACE_PACKFILE GIT_TRACE_PACK_ACCESS \
                               GIT_TRACE_PERFORMANCE GIT_TRACE_REFS GIT_TRACE_SETUP \
                               GIT_TRACE_SHALLOW GIT_TRACE_FSMONITOR";

/// Asking for an alias starts a process, so a line may do that only a few dozen times.
const STEPS_PER_ALIAS: usize = 40_000;
const MAX_SETTINGS_IN_VARIABLES: usize = 16;

pub fn run(reader: &mut Reader, call: &Call, subcommands: &[Entry]) -> Outcome {
    let options = call.leading_options();
    reader.in_working_folder(call, &options, |reader| {
        for (option, variable) in [("--git-dir", "GIT_DIR"), ("--work-tree", "GIT_WORK_TREE")] {
            if let Some(folder) = options.value(option) {
                reader.scope.set(variable, vec![folder.clone()]);
            }
        }
        let repository = repository(reader);
        if let Some(command) = reader.current_command() {
            command.folder = repository;
        }
        write_files_of_variables(reader);
        // An alias can't take the place of one of git's own subcommands.
        let is_listed = |entry: &Entry| contains_word(entry.names, options.first_operand());
        let mut definition = None;
        if !subcommands.iter().any(is_listed) {
            definition = alias_in_options(&options).or_else(|| alias(reader, &options));
        }
        let outcome = match definition {
            Some(alias) => run_alias(reader, call, &options, &alias),
            None => reader.run_subcommand(call, subcommands, options.rest),
        };
        // This comes last, or a rebase would count as following a write by its own editor.
        note_programs(reader, &options);
        outcome
    })
}

/// Records the programs that the line's settings and variables give git to run.
fn note_programs(reader: &mut Reader, options: &Options) {
    if options.values("-c").any(may_run_program) || options.has("--config-env") {
        reader.unknown("git -c");
    }
    for name in PROGRAM_VARIABLES.split_ascii_whitespace() {
        if reader
            .lookup_one(name)
            .is_some_and(|it| !is_harmless_program(&it))
        {
            reader.unknown(name);
        }
    }
}

fn is_harmless_program(program: &Value) -> bool {
    let is_harmless = |text: &str| {
        matches!(text, "" | "cat" | "true" | "false" | ":") || text.starts_with("ssh ")
    };
    program.literal().is_some_and(is_harmless)
}

/// The top of the repository that git acts on, or its git folder if that stands alone.
fn repository(reader: &mut Reader) -> Option<PathBuf> {
    let Some(git_folder) = reader.lookup_one("GIT_DIR") else {
        return reader.repository_here();
    };
    let mut folder = reader.resolve_one(&git_folder)?;
    if folder.ends_with(".git") {
        folder.pop();
    }
    Some(folder)
}

/// Records the writes to the files that git's variables name.
fn write_files_of_variables(reader: &mut Reader) {
    for name in TRACE_VARIABLES.split_ascii_whitespace() {
        if let Some(file) = reader.lookup_one(name)
            && (file.text.starts_with('/') || !file.is_known())
        {
            reader.write(name, &file, WriteScope::File);
        }
    }
    let stores = [
        ("GIT_INDEX_FILE", WriteScope::File),
        ("GIT_OBJECT_DIRECTORY", WriteScope::Tree),
    ];
    for (name, scope) in stores {
        let Some(path) = reader.lookup_one(name) else {
            continue;
        };
        // git moves to the top of the checkout before it opens them.
        reader.in_child_process(|reader| {
            enter_checkout_root(reader);
            reader.write(name, &path, scope);
            Outcome::EITHER
        });
    }
}

fn enter_checkout_root(reader: &mut Reader) {
    let root = checkout_root(reader).unwrap_or_else(|| Value::unknown("the checkout"));
    reader.enter_folder(&root);
}

/// Whether a `-c key=value` could make git run a program.
fn may_run_program(setting: &Value) -> bool {
    let Some(key) = setting.key() else {
        return !setting.is_known();
    };
    if is_harmless_program(&setting.after(key.len() + 1)) {
        return false;
    }
    let last_part = key.rsplit('.').next().unwrap_or(key);
    contains_word(PROGRAM_SETTINGS, &last_part.to_ascii_lowercase())
}

/// What the last `-c alias.x=…` for the subcommand defines it as.
fn alias_in_options(options: &Options) -> Option<Value> {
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

/// What git's variables, an earlier command of the line or else git's settings define the subcommand as.
fn alias(reader: &mut Reader, options: &Options) -> Option<Value> {
    let name = options.rest.first()?.literal()?.to_ascii_lowercase();
    for index in 0..MAX_SETTINGS_IN_VARIABLES {
        let key = reader.lookup_one(&format!("GIT_CONFIG_KEY_{index}"));
        if key.is_some_and(|key| key.text.eq_ignore_ascii_case(&format!("alias.{name}"))) {
            return reader.lookup_one(&format!("GIT_CONFIG_VALUE_{index}"));
        }
    }
    if let Some(known) = reader.git_aliases.get(&name) {
        return known.clone();
    }
    if !reader.budget.spend(STEPS_PER_ALIAS) {
        return None;
    }
    let folder = reader.resolve_one(&Value::known("."));
    let folder = folder.as_deref().filter(|folder| folder.is_dir());
    let definition = (reader.context.git_alias)(folder.unwrap_or(reader.context.cwd), &name);
    let definition = definition.map(Value::known);
    reader.git_aliases.insert(name, definition.clone());
    definition
}

fn run_alias(reader: &mut Reader, call: &Call, options: &Options, alias: &Value) -> Outcome {
    let global_args = &call.args[..call.args.len() - options.rest.len()];
    let args = options.rest.get(1..).unwrap_or_default();
    // An alias that starts with `!` is a script, which runs at the top of the checkout.
    if alias.known_start().starts_with('!') {
        enter_checkout_root(reader);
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
    Value::of_path(root)
}

pub fn git_folder(reader: &mut Reader) -> Value {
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

/// `git worktree add` and `git worktree move`.
pub fn worktree(reader: &mut Reader, call: &Call) -> Outcome {
    reader.actions.push(Action::Worktree);
    let index = usize::from(call.subcommand() == "move");
    if let Some(folder) = call.options().operands.get(index) {
        reader.write(call.name, folder, WriteScope::Tree);
    }
    Outcome::SUCCESS
}

pub fn for_each_submodule(reader: &mut Reader, call: &Call) -> Outcome {
    let script = Value::join_as_script(call.leading_options().rest);
    reader.guess_commands(|reader| reader.spawn_shell(&script, &[], call.name));
    reader.unknown(call.name)
}
