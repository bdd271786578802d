//! Programs whose output can be told from the line.
//!
//! Through a pipe or a substitution that output may become a path or a script, as in
//! `rm $(dirname src/a)/b` or `echo 'rm a' | sh`. Knowing it keeps such lines from being unknown.

use crate::action::WriteScope;
use crate::shell::entry::Call;
use crate::shell::file_system::TMPDIR;
use crate::shell::options::Options;
use crate::shell::outcome::{Outcome, Status};
use crate::shell::parameter::SOME_NUMBER;
use crate::shell::reader::Reader;
use crate::shell::syntax::unescape;
use crate::shell::value::Value;

/// A longer `seq` is taken to print one number that isn't known.
const MAX_SEQ_LENGTH: u32 = 64;

pub fn echo(_: &mut Reader, call: &Call) -> Outcome {
    let is_flag = |arg: &&Value| matches!(arg.literal(), Some("-n" | "-e" | "-E" | "-ne" | "-en"));
    let flag_count = call.args.iter().take_while(is_flag).count();
    let (flags, words) = call.args.split_at(flag_count);
    let mut output = Value::join(words);
    if output.is_known() && flags.iter().any(|flag| flag.text.contains('e')) {
        output = Value::known(unescape(&output.text));
    }
    Outcome::prints(output)
}

pub fn printf(reader: &mut Reader, call: &Call) -> Outcome {
    let options = Options::leading(call.args, "-v");
    let output = formatted(reader, options.rest);
    let Some(variable) = options.value("-v") else {
        return Outcome::new(Status::Success, output);
    };
    let value = output.unwrap_or_else(|| Value::unknown(format!("${}", variable.text)));
    reader.set_variable(&variable.text, vec![value]);
    Outcome::SUCCESS
}

/// What `printf` makes of a format and its arguments. Only `%s` and `%d` are understood.
fn formatted(reader: &mut Reader, operands: &[Value]) -> Option<Value> {
    let (format, mut args) = operands.split_first()?;
    let format = unescape(format.literal()?);
    let mut output = Value::default();
    // The format is used again until the arguments run out.
    loop {
        if !reader.budget.has_plenty_left() || !reader.budget.spend_on_text(format.len()) {
            return None;
        }
        let mut parts = format.split('%');
        output.push_str(parts.next()?);
        for part in parts {
            if let Some(arg) = args.split_off_first() {
                output.push(&arg.without_glob());
            }
            output.push_str(part.strip_prefix(['s', 'd'])?);
        }
        if args.is_empty() || !format.contains('%') {
            break;
        }
    }
    // The start of the first line says nothing about where the paths on the others lie.
    if !output.is_known() && output.text.trim_end().contains(['\n', '\0']) {
        return Some(Value::unknown(output.text));
    }
    Some(output)
}

pub fn cat(reader: &mut Reader, call: &Call) -> Outcome {
    if call.args.iter().all(|arg| arg.is("-")) {
        return print_input(reader);
    }
    Outcome::EITHER
}

pub fn tee(reader: &mut Reader, call: &Call) -> Outcome {
    reader.write_each(call.name, &call.options().operands, WriteScope::File);
    print_input(reader)
}

/// `head`, `tail` and `grep`. Some lines of a list of paths below a folder are still below it.
pub fn line_filter(reader: &mut Reader, call: &Call) -> Outcome {
    let options = call.options();
    let has_pattern_operand = call.name.ends_with("grep") && !options.has("-e -f");
    let reads_files = options.operands.len() > usize::from(has_pattern_operand);
    let prints_input_lines = !reads_files && !options.has("-o -c -r -R --only-matching");
    let input = reader.stdin.text();
    if prints_input_lines && input.is_some_and(Value::is_below_known_folder) {
        return print_input(reader);
    }
    Outcome::EITHER
}

fn print_input(reader: &mut Reader) -> Outcome {
    Outcome::new(Status::Either, reader.input())
}

pub fn pwd(reader: &mut Reader, _: &Call) -> Outcome {
    print_resolved(reader, &Value::known("."))
}

/// `realpath` and `readlink`.
pub fn real_path(reader: &mut Reader, call: &Call) -> Outcome {
    let options = call.options();
    let resolves = call.name == "realpath" || options.has("-f -e -m");
    let prints_relative = options.names().any(|name| name.starts_with("--relative"));
    match options.operands.as_slice() {
        [path] if resolves && !prints_relative => print_resolved(reader, path),
        _ => Outcome::EITHER,
    }
}

fn print_resolved(reader: &mut Reader, path: &Value) -> Outcome {
    let resolved = reader.resolve_one(path);
    let output = resolved.and_then(|path| Value::of_path(&path));
    Outcome::new(Status::Success, output)
}

/// `dirname` and `basename`.
pub fn path_part(_: &mut Reader, call: &Call) -> Outcome {
    let no_suffix = Value::default();
    let (path, suffix) = match call.args {
        [path] => (path.without_glob(), &no_suffix),
        [path, suffix] => (path.without_glob(), suffix),
        _ => return Outcome::EITHER,
    };
    if !path.is_known() || !suffix.is_known() || path.text.starts_with('-') {
        return match call.name {
            "basename" => Outcome::prints(Value::unknown_name("$(basename)")),
            _ => Outcome::EITHER,
        };
    }
    let path = path.text.trim_end_matches('/');
    let (folder, name) = match path.rsplit_once('/') {
        Some(("", name)) => ("/", name),
        Some(parts) => parts,
        None if path.is_empty() => ("/", path),
        None => (".", path),
    };
    let part = match call.name {
        "basename" => name.strip_suffix(&suffix.text).unwrap_or(name),
        _ => folder,
    };
    Outcome::prints(Value::known(part))
}

/// Each field of a date is printed as some number, so that a dated name is as good as known.
pub fn date(_: &mut Reader, call: &Call) -> Outcome {
    let mut known_args = call.args.iter().filter_map(Value::literal);
    let format = known_args.find_map(|arg| arg.strip_prefix('+'));
    let mut parts = format.unwrap_or("%c").split('%');
    let mut text = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        text.push_str(SOME_NUMBER);
        text.extend(part.chars().skip(1));
    }
    Outcome::prints(Value::known(text))
}

pub fn seq(_: &mut Reader, call: &Call) -> Outcome {
    let number = |arg: &Value| arg.literal()?.parse().ok();
    let numbers: Option<Vec<u32>> = call.args.iter().map(number).collect();
    let some_number = || Outcome::prints(Value::unknown_name("$(seq)"));
    let (first, last) = match numbers.as_deref() {
        Some(&[last]) => (1, last),
        Some(&[first, last]) => (first, last),
        _ if call.options().has("-f -s --format --separator") => return Outcome::EITHER,
        _ => return some_number(),
    };
    if last.saturating_sub(first) >= MAX_SEQ_LENGTH {
        return some_number();
    }
    let lines: String = (first..=last).map(|number| format!("{number}\n")).collect();
    Outcome::prints(Value::known(lines))
}

pub fn mktemp(reader: &mut Reader, call: &Call) -> Outcome {
    let options = call.options();
    let template = options.operands.first();
    let folder = match options.value("-p --tmpdir") {
        Some(folder) => Some(folder.clone()),
        None if template.is_none() || options.has("-t --tmpdir") => reader.lookup_one("TMPDIR"),
        None => None,
    };
    let name = match template {
        Some(template) => template.without_glob(),
        // The count of actions gives each call in the line another name.
        None => Value::known(format!("tmp.{}", reader.actions.len())),
    };
    let path = match &folder {
        Some(folder) => folder.join_path(&name),
        None => name,
    };
    let scope = if options.has("-d --directory") {
        WriteScope::Folder
    } else {
        WriteScope::File
    };
    let is_in_tmpdir = folder.is_some_and(|folder| folder.is(TMPDIR));
    if !is_in_tmpdir && !options.has("-u --dry-run") {
        reader.write(call.name, &path, scope);
    } else if let Some(resolved) = reader.resolve_one(&path)
        && scope == WriteScope::Folder
    {
        // Nothing needs judging, but a `cd` to the new folder must be seen to succeed.
        reader.file_system.add_folder(&resolved);
    }
    Outcome::prints(path)
}
