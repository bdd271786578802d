//! A settings file has changed, and is about to take effect.
//!
//! During a run, a change that would switch our hooks off is held back. That keeps the hooks for
//! this session only, since the file stays as it was changed.

use std::path::Path;

use super::context::Context;
use crate::base::paths;
use crate::engine::error::Result;
use crate::engine::message::Message;
use crate::engine::outcome::Decision;
use crate::run::Observation;

pub fn handle(context: &mut Context, file: &Path, as_plugin: bool) -> Result<()> {
    let Some(mut transaction) = context.open_active_run()? else {
        return Ok(());
    };
    let file = paths::resolve_parent(context.event.cwd, file);
    let settings = context.project.hook_settings(&file);
    let file = context.project.display(&file);

    let drops_our_hooks = transaction.run().had_hooks_in(&file) && !settings.switches_on;
    let drops_our_plugin = as_plugin && settings.switches_plugin_off;
    if settings.switches_all_off || drops_our_hooks || drops_our_plugin {
        let reason = Message::HooksSwitchedOff {
            file,
            position: transaction.position(),
        };
        context.outcome.tell_person(reason.clone());
        context.outcome.decide(Decision::Block, reason);
    } else if settings.switches_on {
        transaction.observe(Observation::HooksOn(file))?;
    }
    context.commit(transaction)
}
