//! Programs whose output can be told from the line, and may become a path or a script.

use crate::action::WriteScope;
use crate::shell::dispatch::Call;
use crate::shell::expand::SOME_NUMBER;
use crate::shell::options::Options;
use crate::shell::parameter::TMPDIR;
use crate::shell::reader::{Outcome, Reader};
use crate::shell::syntax::unescape;
use crate::shell::value::Value;

/// A longer `seq` prints one number that isn't known.
const MAX_COUNT: u32 = 64;

pub fn echo(_: &mut Reader, call: &Call) -> Outcome {
    let is_flag = |arg: &&Value| matches!(arg.literal(), Some("-n" | "-e" | "-E" | "-ne" | "-en"));
    let (flags, words) = call
        .args
        .split_at(call.args.iter().take_while(is_flag).count());
    let text = Value::join(words, " ");
    let escapes = text.unknown_part.is_none() && flags.iter().any(|flag| flag.text.contains('e'));
    Outcome::prints(if escapes {
        Value::known(unescape(&text.text))
    } else {
        text
    })
}

pub fn printf(reader: &mut Reader, call: &Call) -> Outcome {
    let options = Options::leading(call.args, "-v");
    let output = options
        .rest
        .split_first()
        .and_then(|(format, args)| fill(reader, format.literal()?, args));
    let Some(name) = options.value("-v") else {
        return Outcome {
            output,
            ..Outcome::SUCCESS
        };
    };
    reader.set_variable(
        &name.text,
        vec![output.unwrap_or_else(|| Value::unknown(format!("${}", name.text)))],
    );
    Outcome::SUCCESS
}

/// `None` for a format with more than `%s` and `%d` in it.
fn fill(reader: &mut Reader, format: &str, mut args: &[Value]) -> Option<Value> {
    let (format, mut output) = (unescape(format), Value::default());
    loop {
        let mut parts = format.split('%');
        (reader.budget.is_ample() && reader.budget.spend_on_text(format.len())).then_some(())?;
        output.push_str(parts.next()?);
        for part in parts {
            output.push(
                &args
                    .split_off_first()
                    .map(Value::without_glob)
                    .unwrap_or_default(),
            );
            output.push_str(part.strip_prefix(['s', 'd'])?);
        }
        if args.is_empty() || !format.contains('%') {
            // Several lines have no one bound.
            let has_one_bound =
                output.unknown_part.is_none() || !output.text.trim_end().contains(['\n', '\0']);
            return Some(if has_one_bound {
                output
            } else {
                Value::unknown(output.text)
            });
        }
    }
}

pub fn cat(reader: &mut Reader, call: &Call) -> Outcome {
    if call.args.iter().all(|arg| arg.is("-")) {
        pass_on(reader)
    } else {
        Outcome::EITHER
    }
}

pub fn tee(reader: &mut Reader, call: &Call) -> Outcome {
    call.options()
        .operands
        .iter()
        .for_each(|file| reader.write(call.name, file, WriteScope::File));
    pass_on(reader)
}

/// Some lines of a list of paths below a folder are still below it.
pub fn some_lines(reader: &mut Reader, call: &Call) -> Outcome {
    let options = call.options();
    let patterns = usize::from(call.name.ends_with("grep") && !options.has("-e -f"));
    let keeps_lines =
        options.operands.len() <= patterns && !options.has("-o -c -r -R --only-matching");
    let are_paths = reader.stdin.text().is_some_and(|input| {
        input
            .unknown_part
            .is_some_and(|unknown_part| unknown_part.bounded)
    });
    if keeps_lines && are_paths {
        pass_on(reader)
    } else {
        Outcome::EITHER
    }
}

fn pass_on(reader: &mut Reader) -> Outcome {
    let output = reader.input();
    Outcome {
        output,
        ..Outcome::EITHER
    }
}

pub fn pwd(reader: &mut Reader, _: &Call) -> Outcome {
    print_place(reader, &Value::known("."))
}

pub fn real_path(reader: &mut Reader, call: &Call) -> Outcome {
    let options = call.options();
    let is_absolute = options.names().all(|name| !name.starts_with("--relative"))
        && (call.name == "realpath" || options.has("-f -e -m"));
    match options.operands.as_slice() {
        [path] if is_absolute => print_place(reader, path),
        _ => Outcome::EITHER,
    }
}

fn print_place(reader: &mut Reader, path: &Value) -> Outcome {
    let output = reader
        .resolve_one(path)
        .and_then(|place| place.to_str().map(Value::known));
    Outcome {
        output,
        ..Outcome::SUCCESS
    }
}

/// `dirname` and `basename`.
pub fn path_part(_: &mut Reader, call: &Call) -> Outcome {
    let ([path] | [path, _]) = call.args else {
        return Outcome::EITHER;
    };
    let (path, suffix) = (
        path.without_glob(),
        call.args.get(1).map_or(Some(""), Value::literal),
    );
    let (Some(text), Some(suffix)) = (path.literal().filter(|text| !text.starts_with('-')), suffix)
    else {
        return if call.name == "basename" {
            Outcome::prints(Value::unknown_name("$(basename)"))
        } else {
            Outcome::EITHER
        };
    };
    let text = text.trim_end_matches('/');
    let (folder, name) = text
        .rsplit_once('/')
        .unwrap_or((if text.is_empty() { "" } else { "." }, text));
    Outcome::prints(Value::known(match call.name {
        "basename" => name.strip_suffix(suffix).unwrap_or(name),
        _ if folder.is_empty() => "/",
        _ => folder,
    }))
}

/// Each field of a date stands as one number, so that a dated name is as good as known.
pub fn date(_: &mut Reader, call: &Call) -> Outcome {
    let format = call
        .args
        .iter()
        .find_map(|arg| arg.literal()?.strip_prefix('+'))
        .unwrap_or("%c");
    let mut parts = format.split('%');
    let mut text = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        text.push_str(SOME_NUMBER);
        text.extend(part.chars().skip(1));
    }
    Outcome::prints(Value::known(text))
}

pub fn seq(_: &mut Reader, call: &Call) -> Outcome {
    let numbers: Option<Vec<u32>> = call
        .args
        .iter()
        .map(|arg| arg.literal()?.parse().ok())
        .collect();
    let (first, last) = match numbers.as_deref() {
        Some(&[last]) => (1, last),
        Some(&[first, last]) => (first, last),
        _ if call.options().has("-f -s --format --separator") => return Outcome::EITHER,
        _ => (0, u32::MAX),
    };
    if last.saturating_sub(first) >= MAX_COUNT {
        return Outcome::prints(Value::unknown_name("$(seq)"));
    }
    Outcome::prints(Value::known(
        (first..=last)
            .map(|number| format!("{number}\n"))
            .collect::<String>(),
    ))
}

pub fn mktemp(reader: &mut Reader, call: &Call) -> Outcome {
    let options = call.options();
    let template = options
        .operands
        .first()
        .map(|template| template.without_glob());
    let folder = options.value("-p --tmpdir").cloned().or_else(|| {
        (template.is_none() || options.has("-t --tmpdir"))
            .then(|| reader.lookup("TMPDIR")?.pop())
            .flatten()
    });
    // The count of actions keeps the names of one line apart.
    let name = template.unwrap_or_else(|| Value::known(format!("tmp.{}", reader.actions.len())));
    let path = folder
        .as_ref()
        .map_or_else(|| name.clone(), |folder| folder.join_path(&name));
    let reach = if options.has("-d --directory") {
        WriteScope::Folder
    } else {
        WriteScope::File
    };
    if !folder.is_some_and(|folder| folder.is(TMPDIR)) && !options.has("-u --dry-run") {
        reader.write(call.name, &path, reach);
    } else if let Some(place) = reader
        .resolve_one(&path)
        .filter(|_| reach == WriteScope::Folder)
    {
        reader.file_system.make_folder(&place);
    }
    Outcome::prints(path)
}
