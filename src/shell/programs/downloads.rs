//! `curl` and `wget`, which may name a file after its address.
//!
//! The last part of a known address gives the file's name. If the server chooses the name, or the
//! address has none, only the folder is known.

use crate::action::WriteScope;
use crate::shell::entry::Call;
use crate::shell::outcome::Outcome;
use crate::shell::reader::Reader;
use crate::shell::value::Value;

pub fn curl(reader: &mut Reader, call: &Call) -> Outcome {
    let options = call.options();
    reader.write_outputs(call, &options);
    if options.has("-K --config") {
        reader.unknown(call.name);
    }
    reader.in_child_process(|reader| {
        if let Some(folder) = options.value("--output-dir") {
            reader.enter_folder(folder);
        }
        for file in options.files_named_by("-o --output") {
            reader.write(call.name, file, WriteScope::File);
        }
        if options.has("-O --remote-name --remote-name-all") {
            let server_names_files = options.has("-J --remote-header-name");
            save_downloads(reader, call, &options.operands, server_names_files);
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
    let server_names_files =
        options.has("-r -m -p -i -x --recursive --mirror --content-disposition");
    reader.in_child_process(|reader| {
        if let Some(folder) = options.value("-P --directory-prefix") {
            reader.enter_folder(folder);
        }
        save_downloads(reader, call, &options.operands, server_names_files);
        Outcome::EITHER
    })
}

fn save_downloads(reader: &mut Reader, call: &Call, urls: &[&Value], server_names_files: bool) {
    let names: Option<Vec<&str>> = urls.iter().map(|url| file_name(url)).collect();
    let names = names.unwrap_or_default();
    if server_names_files || names.is_empty() {
        reader.write_below_cwd(call);
        return;
    }
    for name in names {
        reader.write(call.name, &Value::known(name), WriteScope::File);
    }
}

/// The `a.zip` of `https://host/files/a.zip?query`.
fn file_name(url: &Value) -> Option<&str> {
    let address = url.literal()?.split(['?', '#']).next()?;
    let host_and_path = address.split_once("://").map_or(address, |(_, rest)| rest);
    let (_, name) = host_and_path.rsplit_once('/')?;
    (!name.is_empty()).then_some(name)
}
