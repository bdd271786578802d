//! `phasegate statusline`: one line for Claude Code's status line. It takes no lock, and walks nothing.

use std::io::Read;
use std::path::PathBuf;

use anyhow::Result;
use serde::Deserialize;

use crate::base::text;
use crate::budget::Tally;
use crate::project::Project;
use crate::render;
use crate::run::Run;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Input {
    cwd: Option<PathBuf>,
    workspace: Workspace,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Workspace {
    current_dir: Option<PathBuf>,
    project_dir: Option<PathBuf>,
}

pub fn statusline(input: impl Read) -> Option<String> {
    let mut bytes = Vec::with_capacity(8 << 10);
    input.take(1 << 20).read_to_end(&mut bytes).ok();
    let Input { cwd, workspace } = serde_json::from_slice(&bytes).unwrap_or_default();
    let cwd = cwd
        .or(workspace.current_dir)
        .or_else(|| std::env::current_dir().ok())?;
    let project = super::hook::project(&cwd, workspace.project_dir.as_deref());
    let line =
        line(&project).unwrap_or_else(|_| "phasegate: error; see `phasegate doctor`".to_owned());
    (!line.is_empty()).then(|| text::printable(&text::one_line(&line)).into_owned())
}

fn line(project: &Project) -> Result<String> {
    let mut parts = Vec::new();
    if let Some(state) = project
        .store
        .peek()?
        .filter(|state| !state.status.is_over())
    {
        let run = Run::of(state, &project.store, |notes| project.tree(notes))?;
        parts.push(render::status::short(&run, &run.glance()?));
    }
    if let Some(budget) = &project.config()?.budget {
        let tally = Tally::peek(project)?.unwrap_or_default();
        parts.push(format!(
            "budget {}/{}{}",
            tally.score().points,
            budget.threshold(),
            if tally.paused { " paused" } else { "" }
        ));
    }
    Ok(parts.join(" · "))
}
