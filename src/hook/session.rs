//! A session or a subagent begins.

use anyhow::Result;

use super::{Hook, briefing, harness};

pub fn handle(hook: &mut Hook) -> Result<()> {
    if let Some(mut run) = hook.open_run()? {
        if run.state.status.is_over() {
            briefing::if_changed(hook, &mut run)?;
        } else {
            run.state
                .internal
                .wired
                .extend(hook.project.wired_settings());
            briefing::full(hook, &mut run)?;
        }
        hook.close_run(run)?;
    }
    harness::take_first_baseline(hook)
}
