//! Programs that change files where they lie.
//!
//! What keeps them out of the table is that their files are not simply their operands: a script or
//! a mode comes first, or the name is built from a prefix or a suffix.

use crate::action::WriteScope;
use crate::shell::entry::Call;
use crate::shell::options::{Grammar, Options, contains_word};
use crate::shell::outcome::Outcome;
use crate::shell::reader::Reader;
use crate::shell::value::Value;

/// Records a write to each file, and to its backup if there is a suffix for one.
pub fn in_place(reader: &mut Reader, by: &str, files: &[&Value], suffix: Option<&Value>) {
    for file in files {
        for mut path in reader.glob_matches(file) {
            reader.write(by, &path, WriteScope::File);
            if let Some(suffix) = suffix
                && !suffix.is("")
                && reader.budget.spend_on_text(suffix.text.len())
            {
                path.push(suffix);
                reader.write(by, &path, WriteScope::File);
            }
        }
    }
}

/// `perl` and `ruby`, whose `-i` edits the files that follow the script.
pub fn one_liner(reader: &mut Reader, call: &Call) -> Outcome {
    if matches!(call.args, [only] if only.is("-v")) {
        return Outcome::SUCCESS;
    }
    let grammar = Grammar {
        value_options: &["-e -E -I -r"],
        attached_value_options: "-i -M -m -F -x -C -D -V",
        long_only: false,
        stops_at_operand: true,
    };
    let options = Options::read(call.args, grammar);
    if let Some(suffix) = options.value("-i") {
        let mut files = options.operands.as_slice();
        // Without `-e`, the first operand is the script.
        if !options.has("-e -E") {
            files.split_off_first();
        }
        in_place(reader, &format!("{} -i", call.name), files, Some(suffix));
    }
    reader.unknown(call.name)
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
        let mut files = options.operands.as_slice();
        if contains_word("e eval ea eval-all", options.first_operand()) {
            files.split_off_first();
        }
        // The first of several operands is the expression.
        if files.len() > 1 && !options.has("--from-file") {
            files.split_off_first();
        }
        in_place(reader, "yq -i", files, None);
    }
    if options.has("-s --split-exp") {
        reader.unknown(call.name);
    }
    Outcome::EITHER
}

/// `chmod` and its like, whose first operand is a mode or an owner.
pub fn permissions(reader: &mut Reader, call: &Call) -> Outcome {
    let options = call.options();
    let mut files = options.operands.as_slice();
    // A mode such as `-w` has already been taken for an option.
    if !options.has("-r -w -x -X -s -t -i -a --reference") {
        files.split_off_first();
    }
    let is_recursive = options.has("-R --recursive");
    for file in files {
        if is_recursive {
            reader.write_recursively(call.name, file);
        } else {
            reader.write(call.name, file, WriteScope::File);
        }
    }
    Outcome::SUCCESS
}

pub fn dd(reader: &mut Reader, call: &Call) -> Outcome {
    for arg in call.args {
        if arg.key() == Some("of") {
            reader.write(call.name, &arg.after("of=".len()), WriteScope::File);
        } else if arg.key().is_none() && !arg.is_known() {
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
    reader.in_working_folder(call, &options, |reader| {
        reader.write_outputs(call, &options);
        if options.has("-o --output") {
            return Outcome::EITHER;
        }
        match options.operands.first() {
            Some(file) => reader.write(call.name, file, WriteScope::File),
            None => reader.write_below_cwd(call),
        }
        Outcome::EITHER
    })
}

/// `split` and `csplit`, which name their output by adding to a prefix.
pub fn split(reader: &mut Reader, call: &Call) -> Outcome {
    let options = call.options();
    let prefix = match call.name {
        "split" => options.operands.get(1).copied(),
        _ => options.value("-f --prefix"),
    };
    let mut output = prefix.map(Value::without_glob).unwrap_or_default();
    output.push(&Value::unknown_name("*"));
    reader.unnamed_write_below(call.name, "Give it a prefix outside the project.", &output);
    Outcome::EITHER
}
