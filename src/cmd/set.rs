//! `phasegate set`: its arguments. The move itself is in `engine/moves/set.rs`.

use anyhow::Context as _;

use super::context::Context;
use crate::base::text;
use crate::engine::{Answer, Result, moves};

/// Change a var of the run
#[derive(clap::Args)]
#[command(after_help = "Examples:
  phasegate set test='cargo test --lib'
  phasegate set stakes=low repro=")]
pub struct Args {
    /// An empty value unsets the var
    #[arg(required = true, value_name = "VAR=VALUE", value_hint = clap::ValueHint::CommandString)]
    pairs: Vec<String>,
}

pub fn run(context: &Context, args: Args) -> Result<Answer> {
    context.answer(moves::set(&context.caller, pairs(&args.pairs)?))
}

pub fn pair(typed: &str) -> anyhow::Result<(String, String)> {
    let (name, value) = typed
        .split_once('=')
        .with_context(|| format!("`{typed}` is not of the form var=value"))?;
    Ok((name.trim().to_owned(), value.to_owned()))
}

/// A word that starts no pair belongs to the value before it, so `test=make check` needs no quotes.
fn pairs(words: &[String]) -> anyhow::Result<Vec<(String, String)>> {
    let mut pairs: Vec<(String, String)> = Vec::new();
    for word in words {
        let starts_pair = word
            .split_once('=')
            .is_some_and(|(name, _)| text::is_name(name));
        match pairs.last_mut() {
            Some((_, value)) if !starts_pair => value.extend([" ", word]),
            _ => pairs.push(pair(word)?),
        }
    }
    Ok(pairs)
}
