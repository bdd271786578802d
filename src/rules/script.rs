//! Rules that are somebody's program.

use std::process::Command;

use anyhow::{Context, Result, bail};

use super::{Edit, Finding, Rule, ScriptContext, pattern};
use crate::base::process;
use crate::base::text;

pub fn run(
    rule: &Rule,
    script: &str,
    edit: Option<&Edit>,
    occasion: &ScriptContext,
) -> Result<Vec<Finding>> {
    let mut command = Command::new(occasion.root.join(script));
    command.current_dir(occasion.root);
    // Before an edit lands, the file on disk isn't the text to judge. The copy keeps its name, which tells its language.
    let folder = edit.map(|_| tempfile::tempdir()).transpose()?;
    if let (Some(edit), Some(folder)) = (edit, &folder) {
        let copy = folder
            .path()
            .join(edit.path.rsplit('/').next().unwrap_or("file"));
        fs_err::write(&copy, &edit.after)?;
        command
            .env("PHASEGATE_FILE", copy)
            .env("PHASEGATE_PATH", &edit.path);
    }
    let timeout = rule.time_limit().unwrap_or_default();
    let finished = process::run(command, Some(occasion.event.to_vec()), timeout)
        .with_context(|| format!("cannot start {script}"))?;
    if finished.exit.is_success() {
        return Ok(Vec::new());
    } else if !finished.exit.is_failure() {
        bail!("{script} {}", finished.exit);
    }
    // A script names no line, so an escape on any line that the edit adds will do.
    let escapes = |edit: &Edit| {
        edit.after
            .lines()
            .enumerate()
            .any(|(n, line)| pattern::escape_at(line, &rule.id).is_some() && edit.is_added(n))
    };
    let mut finding = Finding::new(rule, edit.is_some_and(escapes));
    finding.file = edit.map(|edit| edit.path.clone());
    let output = finished.output.trim();
    if !output.is_empty() {
        finding.message = text::join(
            rule.message
                .as_deref()
                .into_iter()
                .chain([&*text::clip(output, 3000)]),
            "\n",
        );
    }
    Ok(vec![finding])
}
