//! Programs that take sources and a destination: `cp`, `mv`, `install`, `ln` and `rsync`.
//!
//! If the destination is a folder, each source lands in it under its own name, and otherwise it is
//! the path that is written. [`pair_with_targets`] works that out for all but `rsync`.

use crate::action::WriteScope;
use crate::shell::effects::{Symlink, tree_or_file};
use crate::shell::entry::Call;
use crate::shell::options::Options;
use crate::shell::outcome::Outcome;
use crate::shell::reader::Reader;
use crate::shell::value::Value;

pub fn cp(reader: &mut Reader, call: &Call) -> Outcome {
    let options = call.options();
    let is_recursive = options.has("-r -R -a --recursive --archive");
    let makes_symlinks = options.has("-s --symbolic-link");
    let makes_hard_links = options.has("-l --link");
    for (source, target) in pair_with_targets(reader, &options.operands, &options) {
        if makes_symlinks {
            symlink(reader, call.name, &source, &target, false);
            continue;
        }
        let scope = tree_or_file(is_recursive && !reader.is_file(&source));
        reader.write(call.name, &target, scope);
        if makes_hard_links {
            reader.write_recursively(call.name, &source);
        }
    }
    Outcome::SUCCESS
}

pub fn mv(reader: &mut Reader, call: &Call) -> Outcome {
    let options = call.options();
    if options.has(call.entry.reads_with) {
        return Outcome::EITHER;
    }
    for (source, target) in pair_with_targets(reader, &options.operands, &options) {
        let scope = tree_or_file(reader.is_folder(&source));
        reader.overwrite(call.name, &target, scope);
        reader.write(call.name, &source, WriteScope::Removal);
    }
    Outcome::SUCCESS
}

pub fn install(reader: &mut Reader, call: &Call) -> Outcome {
    let options = call.options();
    if options.has("-d --directory") {
        reader.write_each(call.name, &options.operands, WriteScope::Folder);
        return Outcome::SUCCESS;
    }
    for (_, target) in pair_with_targets(reader, &options.operands, &options) {
        reader.write(call.name, &target, WriteScope::File);
    }
    Outcome::SUCCESS
}

pub fn ln(reader: &mut Reader, call: &Call) -> Outcome {
    let options = call.options();
    let here = Value::known(".");
    let mut operands = options.operands.clone();
    if operands.len() == 1 && !options.has("-t --target-directory") {
        operands.push(&here);
    }
    let links = match operands.as_slice() {
        // With `-n`, a link to a folder is replaced, and not entered.
        [source, link] if options.has("-n -h --no-dereference") && is_symlink(reader, link) => {
            vec![(source.without_glob(), link.without_glob())]
        }
        _ => pair_with_targets(reader, &operands, &options),
    };
    let makes_symlinks = options.has("-s --symbolic");
    let source_is_from_cwd = options.has("-r --relative");
    for (source, link) in links {
        if makes_symlinks {
            symlink(reader, call.name, &source, &link, source_is_from_cwd);
        } else {
            reader.overwrite(call.name, &link, WriteScope::File);
            // Whoever holds a hard link can change its source unseen.
            reader.write(call.name, &source, WriteScope::File);
        }
    }
    Outcome::SUCCESS
}

fn is_symlink(reader: &mut Reader, path: &Value) -> bool {
    reader.resolve_all(path, Symlink::NoFollow) != reader.resolve_all(path, Symlink::Follow)
}

/// Records a new symlink, and notes it so that a later write in the line is followed through it.
fn symlink(reader: &mut Reader, by: &str, source: &Value, link: &Value, source_is_from_cwd: bool) {
    reader.overwrite(by, link, WriteScope::File);
    // A relative source is normally taken from the folder that holds the link.
    let is_from_link = !source_is_from_cwd && !source.text.starts_with('/');
    for link_path in reader.resolve_all(link, Symlink::NoFollow) {
        let target = match link_path.parent().and_then(|folder| folder.to_str()) {
            Some(folder) if is_from_link => Value::known(folder).join_path(source),
            _ => source.clone(),
        };
        let is_noted = match reader.resolve_one(&target) {
            Some(target) => reader.file_system.add_link(link_path, target),
            None => false,
        };
        if !is_noted {
            reader.unknown(&format!("a link to {}", source.text));
        }
    }
}

/// `rsync` and `scp`.
pub fn rsync(reader: &mut Reader, call: &Call) -> Outcome {
    let is_rsync = call.name != "scp";
    let options = if is_rsync {
        call.options()
    } else {
        Options::anywhere(call.args, "-c -F -i -J -l -o -P -S")
    };
    reader.write_outputs(call, &options);
    let Some((&destination, sources)) = options.operands.split_last() else {
        return Outcome::EITHER;
    };
    if options.has("-n --dry-run --list-only") {
        return Outcome::EITHER;
    }
    if options.has("--remove-source-files") {
        reader.write_each(call.name, sources, WriteScope::Removal);
    }
    // The other host may be this one.
    if remote_path(destination).is_some() {
        return reader.unknown(call.name);
    }
    let is_recursive = options.has("-a -r --archive --recursive --files-from");
    let deletes = options.names().any(|name| name.starts_with("--del"));
    let sources = reader.glob_matches_of_all(sources);
    let has_several_sources = sources.len() > 1;
    for source in sources {
        if !reader.budget.spend_on_text(destination.text.len()) {
            break;
        }
        let source = remote_path(&source).unwrap_or(source);
        let is_tree = is_recursive && !reader.is_file(&source);
        let goes_into_folder =
            is_tree && is_rsync || has_several_sources || names_folder(reader, destination);
        // To rsync, `src/` means what is in the folder, and not the folder itself.
        let copies_contents = is_rsync && source.text.ends_with('/');
        let target = if goes_into_folder && !copies_contents {
            destination.join_path(&source.file_name())
        } else {
            destination.clone()
        };
        if deletes && is_tree {
            reader.write(call.name, &target, WriteScope::Removal);
        }
        reader.write(call.name, &target, tree_or_file(is_tree));
    }
    Outcome::EITHER
}

/// The `path` of `host:path`.
fn remote_path(operand: &Value) -> Option<Value> {
    let (host, _) = operand.known_start().split_once(':')?;
    if host.contains('/') {
        return None;
    }
    Some(operand.after(host.len() + 1))
}

/// Each source, and the path at which it lands.
fn pair_with_targets(
    reader: &mut Reader,
    operands: &[&Value],
    options: &Options,
) -> Vec<(Value, Value)> {
    let mut sources = reader.glob_matches_of_all(operands);
    let target_folder = options.value("-t --target-directory");
    let Some(destination) = target_folder.cloned().or_else(|| sources.pop()) else {
        return Vec::new();
    };
    // One unknown word may hold both the source and the destination.
    if sources.is_empty() && !destination.is_known() {
        return vec![(destination.clone(), destination)];
    }
    let goes_into_folder = match target_folder {
        Some(_) => true,
        None if options.has("-T --no-target-directory") => false,
        None => sources.len() > 1 || names_folder(reader, &destination),
    };
    let keeps_parents = options.has("--parents");
    let mut pairs = Vec::new();
    for source in sources {
        if !reader.budget.spend_on_text(destination.text.len()) {
            break;
        }
        let target = if !goes_into_folder {
            destination.clone()
        } else if keeps_parents {
            destination.join_path(&source)
        } else {
            destination.join_path(&source.file_name())
        };
        pairs.push((source, target));
    }
    pairs
}

fn names_folder(reader: &mut Reader, path: &Value) -> bool {
    path.text.ends_with('/') || reader.is_folder(path)
}
