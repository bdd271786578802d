//! A command that is delivered twice is carried out once, and answered twice.

use std::time::Duration;

use anyhow::Result;

use crate::base::disk;
use crate::project::Project;
use crate::run::Repeatable;
use crate::verb::Answer;

/// The project's own commands have their own lock, so that a slow one never holds up `abort`.
pub fn once(
    project: &Project,
    key: &str,
    is_own: bool,
    work: impl Fn() -> Result<Answer>,
) -> Result<Answer> {
    let name = if is_own { "own-command" } else { "command" };
    // Where nothing can be stored, a command is better carried out twice than never.
    let Ok(_lock) = project
        .store
        .lock_named(&format!("{name}.lock"), Duration::from_secs(600))
    else {
        return work();
    };
    let path = project.store.folder.join(format!("{name}.json"));
    let standing = || {
        project
            .store
            .peek()
            .ok()
            .flatten()
            .map(|state| format!("{} {}", state.run_id, state.internal.revision))
            .unwrap_or_default()
    };
    let last = disk::read(&path)
        .ok()
        .and_then(|bytes| serde_json::from_slice::<Repeatable>(&bytes).ok());
    if let Some(last) =
        last.filter(|last| last.key.as_deref() == Some(key) && last.valid_for == standing())
    {
        fs_err::remove_file(&path)?;
        return Ok(Answer::done(last.text));
    }
    let answer = work()?;
    if answer.done {
        let kept = Repeatable {
            key: Some(key.to_owned()),
            valid_for: standing(),
            at: chrono::Utc::now(),
            text: answer.text.clone(),
            done: true,
        };
        disk::write(&path, &serde_json::to_vec(&kept)?).ok();
    }
    Ok(answer)
}
