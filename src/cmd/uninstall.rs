//! `phasegate uninstall` takes our hooks and commands out of the agents' files, and leaves the rest.

use super::agents;
use super::context::Context;
use crate::base::names::MANIFEST;
use crate::engine::{Answer, Result};
use crate::host::{Adapter, Place, Plan, registry};
use crate::manifest::Manifest;

/// Take out what init put in the agents' settings
#[derive(clap::Args)]
#[command(after_help = "Examples:
  phasegate uninstall
  phasegate uninstall --agent gemini")]
pub struct Args {
    /// Only for this agent: claude, codex, gemini or copilot. It may be repeated
    #[arg(long = "agent", value_name = "NAME", value_delimiter = ',', value_parser = registry::named)]
    agents: Vec<&'static dyn Adapter>,
    /// In your own settings, for every project
    #[arg(long)]
    user: bool,
}

pub fn run(context: &Context, args: Args) -> Result<Answer> {
    context.caller.ensure_may_set_up("uninstall")?;
    let project = context.project();
    let place = agents::place(args.user)?;
    let mut plan = Plan::new(project.root());
    // A broken manifest mustn't keep anyone from leaving.
    let recorded = project
        .manifest()
        .and_then(agents::recorded)
        .ok()
        .filter(|_| place == Place::Project);
    let set_up = agents::union(
        &recorded.unwrap_or_else(|| vec![registry::default()]),
        &agents::installed(project, place),
    );
    let leaving = if args.agents.is_empty() {
        &set_up
    } else {
        &args.agents
    };
    for agent in agents::union(leaving, &[]) {
        agent.install(&mut plan, place, None)?;
    }

    let mut staying = agents::names(&set_up);
    staying.retain(|name| !agents::names(leaving).contains(name));
    if place == Place::Project
        && let Some(source) = Manifest::source(project.path()).ok().flatten()
    {
        if staying.is_empty() {
            plan.remark(format!(
                "{MANIFEST}, your games and .game-state/ are yours, and were left as they are."
            ));
        } else {
            plan.set(
                project.path().join(MANIFEST),
                Some(agents::with_recorded(&source.text, &staying)?),
                "",
            )?;
        }
    }
    if staying.is_empty() && project.may_have_live_run() {
        plan.remark("A run is still under way here. `phasegate abort` ends it.");
    }
    Ok(Answer::text(
        plan.apply("Nothing of phasegate's was installed there.")?,
    ))
}
