//! Runs a rule that is a program.
//!
//! The script gets the hook's event on stdin, and for an edit the path of a copy of the new text.
//! It reports a finding by failing, and what it prints is added to the message.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, bail};
use tempfile::TempDir;

use super::edit::Edit;
use super::escape;
use super::finding::Finding;
use super::rule::Rule;
use crate::base::{platform, process, text};

const MAX_OUTPUT_CHARS: usize = 3000;

/// Where scripts run, and the event that they are given.
pub struct ScriptContext<'a> {
    pub root: &'a Path,
    pub event: &'a [u8],
}

pub fn run(
    rule: &Rule,
    script: &str,
    edit: Option<&Edit>,
    context: &ScriptContext,
) -> Result<Vec<Finding>> {
    let mut command = platform::script(&context.root.join(script));
    command.current_dir(context.root);
    let _copy_folder = match edit {
        Some(edit) => Some(pass_copy(&mut command, edit)?),
        None => None,
    };
    let timeout = rule.time_limit().unwrap_or_default();
    let finished = process::run(command, Some(context.event.to_vec()), timeout)
        .with_context(|| format!("cannot start {script}"))?;
    if finished.exit.is_success() {
        return Ok(Vec::new());
    }
    if !finished.exit.is_failure() {
        bail!("{script} {}", finished.exit);
    }

    let is_escaped = edit.is_some_and(|edit| adds_escape(edit, rule));
    let mut finding = Finding::new(rule, is_escaped);
    finding.file = edit.map(|edit| edit.path.clone());
    let output = text::clip(finished.output.trim(), MAX_OUTPUT_CHARS);
    if !output.is_empty() {
        finding.message = match &rule.message {
            Some(message) => format!("{message}\n{output}"),
            None => output.into_owned(),
        };
    }
    Ok(vec![finding])
}

/// Gives the command a copy of the new text, since the file on disk may not have it yet. The copy
/// has the file's name, which tells its language, and lasts as long as the returned folder.
fn pass_copy(command: &mut Command, edit: &Edit) -> Result<TempDir> {
    let folder = tempfile::tempdir()?;
    let name = edit.path.rsplit('/').next().unwrap_or(&edit.path);
    let copy = folder.path().join(name);
    fs_err::write(&copy, &edit.after)?;
    command.env("PHASEGATE_FILE", copy);
    command.env("PHASEGATE_PATH", &edit.path);
    Ok(folder)
}

/// A script names no line, so an escape on any line that the edit adds will do.
fn adds_escape(edit: &Edit, rule: &Rule) -> bool {
    let mut lines = edit.after.lines().enumerate();
    lines.any(|(index, line)| escape::find(line, &rule.id).is_some() && edit.is_added(index))
}
