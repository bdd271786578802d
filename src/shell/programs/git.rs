//! git's global options, and the subcommands that deal with a repository as a whole.

use crate::action::{Action, WriteScope};
use crate::shell::dispatch::Call;
use crate::shell::options::{Options, contains_word};
use crate::shell::reader::{Outcome, Reader};
use crate::shell::table::GIT_SUBCOMMANDS;
use crate::shell::value::Value;

/// The last parts of the settings that name a program for git to run.
const RUNS_PROGRAM: &str =
    "pager editor external command cmd sshcommand fsmonitor textconv clean smudge process driver";

pub fn run(reader: &mut Reader, call: &Call) -> Outcome {
    let options = call.leading_options();
    reader.in_folder(call, &options, |reader| {
        for (option, variable) in [("--git-dir", "GIT_DIR"), ("--work-tree", "GIT_WORK_TREE")] {
            options
                .value(option)
                .iter()
                .for_each(|folder| reader.scope.set(variable, vec![(*folder).clone()]));
        }
        if options.values("-c").any(runs_program) || options.has("--config-env") {
            reader.unknown("git -c");
        }
        match alias(&options) {
            Some(text) => expand_alias(reader, call, &options, &text),
            None => reader.choose(call, GIT_SUBCOMMANDS, options.rest),
        }
    })
}

fn runs_program(setting: &Value) -> bool {
    let Some((key, value)) = setting.known_start().split_once('=') else {
        return setting.unknown_part.is_some();
    };
    let is_harmless =
        setting.unknown_part.is_none() && matches!(value, "" | "cat" | "true" | "false" | ":");
    !is_harmless
        && contains_word(
            RUNS_PROGRAM,
            &key.rsplit('.').next().unwrap_or(key).to_ascii_lowercase(),
        )
}

/// What `-c alias.x=…` makes of the subcommand. An alias can't hide one of git's own.
fn alias(options: &Options) -> Option<Value> {
    let word = options.first();
    let settings = options.values("-c").filter_map(|setting| {
        let (key, _) = setting.known_start().split_once('=')?;
        let (section, name) = key.split_once('.')?;
        (section.eq_ignore_ascii_case("alias") && name.eq_ignore_ascii_case(word))
            .then(|| setting.after(key.len() + 1))
    });
    settings.last().filter(|_| {
        !GIT_SUBCOMMANDS
            .iter()
            .any(|entry| contains_word(entry.names, word))
    })
}

fn expand_alias(reader: &mut Reader, call: &Call, options: &Options, text: &Value) -> Outcome {
    let (globals, args) = (
        &call.args[..call.args.len() - options.rest.len()],
        &options.rest[1..],
    );
    if text.known_start().starts_with('!') {
        let top = top(reader).unwrap_or_else(|| Value::unknown("the checkout"));
        reader.enter_folder(&top);
        return reader.shell(&text.after(1).with_suffix(" \"$@\""), args, "git");
    }
    let Some(words) = text.literal().and_then(shlex::split) else {
        return reader.unknown("a git alias");
    };
    // Aliases may use each other, so the settings go along. `-C` has been applied.
    let mut argv = vec![Value::known("git")];
    argv.extend(
        globals
            .windows(2)
            .filter(|pair| pair[0].is("-c"))
            .flatten()
            .cloned(),
    );
    argv.extend(
        words
            .into_iter()
            .map(Value::known)
            .chain(args.iter().cloned()),
    );
    reader.budget.spend_on_values(&argv);
    reader.spawn(&argv)
}

/// The top of the checkout that the shell is in.
pub fn top(reader: &mut Reader) -> Option<Value> {
    let cwd = reader.resolve_one(&Value::known("."))?;
    reader
        .file_system
        .checkout(&cwd)
        .unwrap_or(&cwd)
        .to_str()
        .map(Value::known)
}

fn git_folder(reader: &mut Reader) -> Value {
    let named = reader.lookup("GIT_DIR").and_then(|mut values| values.pop());
    named
        .or_else(|| Some(top(reader)?.with_suffix("/.git")))
        .unwrap_or_else(|| Value::unknown(".git"))
}

pub fn rev_parse(reader: &mut Reader, call: &Call) -> Outcome {
    let options = call.options();
    let output = match call.args {
        [only] if only.is("--show-toplevel") => top(reader),
        [only] if contains_word("--git-dir --absolute-git-dir --git-common-dir", &only.text) => {
            Some(git_folder(reader))
        }
        _ if options
            .names()
            .all(|name| contains_word("--short --verify --abbrev-ref", name)) =>
        {
            Some(Value::unknown_name("$(git rev-parse)"))
        }
        _ => None,
    };
    Outcome {
        output,
        ..Outcome::SUCCESS
    }
}

pub fn config(reader: &mut Reader, call: &Call) -> Outcome {
    let options = call.options();
    let reads = contains_word("get list", options.first())
        || options.names().any(|name| name.starts_with("--get"));
    let writes = options.has("--unset --unset-all --remove-section --rename-section -e --edit")
        || options.first() == "edit"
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
    // gh passes what follows `--` on to git.
    let count = options
        .before_dashes
        .filter(|count| *count > 0)
        .unwrap_or(options.operands.len());
    let folder = match (call.verb(), &options.operands[..count]) {
        ("init", []) => Value::known("."),
        ("init", [.., folder]) | (_, [_, .., folder]) => (*folder).clone(),
        (_, [address]) => {
            let name = address.name();
            name.literal().map_or_else(
                || name.clone(),
                |name| Value::known(name.trim_end_matches(".git")),
            )
        }
        _ => return Outcome::EITHER,
    };
    let inner = folder.with_suffix("/.git");
    reader.write(
        call.name,
        if call.verb() == "init" {
            &inner
        } else {
            &folder
        },
        WriteScope::Tree,
    );
    reader
        .resolve_all(&inner, true)
        .iter()
        .for_each(|place| reader.file_system.make_folder(place));
    Outcome::SUCCESS
}

pub fn worktree(reader: &mut Reader, _: &Call) -> Outcome {
    reader.actions.push(Action::Worktree);
    Outcome::SUCCESS
}
