//! The git subcommands that change files of the checkout in some forms and not in others.

use super::git::top;
use crate::action::WriteScope;
use crate::shell::dispatch::Call;
use crate::shell::options::{Options, contains_word};
use crate::shell::reader::{Outcome, Reader};
use crate::shell::value::Value;

pub fn checkout(reader: &mut Reader, call: &Call) -> Outcome {
    let options = call.options();
    let operands = options.operands.as_slice();
    let paths = match (options.before_dashes, operands) {
        (Some(count), _) => &operands[count..],
        (None, [first, ..]) if options.has("-b -B --orphan") || first.unknown_part.is_some() => &[],
        // A word is a path if there is such a file, and else a revision.
        (None, [first, ..])
            if first.glob.is_some() || reader.is_file(first) || reader.is_folder(first) =>
        {
            operands
        }
        (None, [_, rest @ ..]) => rest,
        (None, []) => &[],
    };
    if paths.is_empty() {
        switch(reader, call)
    } else {
        write_paths(reader, call, paths)
    }
}

/// A new branch at the current commit changes no file.
pub fn switch(reader: &mut Reader, call: &Call) -> Outcome {
    let options = call.options();
    let discards = options.has("-f -p --force --patch --discard-changes --pathspec-from-file")
        || call.verb() == "switch" && options.has("--orphan");
    if !discards && options.operands.iter().all(|start| start.is("HEAD")) {
        Outcome::EITHER
    } else {
        writes_project(reader, call)
    }
}

pub fn restore(reader: &mut Reader, call: &Call) -> Outcome {
    let options = call.options();
    if options.has("-S --staged") && !options.has("-W --worktree") {
        return Outcome::EITHER;
    }
    write_paths(reader, call, &options.operands)
}

pub fn apply(reader: &mut Reader, call: &Call) -> Outcome {
    let options = call.options();
    let only_looks = options.has("--check --stat --numstat --summary") && !options.has("--apply");
    if only_looks || options.has("--cached") {
        Outcome::EITHER
    } else {
        writes_project(reader, call)
    }
}

/// With `-x` it takes ignored files too, and a run's state is among those.
pub fn clean(reader: &mut Reader, call: &Call) -> Outcome {
    let (options, here) = (call.options(), Value::known("."));
    if options.has(call.entry.reads_with) {
        return Outcome::EITHER;
    }
    let takes_ignored = options.has("-x -X");
    for path in if options.operands.is_empty() {
        vec![&here]
    } else {
        options.operands.clone()
    } {
        let path = if is_pattern(path) { &here } else { path };
        if takes_ignored || reader.is_file(path) {
            reader.write(call.name, path, WriteScope::Removal);
        } else {
            reader.unnamed_write_below(call.name, call.entry.instead, path);
        }
    }
    Outcome::EITHER
}

pub fn stash(reader: &mut Reader, call: &Call) -> Outcome {
    let options = call.options();
    let verb = if options.before_dashes == Some(0) || options.operands.is_empty() {
        ""
    } else {
        options.first()
    };
    if contains_word("list show drop clear create store", verb) {
        return Outcome::EITHER;
    }
    let paths = stashed_paths(&options, verb);
    if !options.has("-a --all") {
        return write_paths(reader, call, paths);
    }
    let everything = top(reader).unwrap_or_else(|| Value::known("."));
    for path in if paths.is_empty() {
        vec![&everything]
    } else {
        paths.to_vec()
    } {
        reader.write(call.name, path, WriteScope::Removal);
    }
    Outcome::EITHER
}

fn stashed_paths<'a>(options: &'a Options, verb: &str) -> &'a [&'a Value] {
    match verb {
        "" => &options.operands,
        "push" => &options.operands[1..],
        _ => &[],
    }
}

/// With no paths, it changes the whole checkout.
fn write_paths(reader: &mut Reader, call: &Call, paths: &[&Value]) -> Outcome {
    let is_moved = reader.scope.get("GIT_WORK_TREE").is_some();
    if paths.is_empty() || is_moved || paths.iter().any(|path| path.text.starts_with(':')) {
        return writes_project(reader, call);
    }
    for path in paths {
        if is_pattern(path) {
            reader.write_sources(call, path)
        } else {
            reader.write_all(call.name, path)
        }
    }
    Outcome::EITHER
}

/// Whether git, and not the shell, works out which files are meant.
fn is_pattern(path: &Value) -> bool {
    path.text.starts_with(':') || path.glob.is_none() && path.known_start().contains('*')
}

/// Arguments are revisions and patches here, and don't move the change out of the checkout.
fn writes_project(reader: &mut Reader, call: &Call) -> Outcome {
    reader.unnamed_write_in_project(call.name, call.entry.instead, &[])
}
