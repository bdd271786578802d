//! `phasegate test` plays a game's scenarios, each in a scratch project.

use anyhow::anyhow;

use super::context::Context;
use super::scenario;
use crate::base::text;
use crate::engine::{Answer, Result};

/// Play the scenarios that are kept beside a game
#[derive(clap::Args)]
#[command(after_help = "Examples:
  phasegate test
  phasegate test review")]
pub struct Args {
    /// The default is every game
    game: Option<String>,
}

pub fn run(context: &Context, args: Args) -> Result<Answer> {
    let library = context.project().library();
    let games = match &args.game {
        Some(name) => std::slice::from_ref(library.find(name)?),
        None => library.games(),
    };
    let mut played = 0;
    let mut failed = 0;
    for game in games {
        let name = &game.name;
        let Some(scripts) = scenario::scripts(game)? else {
            if args.game.is_some() {
                let folder = context.project().games_folder();
                return Err(anyhow!(
                    "{name} has no scenarios; they go in {folder}/{name}.scenarios.toml"
                )
                .into());
            }
            (context.say)(&format!("[warn] {name}: no scenarios"));
            continue;
        };
        for script in scripts {
            played += 1;
            match scenario::play(game, &script, &|_, _| {}) {
                Ok(()) => (context.say)(&format!("[ok]   {name}: {}", script.name)),
                Err(error) => {
                    failed += 1;
                    let cause = text::indent(&format!("{error:#}"), 7);
                    (context.say)(&format!("[fail] {name}: {}\n{cause}", script.name));
                }
            }
        }
    }
    let summary = format!(
        "{} played, {failed} failed.",
        text::count(played, "scenario")
    );
    Ok(Answer::text(summary).with_success(failed == 0))
}
