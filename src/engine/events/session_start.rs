//! A session or a subagent begins, or has lost its context. It gets the full brief.

use super::context::Context;
use super::{briefing, budget_checks, elsewhere};
use crate::engine::error::Result;
use crate::run::Observation;

pub fn handle(context: &mut Context) -> Result<()> {
    if let Some(mut transaction) = context.open_run()? {
        if transaction.status().is_over() {
            briefing::if_due(context, &mut transaction)?;
        } else {
            for settings in context.project.hooked_settings() {
                transaction.observe(Observation::HooksOn(settings))?;
            }
            briefing::give(context, &mut transaction)?;
        }
        context.commit(transaction)?;
    }
    elsewhere::tell_of_main_checkout(context);
    budget_checks::take_first_baseline(context)
}
