//! `tar`, `zip`, and the compressors that replace a file with another.
//!
//! We don't open archives, so unpacking one is a write to unnamed files below the target folder.

use crate::action::WriteScope;
use crate::shell::entry::Call;
use crate::shell::options::{MAX_CLUSTER, Options, contains_word};
use crate::shell::outcome::Outcome;
use crate::shell::reader::Reader;
use crate::shell::value::Value;

const TAR_VALUE_OPTIONS: &str = "-f -C -T -X -I -b -g -H -N --file --directory --files-from \
                                 --exclude --exclude-from --transform --strip-components \
                                 --use-compress-program --to-command";

pub fn tar(reader: &mut Reader, call: &Call) -> Outcome {
    let args = with_dashes(call.args);
    let options = Options::anywhere(&args, TAR_VALUE_OPTIONS);
    if options.has("-I --use-compress-program --to-command --checkpoint-action") {
        reader.unknown(call.name);
    }
    if options.has("-c -r -u -A --create --append --update --concatenate --delete") {
        for archive in options.files_named_by("-f --file") {
            reader.write(call.name, archive, WriteScope::File);
        }
    }
    // `-C` applies to the members, but not to the archive.
    reader.in_child_process(|reader| {
        for folder in options.values("-C --directory") {
            reader.enter_folder(folder);
        }
        if options.has("--remove-files") {
            reader.write_each(call.name, &options.operands, WriteScope::Removal);
        }
        if options.has("-x --extract --get") && !options.has("-O --to-stdout") {
            let folder = if options.has("-P --absolute-names") {
                Value::unknown("/")
            } else {
                Value::known(".")
            };
            reader.unnamed_write_below("tar -x", call.entry.instead, &folder);
        }
        Outcome::EITHER
    })
}

/// Turns tar's old style of options, `xfC a b`, into `-x -f a -C b`.
fn with_dashes(args: &[Value]) -> Vec<Value> {
    let (letters, mut rest) = match args {
        [first, rest @ ..] if !first.text.starts_with('-') => (first.known_start(), rest),
        _ => return args.to_vec(),
    };
    let mut rewritten = Vec::new();
    for letter in letters.chars().take(MAX_CLUSTER) {
        let option = format!("-{letter}");
        let takes_value = contains_word(TAR_VALUE_OPTIONS, &option);
        rewritten.push(Value::known(option));
        if takes_value && let Some(value) = rest.split_off_first() {
            rewritten.push(value.clone());
        }
    }
    rewritten.extend_from_slice(rest);
    rewritten
}

pub fn zip(reader: &mut Reader, call: &Call) -> Outcome {
    let options = call.options();
    let Some((archive, members)) = options.operands.split_first() else {
        return Outcome::EITHER;
    };
    if !archive.is("-") {
        reader.write(call.name, archive, WriteScope::File);
    }
    if options.has("-m --move") {
        reader.write_each(call.name, members, WriteScope::Removal);
    }
    Outcome::EITHER
}

/// `gzip` and its like, in both directions.
pub fn compress(reader: &mut Reader, call: &Call) -> Outcome {
    let options = call.options();
    reader.write_outputs(call, &options);
    if options.has(call.entry.reads_with) || options.has("-o") {
        return Outcome::EITHER;
    }
    let extension = match call.name {
        "bzip2" | "bunzip2" => ".bz2",
        "xz" | "unxz" => ".xz",
        "zstd" | "unzstd" => ".zst",
        _ => ".gz",
    };
    let decompresses = call.name.contains("un") || options.has("-d --decompress --uncompress");
    let keeps_input = options.has("-k --keep") || extension == ".zst" && !options.has("--rm");
    for operand in options.files() {
        for input in reader.glob_matches(operand) {
            if reader.is_folder(&input) {
                reader.write(call.name, &input, WriteScope::Tree);
                continue;
            }
            let output = if decompresses {
                without_extension(&input)
            } else {
                input.with_suffix(extension)
            };
            reader.write(call.name, &output, WriteScope::File);
            if !keeps_input {
                reader.write(call.name, &input, WriteScope::Removal);
            }
        }
    }
    Outcome::EITHER
}

fn without_extension(file: &Value) -> Value {
    match file.literal().and_then(|name| name.rsplit_once('.')) {
        Some((stem, _)) => Value::known(stem),
        None => file.clone(),
    }
}
