//! What one of Copilot CLI's own settings files does to hooks.

use std::path::Path;

use crate::engine::HookSettings;
use crate::host::hook_settings;
use crate::host::settings_file::Syntax;

pub fn read(file: &Path, text: &str) -> HookSettings {
    let whole = hook_settings::of_whole_file(text);
    let Ok(mut settings) = Syntax::WithComments.parse(text) else {
        return whole;
    };
    settings.sort_all_objects();
    let switch = &settings["disableAllHooks"];
    let of_json = hook_settings::of_json(&settings, switch, *switch == true);
    // A file of hooks may list them in a shape of Copilot's own, so all of it counts.
    let is_hook_file = file
        .parent()
        .is_some_and(|folder| folder.ends_with("hooks"));
    if is_hook_file {
        HookSettings {
            all: whole.all,
            ..of_json
        }
    } else {
        of_json
    }
}
