//! One of the host's settings files has changed, and is about to take effect.

use std::path::Path;

use anyhow::Result;

use super::{Hook, Stance};
use crate::base::paths;
use crate::render;

pub fn handle(hook: &mut Hook, file: &Path, as_plugin: bool) -> Result<()> {
    let Some(mut run) = hook.open_run()?.filter(|run| run.state.status.is_active()) else {
        return Ok(());
    };
    let file = paths::resolve_parent(hook.event.cwd, file);
    let (wiring, shown) = (hook.project.wiring(&file), hook.project.shown(&file));
    let was_wired = run.state.internal.wired.contains(&shown);
    if wiring.switches_all_off
        || was_wired && !wiring.switches_on
        || as_plugin && wiring.switches_plugin_off
    {
        let reason = format!(
            "{shown} would now switch phasegate's hooks off, and {}. This session keeps its hooks, but the next one won't have them unless the change is undone. To stop enforcing, a person can type {} or {}.",
            render::place(&run),
            render::slash(&run, "pause"),
            render::slash(&run, "abort")
        );
        hook.reply.for_person.push(reason.clone());
        hook.reply.decide(Stance::Block, reason);
    } else if wiring.switches_on {
        run.state.internal.wired.insert(shown);
    }
    hook.close_run(run)
}
