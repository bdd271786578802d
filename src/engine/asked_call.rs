//! Lets a person allow a call under a host that can't ask them.
//!
//! The call is refused, and noted in a file, since there may be no run to note it in. A person's
//! `accept` marks it as allowed. The same call then passes, until it has run.

use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::project::Project;
use crate::base::{disk, text};
use crate::rules::Finding;

#[derive(Serialize, Deserialize)]
struct AskedCall {
    key: String,
    /// The rules and files that it is about.
    summary: String,
    is_allowed: bool,
    /// The id of the call that has been let through on it.
    taken_by: Option<String>,
}

/// Whether a person has allowed this call. If not, it becomes the one that they can allow.
pub fn is_allowed(
    project: &Project,
    call: &str,
    line: Option<&str>,
    findings: &[Finding],
) -> Result<bool> {
    let describe = |finding: &Finding| match &finding.file {
        Some(file) => format!("{file} ({})", finding.rule),
        None => finding.rule.clone(),
    };
    let described: Vec<_> = findings.iter().map(describe).collect();
    let key = text::digest(format!("{described:?} {line:?}").as_bytes());
    // An event may be delivered twice, so the call that has taken it may ask again.
    let is_allowed = load(project).is_some_and(|asked| {
        asked.key == key && asked.is_allowed && asked.taken_by.is_none_or(|taker| taker == call)
    });
    let asked = AskedCall {
        key,
        summary: text::some_of(described, 5),
        is_allowed,
        taken_by: is_allowed.then(|| call.to_owned()),
    };
    store(project, &asked)?;
    Ok(is_allowed)
}

/// Allows the call that waits for a person, and says what it is about. `None` if none does.
pub fn allow(project: &Project) -> Result<Option<String>> {
    let Some(mut asked) = load(project).filter(|asked| !asked.is_allowed) else {
        return Ok(None);
    };
    asked.is_allowed = true;
    store(project, &asked)?;
    Ok(Some(asked.summary))
}

/// A call has ended. Where calls have no ids of their own, an equal one mustn't pass for it.
pub fn note_end(project: &Project, call: &str) {
    if load(project).is_some_and(|asked| asked.taken_by.as_deref() == Some(call)) {
        fs_err::remove_file(file(project)).ok();
    }
}

/// The person has gone on to something else, so a later `accept` is not about this call.
pub fn forget_unanswered(project: &Project) {
    if load(project).is_some_and(|asked| !asked.is_allowed) {
        fs_err::remove_file(file(project)).ok();
    }
}

fn load(project: &Project) -> Option<AskedCall> {
    serde_json::from_slice(&disk::read(&file(project)).ok()?).ok()
}

fn store(project: &Project, asked: &AskedCall) -> Result<()> {
    project.store().create_folder()?;
    Ok(disk::write(&file(project), &serde_json::to_vec(asked)?)?)
}

fn file(project: &Project) -> PathBuf {
    project.store().folder().join("asked-call.json")
}
