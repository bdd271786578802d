//! The git subcommands that change its settings.
//!
//! Each is a write to a settings file. The git folder is protected, but these writes are left to
//! the phase, so they are marked as git's own.

use super::git::git_folder;
use crate::action::{Role, WriteScope};
use crate::shell::entry::Call;
use crate::shell::options::contains_word;
use crate::shell::outcome::Outcome;
use crate::shell::reader::Reader;
use crate::shell::value::Value;

pub fn config(reader: &mut Reader, call: &Call) -> Outcome {
    let options = call.options();
    let reads = matches!(options.first_operand(), "get" | "list")
        || options.names().any(|name| name.starts_with("--get"));
    let writes = options.has("--unset --unset-all --remove-section --rename-section -e --edit")
        || options.first_operand() == "edit"
        || options.operands.len() > 1;
    if reads || !writes {
        return Outcome::EITHER;
    }
    if let [.., key, definition] = options.operands[..]
        && let Some(name) = key.text.to_ascii_lowercase().strip_prefix("alias.")
    {
        let definition = Some(definition.without_glob());
        reader.git_aliases.insert(name.to_owned(), definition);
    }
    let file = match options.value("-f --file") {
        Some(file) => file.clone(),
        None if options.has("--system") => Value::known("/etc/gitconfig"),
        None if options.has("--global") => reader.home().with_suffix("/.gitconfig"),
        None => repository_settings(reader),
    };
    write_settings(reader, call, &file)
}

pub fn remote(reader: &mut Reader, call: &Call) -> Outcome {
    let changing_verbs = "add remove rm rename set-url set-branches";
    if !contains_word(changing_verbs, call.options().first_operand()) {
        return Outcome::EITHER;
    }
    let file = repository_settings(reader);
    write_settings(reader, call, &file)
}

pub fn branch(reader: &mut Reader, call: &Call) -> Outcome {
    let changing_options = "-u --set-upstream-to --unset-upstream --edit-description";
    if !call.options().has(changing_options) {
        return Outcome::EITHER;
    }
    let file = repository_settings(reader);
    write_settings(reader, call, &file)
}

fn repository_settings(reader: &mut Reader) -> Value {
    git_folder(reader).with_suffix("/config")
}

fn write_settings(reader: &mut Reader, call: &Call, file: &Value) -> Outcome {
    reader.set_role(Role::ConfiguresGit);
    reader.write(call.name, file, WriteScope::File);
    Outcome::EITHER
}
