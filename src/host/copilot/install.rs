//! Puts our hooks and skills into Copilot CLI's own files, or takes them out.

use anyhow::Result;

use super::files;
use crate::host::adapter::{Place, Setup};
use crate::host::hook_entries::{
    self, HookEntry, IfMissing, PROMPT_TIMEOUT_SECONDS, TIMEOUT_SECONDS,
};
use crate::host::plan::Plan;
use crate::host::settings_file::Syntax;

pub fn plan(plan: &mut Plan, place: Place, setup: Option<&Setup>) -> Result<()> {
    // It reads a project's files for Claude Code, and would run each hook once more.
    let is_served = |setup: &&Setup| place == Place::Project && setup.agents.contains(&"claude");
    let setup = setup.filter(|setup| !is_served(setup));

    let root = plan.root().path();
    let wanted = setup
        .map(|setup| setup.locate(place, our_hooks(setup.manifest.fail_closed)))
        .unwrap_or_default();
    for path in files::hook_files(root, place) {
        plan.edit_settings(path, Syntax::Strict, "hooks", |settings| {
            hook_entries::merge(settings, &wanted, &[])
        })?;
    }
    let stubs = setup.map_or(&[][..], |setup| setup.stubs);
    if let Some(folder) = files::stub_folder(root, place) {
        plan.set_stubs(
            &folder,
            stubs.iter().map(|stub| stub.as_skill('/')).collect(),
            '/',
        )?;
    }
    Ok(())
}

fn our_hooks(fail_closed: bool) -> Vec<HookEntry> {
    let hook = |event, if_missing| {
        HookEntry::ours(event, Some("copilot"), if_missing).with("timeout", TIMEOUT_SECONDS)
    };
    // Copilot CLI refuses a call whose hook fails.
    let before_call = if fail_closed {
        IfMissing::Fail
    } else {
        IfMissing::Pass
    };
    vec![
        hook("PreToolUse", before_call).for_every_tool(),
        hook("PostToolUse", IfMissing::Pass).for_every_tool(),
        hook("PostToolUseFailure", IfMissing::Pass).for_every_tool(),
        hook("UserPromptSubmit", IfMissing::Pass).with("timeout", PROMPT_TIMEOUT_SECONDS),
        hook("SessionStart", IfMissing::Pass),
        hook("SubagentStart", IfMissing::Pass),
        hook("Stop", IfMissing::Pass),
    ]
}
