//! `curl` and `wget`, which may name a file after its address.

use crate::action::WriteScope;
use crate::shell::dispatch::Call;
use crate::shell::options::Options;
use crate::shell::reader::{Outcome, Reader};
use crate::shell::value::Value;

pub fn curl(reader: &mut Reader, call: &Call) -> Outcome {
    let options = call.options();
    reader.write_outputs(call, &options);
    if options.has("-K --config") {
        reader.unknown(call.name);
    }
    reader.in_child_process(|reader| {
        options
            .value("--output-dir")
            .iter()
            .for_each(|folder| reader.enter_folder(folder));
        for file in options.values("-o --output").filter(|file| !file.is("-")) {
            reader.write(call.name, file, WriteScope::File);
        }
        if options.has("-O --remote-name --remote-name-all") {
            save(
                reader,
                call,
                &options,
                options.has("-J --remote-header-name"),
            );
        }
        Outcome::EITHER
    })
}

pub fn wget(reader: &mut Reader, call: &Call) -> Outcome {
    let options = call.options();
    reader.write_outputs(call, &options);
    if options.has("-O --output-document --spider") {
        return Outcome::EITHER;
    }
    reader.in_child_process(|reader| {
        options
            .value("-P --directory-prefix")
            .iter()
            .for_each(|folder| reader.enter_folder(folder));
        save(
            reader,
            call,
            &options,
            options.has("-r -m -p -i -x --recursive --mirror --content-disposition"),
        );
        Outcome::EITHER
    })
}

fn save(reader: &mut Reader, call: &Call, options: &Options, server_names_it: bool) {
    let name = |address: &&Value| {
        let path = address.literal()?.split(['?', '#']).next()?;
        let (_, name) = path
            .split_once("://")
            .map_or(path, |(_, rest)| rest)
            .rsplit_once('/')?;
        (!name.is_empty()).then(|| Value::known(name))
    };
    let names: Option<Vec<Value>> = options.operands.iter().map(name).collect();
    match names.filter(|names| !server_names_it && !names.is_empty()) {
        Some(names) => names
            .iter()
            .for_each(|name| reader.write(call.name, name, WriteScope::File)),
        None => reader.unnamed_write_below(call.name, call.entry.instead, &Value::known(".")),
    }
}
