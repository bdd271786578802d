//! The git subcommands that change files of the checkout in some forms and not in others.
//!
//! A form that names paths is a write to those. One that names none may change any file of the
//! checkout, and one that touches only the index or the refs changes no file.

use super::git::checkout_root;
use crate::action::WriteScope;
use crate::shell::entry::Call;
use crate::shell::options::Options;
use crate::shell::outcome::Outcome;
use crate::shell::reader::Reader;
use crate::shell::value::Value;

pub fn checkout(reader: &mut Reader, call: &Call) -> Outcome {
    let options = call.options();
    let paths = checked_out_paths(reader, &options);
    if paths.is_empty() {
        return switch(reader, call);
    }
    write_paths(reader, call, paths)
}

/// The operands of `git checkout` that are paths, and not a revision.
fn checked_out_paths<'a>(reader: &mut Reader, options: &'a Options) -> &'a [&'a Value] {
    let operands = options.operands.as_slice();
    if let Some(count) = options.before_dashes {
        return &operands[count..];
    }
    let Some((first, rest)) = operands.split_first() else {
        return &[];
    };
    if options.has("-b -B --orphan") || !first.is_known() {
        return &[];
    }
    // The first word is a path if there is such a file, and otherwise a revision.
    let is_path = first.glob.is_some() || reader.is_file(first) || reader.is_folder(first);
    if is_path { operands } else { rest }
}

pub fn switch(reader: &mut Reader, call: &Call) -> Outcome {
    let options = call.options();
    let discards_changes =
        options.has("-f -p --force --patch --discard-changes --pathspec-from-file");
    let empties_tree = call.subcommand() == "switch" && options.has("--orphan");
    // A new branch at the current commit changes no file.
    let changes_commit = options.operands.iter().any(|start| !start.is("HEAD"));
    if discards_changes || empties_tree || changes_commit {
        return write_checkout(reader, call);
    }
    Outcome::EITHER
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
    let only_reports = options.has("--check --stat --numstat --summary") && !options.has("--apply");
    if only_reports || options.has("--cached") {
        return Outcome::EITHER;
    }
    write_checkout(reader, call)
}

/// With `-x`, `git clean` counts as removing the whole folder, since it also takes ignored files,
/// and a run's state is among those.
pub fn clean(reader: &mut Reader, call: &Call) -> Outcome {
    let options = call.options();
    if options.has(call.entry.reads_with) {
        return Outcome::EITHER;
    }
    let takes_ignored = options.has("-x -X");
    let here = Value::known(".");
    let mut paths = options.operands;
    if paths.is_empty() {
        paths.push(&here);
    }
    for path in paths {
        let path = if is_pathspec(path) { &here } else { path };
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
    let subcommand = match options.before_dashes {
        Some(0) => "",
        _ => options.first_operand(),
    };
    let paths = match subcommand {
        "list" | "show" | "drop" | "clear" | "create" | "store" => return Outcome::EITHER,
        "" => options.operands.as_slice(),
        "push" => &options.operands[1..],
        _ => &[],
    };
    if !options.has("-a --all") {
        return write_paths(reader, call, paths);
    }
    // Like `git clean -x`, it takes ignored files too.
    if paths.is_empty() {
        let root = checkout_root(reader).unwrap_or_else(|| Value::known("."));
        reader.write(call.name, &root, WriteScope::Removal);
    } else {
        reader.write_each(call.name, paths, WriteScope::Removal);
    }
    Outcome::EITHER
}

/// With no paths, or with paths that we can't place, the whole checkout may change.
fn write_paths(reader: &mut Reader, call: &Call, paths: &[&Value]) -> Outcome {
    let has_other_work_tree = reader.scope.get("GIT_WORK_TREE").is_some();
    let has_magic = paths.iter().any(|path| path.text.starts_with(':'));
    if paths.is_empty() || has_other_work_tree || has_magic {
        return write_checkout(reader, call);
    }
    for path in paths {
        if is_pathspec(path) {
            reader.write_sources(call, path);
        } else {
            reader.write_recursively(call.name, path);
        }
    }
    Outcome::EITHER
}

/// Whether git, and not the shell, works out which files are meant.
fn is_pathspec(path: &Value) -> bool {
    let has_quoted_wildcard = path.glob.is_none() && path.known_start().contains('*');
    has_quoted_wildcard || path.text.starts_with(':')
}

/// The arguments are revisions and patches here, so they can't lead out of the checkout.
fn write_checkout(reader: &mut Reader, call: &Call) -> Outcome {
    reader.unnamed_write_in_project(call.name, call.entry.instead, &[])
}
