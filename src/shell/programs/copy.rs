//! Programs that take sources and a destination.

use crate::action::WriteScope;
use crate::shell::dispatch::Call;
use crate::shell::effects::MAX_MATCHES;
use crate::shell::options::Options;
use crate::shell::reader::{Outcome, Reader};
use crate::shell::value::Value;

pub fn cp(reader: &mut Reader, call: &Call) -> Outcome {
    let options = call.options();
    let is_recursive = options.has("-r -R -a --recursive --archive");
    let (is_symlink, is_hard_link) = (options.has("-s --symbolic-link"), options.has("-l --link"));
    for (source, target) in pairs(reader, &options.operands, &options) {
        if is_symlink {
            symlink(reader, call.name, &source, &target, false);
            continue;
        }
        let reach = if is_recursive && !reader.is_file(&source) {
            WriteScope::Tree
        } else {
            WriteScope::File
        };
        reader.write(call.name, &target, reach);
        if is_hard_link {
            reader.write_all(call.name, &source);
        }
    }
    Outcome::SUCCESS
}

pub fn mv(reader: &mut Reader, call: &Call) -> Outcome {
    let options = call.options();
    if options.has(call.entry.reads_with) {
        return Outcome::EITHER;
    }
    for (source, target) in pairs(reader, &options.operands, &options) {
        let reach = if reader.is_folder(&source) {
            WriteScope::Tree
        } else {
            WriteScope::File
        };
        reader.change(call.name, &target, reach, false);
        reader.write(call.name, &source, WriteScope::Removal);
    }
    Outcome::SUCCESS
}

pub fn install(reader: &mut Reader, call: &Call) -> Outcome {
    let options = call.options();
    if options.has("-d --directory") {
        options
            .operands
            .iter()
            .for_each(|folder| reader.write(call.name, folder, WriteScope::Folder));
    } else {
        let pairs = pairs(reader, &options.operands, &options);
        pairs
            .iter()
            .for_each(|(_, target)| reader.write(call.name, target, WriteScope::File));
    }
    Outcome::SUCCESS
}

pub fn ln(reader: &mut Reader, call: &Call) -> Outcome {
    let (options, here) = (call.options(), Value::known("."));
    let mut operands = options.operands.clone();
    if operands.len() == 1 {
        operands.extend((!options.has("-t --target-directory")).then_some(&here));
    }
    let links = match operands.as_slice() {
        // With `-n`, a link to a folder is replaced, not entered.
        [source, link]
            if options.has("-n -h --no-dereference")
                && reader.resolve_all(link, false) != reader.resolve_all(link, true) =>
        {
            vec![(source.without_glob(), link.without_glob())]
        }
        _ => pairs(reader, &operands, &options),
    };
    let (is_symlink, is_from_cwd) = (options.has("-s --symbolic"), options.has("-r --relative"));
    for (source, link) in links {
        if is_symlink {
            symlink(reader, call.name, &source, &link, is_from_cwd);
        } else {
            // Whoever holds a hard link can change its source unseen.
            reader.change(call.name, &link, WriteScope::File, false);
            reader.write(call.name, &source, WriteScope::File);
        }
    }
    Outcome::SUCCESS
}

/// Notes the link, so that a later write in the same line is followed through it.
fn symlink(reader: &mut Reader, by: &str, source: &Value, link: &Value, is_from_cwd: bool) {
    reader.change(by, link, WriteScope::File, false);
    for place in reader.resolve_all(link, false) {
        let folder = place
            .parent()
            .and_then(|folder| folder.to_str())
            .map(Value::known);
        let folder = folder.filter(|_| !is_from_cwd && !source.text.starts_with('/'));
        let target = reader
            .resolve_one(&folder.map_or_else(|| source.clone(), |folder| folder.join_path(source)));
        if !target.is_some_and(|target| reader.file_system.link(place, target)) {
            reader.unknown(&format!("a link to {}", source.text));
        }
    }
}

/// `rsync` and `scp`.
pub fn rsync(reader: &mut Reader, call: &Call) -> Outcome {
    let is_scp = call.name == "scp";
    let options = if is_scp {
        Options::anywhere(call.args, "-c -F -i -J -l -o -P -S")
    } else {
        call.options()
    };
    reader.write_outputs(call, &options);
    let Some((destination, sources)) = options.operands.split_last() else {
        return Outcome::EITHER;
    };
    if options.has("-n --dry-run --list-only") {
        return Outcome::EITHER;
    }
    if options.has("--remove-source-files") {
        sources
            .iter()
            .for_each(|source| reader.write(call.name, source, WriteScope::Removal));
    }
    if remote_path(destination).is_some() {
        return reader.unknown(call.name);
    }
    let is_recursive = options.has("-a -r --archive --recursive --files-from");
    let deletes = options.names().any(|name| name.starts_with("--del"));
    let sources: Vec<Value> = sources
        .iter()
        .flat_map(|source| reader.glob_matches(source, MAX_MATCHES))
        .collect();
    for source in &sources {
        if !reader.budget.spend_on_text(destination.text.len()) {
            break;
        }
        let source = remote_path(source).unwrap_or_else(|| source.clone());
        let is_tree = is_recursive && !reader.is_file(&source);
        let is_into = is_tree && !is_scp || sources.len() > 1 || names_folder(reader, destination);
        let is_content = !is_scp && source.text.ends_with('/');
        let target = if is_into && !is_content {
            destination.join_path(&source.name())
        } else {
            (*destination).clone()
        };
        if deletes && is_tree {
            reader.write(call.name, &target, WriteScope::Removal);
        }
        reader.write(
            call.name,
            &target,
            if is_tree {
                WriteScope::Tree
            } else {
                WriteScope::File
            },
        );
    }
    Outcome::EITHER
}

/// The path of `host:path`.
fn remote_path(operand: &Value) -> Option<Value> {
    let (host, _) = operand.known_start().split_once(':')?;
    (!host.contains('/')).then(|| operand.after(host.len() + 1))
}

/// Each source, and where it lands.
fn pairs(reader: &mut Reader, operands: &[&Value], options: &Options) -> Vec<(Value, Value)> {
    let mut sources: Vec<Value> = operands
        .iter()
        .flat_map(|operand| reader.glob_matches(operand, MAX_MATCHES))
        .collect();
    let folder = options.value("-t --target-directory");
    let Some(destination) = folder.cloned().or_else(|| sources.pop()) else {
        return Vec::new();
    };
    if sources.is_empty() && destination.unknown_part.is_some() {
        // One unknown word may hold both the source and the destination.
        return vec![(destination.clone(), destination)];
    }
    let is_into = folder.is_some()
        || !options.has("-T --no-target-directory")
            && (sources.len() > 1 || names_folder(reader, &destination));
    let keeps_path = options.has("--parents");
    let land = |source: Value| {
        reader
            .budget
            .spend_on_text(destination.text.len())
            .then_some(())?;
        let target = match is_into {
            true if keeps_path => destination.join_path(&source),
            true => destination.join_path(&source.name()),
            false => destination.clone(),
        };
        Some((source, target))
    };
    sources.into_iter().map_while(land).collect()
}

fn names_folder(reader: &mut Reader, path: &Value) -> bool {
    path.text.ends_with('/') || reader.is_folder(path)
}
