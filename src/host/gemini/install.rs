//! Puts our hooks and commands into Gemini CLI's files, or takes them out.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;

use super::files;
use crate::base::{disk, text};
use crate::host::adapter::{Place, Setup};
use crate::host::codex;
use crate::host::hook_entries::{
    self, HookEntry, IfMissing, PROMPT_TIMEOUT_SECONDS, TIMEOUT_SECONDS,
};
use crate::host::plan::Plan;
use crate::host::settings_file::Syntax;
use crate::host::stub::{self, Stub, StubFiles};

pub fn plan(plan: &mut Plan, place: Place, setup: Option<&Setup>) -> Result<()> {
    let root = plan.root().path();
    let Some(folder) = files::stub_folder(root, place) else {
        return Ok(());
    };
    let wanted = setup
        .map(|setup| setup.locate(place, our_hooks(setup.manifest.fail_closed)))
        .unwrap_or_default();
    let skills = skills_to_disable(&folder, setup);
    for path in files::hook_files(root, place) {
        plan.edit_settings(path, Syntax::WithComments, "hooks", |settings| {
            hook_entries::merge(settings, &wanted, &[]);
            for (name, is_disabled) in &skills {
                hook_entries::set_listed(settings, "skills", "disabled", name, *is_disabled);
            }
        })?;
    }
    let stubs = setup.map_or(&[][..], |setup| setup.stubs);
    plan.set_stubs(&folder, stubs.iter().map(command).collect(), '/')
}

fn our_hooks(fail_closed: bool) -> Vec<HookEntry> {
    let hook = |event, if_missing, seconds: u32| {
        let entry = HookEntry::ours(event, Some("gemini"), if_missing);
        // With no name, the screen would show the whole command line.
        entry
            .with("name", "phasegate")
            .with("timeout", seconds * 1000)
    };
    // Gemini CLI refuses a call whose hook exits with 127, as a missing binary's does.
    let before_call = if fail_closed {
        IfMissing::Fail
    } else {
        IfMissing::Pass
    };
    vec![
        hook("BeforeTool", before_call, TIMEOUT_SECONDS).for_every_tool(),
        hook("AfterTool", IfMissing::Pass, TIMEOUT_SECONDS).for_every_tool(),
        hook("BeforeAgent", IfMissing::Pass, PROMPT_TIMEOUT_SECONDS),
        hook("SessionStart", IfMissing::Hint, TIMEOUT_SECONDS),
        hook("AfterAgent", IfMissing::Pass, TIMEOUT_SECONDS),
        // With any other trigger, this event comes before every request.
        hook("PreCompress", IfMissing::Pass, TIMEOUT_SECONDS).matching("manual"),
    ]
}

fn command(stub: &Stub) -> StubFiles {
    let entry = format!("{}.toml", stub.name);
    let description = toml::Value::from(text::one_line(&format!(
        "{} {}",
        stub.description, stub.argument_hint
    )));
    let prompt = toml::Value::from(format!("/{} {{{{args}}}}", stub.name));
    let text = format!(
        "{}\ndescription = {description}\nprompt = {prompt}\n",
        Stub::mark()
    );
    StubFiles {
        name: stub.name.clone(),
        files: vec![(entry.clone(), text)],
        entry,
    }
}

/// Gemini CLI also loads Codex's skills, offers them to its model, and renames our commands where
/// the names clash. This gives each of our names, old and new, and whether it is to be disabled.
fn skills_to_disable(commands: &Path, setup: Option<&Setup>) -> BTreeMap<String, bool> {
    let mut names = BTreeMap::new();
    for entry in disk::list(commands)
        .into_iter()
        .filter(|entry| stub::is_ours(entry))
    {
        names.insert(
            entry
                .file_stem()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned(),
            false,
        );
    }
    if let Some(setup) = setup {
        for stub in setup.stubs {
            names.insert(stub.name.clone(), setup.agents.contains(&"codex"));
        }
    }
    // A skill of the user's own with one of those names is none of our business.
    if let Some(above) = commands.ancestors().nth(2) {
        names.retain(|name, _| {
            !stub::is_first_foreign([above.join(codex::SKILLS_FOLDER).join(name)])
        });
    }
    names
}
