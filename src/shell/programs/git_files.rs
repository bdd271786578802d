//! The git subcommands that change files of the checkout in some forms and not in others.
//!
//! A form that names paths is a write to those. One that names none may change any file of the
//! checkout, and one that touches only the index or the refs changes no file. A form that takes
//! uncommitted changes away also says which, since those may be frozen, protected or a breach.

use std::path::PathBuf;

use super::git::checkout_root;
use crate::action::{Role, Selection, WriteScope};
use crate::shell::effects::Symlink;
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
    let names_revision = paths.len() < options.operands.len();
    discard(reader, paths, tracked_changes(names_revision));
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
    if discards_changes {
        discard(reader, &[], tracked_changes(true));
    }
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
    let takes_staged = options.has("-S --staged -s --source");
    discard(reader, &options.operands, tracked_changes(takes_staged));
    write_paths(reader, call, &options.operands)
}

pub fn reset(reader: &mut Reader, call: &Call) -> Outcome {
    let options = call.options();
    if options.has("--hard") {
        discard(reader, &[], tracked_changes(true));
    } else if !options.has("--merge --keep") {
        return Outcome::EITHER;
    }
    write_checkout(reader, call)
}

pub fn rm(reader: &mut Reader, call: &Call) -> Outcome {
    let options = call.options();
    if options.has(call.entry.reads_with) {
        return Outcome::EITHER;
    }
    let has_magic = options.operands.iter().any(|it| it.text.starts_with(':'));
    if has_magic || options.has("--pathspec-from-file") {
        return write_checkout(reader, call);
    }
    for path in options.operands {
        match pathspec_folder(path) {
            Some(folder) => reader.unnamed_write_below(call.name, call.entry.instead, &folder),
            None => reader.write(call.name, path, WriteScope::Removal),
        }
    }
    Outcome::SUCCESS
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
    discard(
        reader,
        &paths,
        Selection {
            untracked: true,
            ..Selection::default()
        },
    );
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
    if matches!(subcommand, "" | "push" | "save") {
        let kinds = Selection {
            untracked: options.has("-u --include-untracked -a --all"),
            ..tracked_changes(true)
        };
        discard(reader, paths, kinds);
    }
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
        match pathspec_folder(path) {
            Some(folder) => reader.unnamed_write_below(call.name, call.entry.instead, &folder),
            None => reader.write_recursively(call.name, path),
        }
    }
    Outcome::EITHER
}

/// Whether git, and not the shell, works out which files are meant.
fn is_pathspec(path: &Value) -> bool {
    path.text.starts_with(':') || pathspec_folder(path).is_some()
}

/// For a path with a quoted wildcard, the folder that holds all of its matches.
fn pathspec_folder(path: &Value) -> Option<Value> {
    if path.glob.is_some() {
        return None;
    }
    // Some frameworks put brackets in file names, so `[` is taken for itself.
    let start = &path.text[..path.known_start().find(['*', '?'])?];
    let folder = start.rfind('/').map_or(".", |slash| &start[..=slash]);
    Some(Value::known(folder))
}

fn tracked_changes(staged: bool) -> Selection {
    Selection {
        staged,
        unstaged: true,
        ..Selection::default()
    }
}

/// Notes that the command takes away changes of these kinds, at or below `paths`.
fn discard(reader: &mut Reader, paths: &[&Value], kinds: Selection) {
    let paths = selected_paths(reader, paths);
    reader.set_role(Role::Discards(Selection { paths, ..kinds }));
}

/// The paths that hold all that git takes for these operands. With none, that is the checkout.
pub fn selected_paths(reader: &mut Reader, operands: &[&Value]) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    let mut is_complete = !operands.is_empty();
    for operand in reader.glob_matches_of_all(operands) {
        let path = pathspec_folder(&operand).unwrap_or_else(|| operand.clone());
        let mut resolved = reader.resolve_all(&path, Symlink::NoFollow);
        is_complete &= !resolved.is_empty() && !operand.text.starts_with(':');
        paths.append(&mut resolved);
    }
    if !is_complete {
        let root = checkout_root(reader).map_or("/".to_owned(), |root| root.text);
        paths.push(root.into());
    }
    paths
}

/// The arguments are revisions and patches here, so they can't lead out of the checkout.
fn write_checkout(reader: &mut Reader, call: &Call) -> Outcome {
    reader.unnamed_write_in_project(call.name, call.entry.instead, &[])
}
