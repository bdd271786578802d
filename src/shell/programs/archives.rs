//! `tar`, and the compressors that replace a file with another.

use crate::action::WriteScope;
use crate::shell::dispatch::Call;
use crate::shell::effects::MAX_MATCHES;
use crate::shell::options::{Options, contains_word};
use crate::shell::reader::{Outcome, Reader};
use crate::shell::value::Value;

const TAR_VALUED: &str = "-f -C -T -X -I -b -g -H -N --file --directory --files-from --exclude --exclude-from \
                          --transform --strip-components --use-compress-program --to-command";

pub fn tar(reader: &mut Reader, call: &Call) -> Outcome {
    let args = with_dashes(call.args);
    let options = Options::anywhere(&args, TAR_VALUED);
    if options.has("-I --use-compress-program --to-command --checkpoint-action") {
        reader.unknown(call.name);
    }
    if options.has("-c -r -u -A --create --append --update --concatenate --delete") {
        let archives = options
            .values("-f --file")
            .filter(|archive| !archive.is("-"));
        archives.for_each(|archive| reader.write(call.name, archive, WriteScope::File));
    }
    reader.in_child_process(|reader| {
        options
            .values("-C --directory")
            .for_each(|folder| reader.enter_folder(folder));
        if options.has("--remove-files") {
            options
                .operands
                .iter()
                .for_each(|file| reader.write(call.name, file, WriteScope::Removal));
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

/// Turns the old `xfC a b` into `-x -f a -C b`.
fn with_dashes(args: &[Value]) -> Vec<Value> {
    let Some((letters, mut rest)) = args
        .split_first()
        .filter(|(first, _)| !first.text.starts_with('-'))
    else {
        return args.to_vec();
    };
    let mut args = Vec::new();
    for option in letters
        .known_start()
        .chars()
        .take(64)
        .map(|letter| format!("-{letter}"))
    {
        let value = contains_word(TAR_VALUED, &option)
            .then(|| rest.split_off_first())
            .flatten();
        args.push(Value::known(option));
        args.extend(value.cloned());
    }
    [&args, rest].concat()
}

pub fn compress(reader: &mut Reader, call: &Call) -> Outcome {
    let options = call.options();
    reader.write_outputs(call, &options);
    if options.has(call.entry.reads_with) || options.has("-o") {
        return Outcome::EITHER;
    }
    let suffix = match call.name {
        "bzip2" | "bunzip2" => ".bz2",
        "xz" | "unxz" => ".xz",
        "zstd" | "unzstd" => ".zst",
        _ => ".gz",
    };
    let unpacks = call.name.contains("un") || options.has("-d --decompress --uncompress");
    let keeps = options.has("-k --keep") || suffix == ".zst" && !options.has("--rm");
    for file in options.operands.iter().filter(|file| !file.is("-")) {
        for file in reader.glob_matches(file, MAX_MATCHES) {
            if reader.is_folder(&file) {
                reader.write(call.name, &file, WriteScope::Tree);
                continue;
            }
            let unpacked = file
                .literal()
                .and_then(|name| name.rsplit_once('.'))
                .map(|(stem, _)| Value::known(stem));
            let made = if unpacks {
                unpacked.unwrap_or_else(|| file.clone())
            } else {
                file.with_suffix(suffix)
            };
            reader.write(call.name, &made, WriteScope::File);
            if !keeps {
                reader.write(call.name, &file, WriteScope::Removal);
            }
        }
    }
    Outcome::EITHER
}
