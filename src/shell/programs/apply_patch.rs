//! `apply_patch`, the program form of the patch tool that some agents have.
//!
//! It takes a patch as its argument or on standard input. The patch is reported along with its
//! writes, so that rules can look at the text that it adds.

use std::path::Path;

use crate::action::{Action, Patch};
use crate::shell::entry::Call;
use crate::shell::outcome::Outcome;
use crate::shell::reader::Reader;
use crate::shell::value::Value;

pub fn apply_patch(reader: &mut Reader, call: &Call) -> Outcome {
    let input = reader.input();
    let text = call.args.first().or(input.as_ref());
    let Some(text) = text.and_then(Value::literal) else {
        return reader.unnamed_write(call.name, call.entry.instead, None);
    };
    let patch = match Patch::parse(text) {
        Ok(patch) => patch,
        Err(error) => return reader.unnamed_write(call.name, &format!("Correct {error}."), None),
    };
    let folders = reader.scope.cwd.clone();
    if folders.is_empty() {
        // The folder isn't known, so only absolute paths are, and any folder will do for those.
        write_targets(reader, call, &patch, Path::new(""));
        if patch.files.iter().any(|file| file.path.has_root()) {
            let cwd = reader.context.cwd.to_owned();
            reader.actions.push(Action::Patch { cwd, patch });
        }
        return Outcome::EITHER;
    }
    for cwd in folders.iter() {
        if !reader.budget.spend_on_text(text.len()) {
            break;
        }
        write_targets(reader, call, &patch, cwd);
        reader.actions.push(Action::Patch {
            cwd: cwd.clone(),
            patch: patch.clone(),
        });
    }
    Outcome::EITHER
}

/// The reader resolves the paths, since it knows the links that the line has made so far.
fn write_targets(reader: &mut Reader, call: &Call, patch: &Patch, cwd: &Path) {
    for (path, scope) in patch.targets(cwd) {
        reader.write(call.name, &Value::known(path.to_string_lossy()), scope);
    }
}
