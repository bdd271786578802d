//! Puts our hooks and skills into Codex's files, or takes them out.
//!
//! Codex trusts a hook entry by its hash. Any change to these entries switches them off for every
//! user until they have reviewed them again, so they must stay the same from release to release.

use std::path::PathBuf;

use anyhow::Result;
use toml_edit::DocumentMut;

use super::files;
use crate::base::source::Source;
use crate::host::adapter::{Place, Setup};
use crate::host::hook_entries::{self, HookEntry, IfMissing, PROMPT_TIMEOUT_SECONDS};
use crate::host::plan::Plan;
use crate::host::settings_file::Syntax;
use crate::host::stub::{Stub, StubFiles};

const AGENT: Option<&str> = Some("codex");

/// We don't let `phasegate check` out of the sandbox, since it runs tests that the model wrote.
const NO_LOGIN_SHELL: &str =
    "allow_login_shell = false # Added by phasegate: a login shell may drop it from the PATH.\n";

pub fn plan(plan: &mut Plan, place: Place, setup: Option<&Setup>) -> Result<()> {
    let root = plan.root().path();
    let wanted = setup
        .map(|setup| setup.locate(place, our_hooks(setup.manifest.fail_closed)))
        .unwrap_or_default();
    for path in files::hook_files(root, place) {
        plan.edit_settings(path, Syntax::Strict, "hooks", |settings| {
            hook_entries::merge(settings, &wanted, &[])
        })?;
    }
    // The user's own configuration is theirs. There, the hook tells the model where the binary is.
    if let Some(path) = files::config(root, place).filter(|_| place == Place::Project) {
        plan_login_shell(plan, path, setup.is_some())?;
    }
    let stubs = setup.map_or(&[][..], |setup| setup.stubs);
    if let Some(folder) = files::stub_folder(root, place) {
        plan.set_stubs(&folder, stubs.iter().map(skill).collect(), '$')?;
    }
    Ok(())
}

fn our_hooks(fail_closed: bool) -> Vec<HookEntry> {
    let hook = |event| HookEntry::ours(event, AGENT, IfMissing::Pass);
    let before_call = if fail_closed {
        HookEntry::ours("PreToolUse", AGENT, IfMissing::Fail).with("onFailure", "block")
    } else {
        hook("PreToolUse")
    };
    vec![
        before_call.for_every_tool(),
        hook("PostToolUse").for_every_tool(),
        hook("UserPromptSubmit").with("timeout", PROMPT_TIMEOUT_SECONDS),
        HookEntry::ours("SessionStart", AGENT, IfMissing::Hint),
        hook("SubagentStart"),
        hook("Stop"),
        hook("Interrupt"),
    ]
}

/// The second file hides the skill from the model.
fn skill(stub: &Stub) -> StubFiles {
    let mut skill = stub.as_skill('$');
    let policy = format!(
        "{}\npolicy:\n  allow_implicit_invocation: false\n",
        Stub::mark()
    );
    skill
        .files
        .push((format!("{}/agents/openai.yaml", stub.name), policy));
    skill
}

/// Our line goes first, where it belongs to no table. A value that the user has set stays.
fn plan_login_shell(plan: &mut Plan, path: PathBuf, is_wanted: bool) -> Result<()> {
    let name = plan.root().display(&path);
    let source = Source::read(&path, &name)?.unwrap_or(Source {
        name,
        text: String::new(),
    });
    // This gives an error that points at the line.
    source.parse::<toml::Table>()?;
    let is_set = source
        .text
        .parse::<DocumentMut>()?
        .contains_key("allow_login_shell");
    let text = source.text.replace("\r\n", "\n");

    let next = match (is_wanted, is_set) {
        (true, false) => format!("{NO_LOGIN_SHELL}{text}"),
        (false, true) if text.contains(NO_LOGIN_SHELL) => text.replacen(NO_LOGIN_SHELL, "", 1),
        _ => return Ok(()),
    };
    let next = (!next.is_empty() || path.is_symlink()).then_some(next);
    plan.set(path, next, "so that the model's shell finds phasegate")
}
