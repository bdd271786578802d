//! Programs that change files where they lie.

use crate::action::WriteScope;
use crate::shell::dispatch::Call;
use crate::shell::effects::MAX_MATCHES;
use crate::shell::options::{Grammar, Options, contains_word};
use crate::shell::reader::{Outcome, Reader};
use crate::shell::value::Value;

/// Writes each file, and its backup if there is a suffix.
pub fn in_place(reader: &mut Reader, by: &str, files: &[&Value], suffix: Option<&Value>) {
    for file in files {
        for file in reader.glob_matches(file, MAX_MATCHES) {
            reader.write(by, &file, WriteScope::File);
            if let Some(suffix) = suffix
                .filter(|suffix| !suffix.is("") && reader.budget.spend_on_text(suffix.text.len()))
            {
                let mut backup = file;
                backup.push(suffix);
                reader.write(by, &backup, WriteScope::File);
            }
        }
    }
}

/// `perl` and `ruby`, whose `-i` edits the files that follow the program.
pub fn one_liner(reader: &mut Reader, call: &Call) -> Outcome {
    let (value_options, attached) = (&["-e -E -I -r"], "-i -M -m -F -x -C -D -V");
    let options = Options::read(
        call.args,
        Grammar {
            value_options,
            attached,
            in_order: true,
            ..Grammar::default()
        },
    );
    if let Some(suffix) = options.value("-i") {
        let files = options
            .operands
            .get(usize::from(!options.has("-e -E"))..)
            .unwrap_or_default();
        in_place(reader, &format!("{} -i", call.name), files, Some(suffix));
    }
    if matches!(call.args, [only] if only.is("-v")) {
        Outcome::SUCCESS
    } else {
        reader.unknown(call.name)
    }
}

/// An editor is taken to save what it opens, and its commands can do anything else.
pub fn editor(reader: &mut Reader, call: &Call) -> Outcome {
    let mut files = call.options().operands;
    files.retain(|file| !file.is("-") && !file.text.starts_with('+'));
    in_place(reader, call.name, &files, None);
    reader.unknown(call.name)
}

pub fn yq(reader: &mut Reader, call: &Call) -> Outcome {
    let options = call.options();
    if options.has("-i --inplace --in-place") {
        let operands =
            &options.operands[usize::from(contains_word("e eval ea eval-all", options.first()))..];
        let expressions = usize::from(operands.len() > 1 && !options.has("--from-file"));
        in_place(reader, "yq -i", &operands[expressions..], None);
    }
    if options.has("-s --split-exp") {
        reader.unknown(call.name)
    } else {
        Outcome::EITHER
    }
}

/// `chmod` and its like, whose first operand is no file and may look like an option.
pub fn permissions(reader: &mut Reader, call: &Call) -> Outcome {
    let options = call.options();
    let has_mode = options.has("-r -w -x -X -s -t -i -a --reference");
    let is_recursive = options.has("-R --recursive");
    for file in options.operands.iter().skip(usize::from(!has_mode)) {
        if is_recursive {
            reader.write_all(call.name, file)
        } else {
            reader.write(call.name, file, WriteScope::File)
        }
    }
    Outcome::SUCCESS
}

pub fn dd(reader: &mut Reader, call: &Call) -> Outcome {
    for arg in call.args {
        if arg.known_start().starts_with("of=") {
            reader.write(call.name, &arg.after("of=".len()), WriteScope::File);
        } else if arg.unknown_part.is_some() && !arg.known_start().contains('=') {
            reader.unknown(call.name);
        }
    }
    Outcome::EITHER
}

pub fn patch(reader: &mut Reader, call: &Call) -> Outcome {
    let options = call.options();
    if options.has("--dry-run --check -C") {
        return Outcome::EITHER;
    }
    reader.in_folder(call, &options, |reader| {
        reader.write_outputs(call, &options);
        match options.operands.first() {
            _ if options.has("-o --output") => {}
            Some(file) => reader.write(call.name, file, WriteScope::File),
            None => reader.unnamed_write_below(call.name, call.entry.instead, &Value::known(".")),
        }
        Outcome::EITHER
    })
}

/// `split` and `csplit`, which add numbers to a prefix.
pub fn split(reader: &mut Reader, call: &Call) -> Outcome {
    let options = call.options();
    let prefix = if call.name == "split" {
        options.operands.get(1).copied()
    } else {
        options.value("-f --prefix")
    };
    let mut parts = prefix.map(Value::without_glob).unwrap_or_default();
    parts.push(&Value::unknown_name("*"));
    reader.unnamed_write_below(call.name, "Give it a prefix outside the project.", &parts);
    Outcome::EITHER
}
