//! How a gate opens: the steps that verbs and hooks share.

use anyhow::{Result, anyhow};

use crate::base::text;
use crate::game::Next;
use crate::project::Project;
use crate::run::{Event, Run, Status};
use crate::{render, watch};

/// Goes through the gate, and says so.
pub fn open(run: &mut Run, to: Next) -> Result<String> {
    let from = run.state.phase_name.clone();
    run.go(to, Event::Gate)?;
    Ok(render::brief::opened(run, &from))
}

/// Opens an `auto` gate that holds. `may_end` is whether that may finish the run.
pub fn by_itself(project: &Project, run: &mut Run, may_end: bool) -> Result<Option<String>> {
    let is_free = run.phase().auto && run.state.status == Status::Playing && !run.has_moved();
    let Some(to) = run
        .phase()
        .only_next()
        .filter(|to| is_free && (may_end || *to != Next::End))
    else {
        return Ok(None);
    };
    if !run.might_pass()? {
        return Ok(None);
    }
    let seen = watch::catch_up(project, run)?;
    render::breach::tell(run, seen);
    run.evaluate()?.passed.then(|| open(run, to)).transpose()
}

/// The way on that `--to` names.
pub fn way_named(run: &Run, typed: &str) -> Result<Next> {
    let ways = &run.phase().next;
    ways.iter()
        .copied()
        .find(|way| text::same_name(run.game.name_of(*way), typed))
        .ok_or_else(|| match ways.len() {
            0 => anyhow!(
                "{} leads nowhere: it stands until a person's `finish`",
                run.state.phase_name
            ),
            _ => {
                let choices = text::choices(typed, ways.iter().map(|way| run.game.name_of(*way)));
                anyhow!(
                    "{} doesn't lead to `{typed}`; {choices}",
                    run.state.phase_name
                )
            }
        })
}
