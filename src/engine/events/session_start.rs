//! A session or a subagent begins, or has lost its context. It gets the full brief, except that
//! the default game waits until it changes code.

use super::context::Context;
use super::{briefing, budget_checks, by_default, elsewhere};
use crate::engine::at_work;
use crate::engine::error::Result;
use crate::engine::moves::default_game::Trigger;
use crate::run::Observation;

pub fn handle(context: &mut Context) -> Result<()> {
    let is_subagent = context.event.subagent.is_some();
    let trigger = if is_subagent {
        Trigger::Call
    } else {
        Trigger::Person
    };
    if let Some(mut transaction) = by_default::open_run(context, trigger)? {
        if transaction.status().is_over() {
            briefing::if_due(context, &mut transaction)?;
        } else {
            for settings in context.project.hooked_settings() {
                transaction.observe(Observation::HooksOn(settings))?;
            }
            if by_default::is_live(&transaction) {
                at_work::begin_session(context.project, context.event.session);
                briefing::forget(context, &mut transaction)?;
            } else {
                briefing::give(context, &mut transaction)?;
            }
        }
        context.commit(transaction)?;
    }
    elsewhere::tell_of_main_checkout(context);
    budget_checks::take_first_baseline(context)
}
