//! A whole game with its vars filled in, and finding its phases by name.

use anyhow::{Result, bail};

use super::phase::Phase;
use crate::base::text;

/// A game with its vars filled in. It has at least one phase, and every index in it is valid.
#[derive(Clone, Debug)]
pub struct Game {
    pub notes: Option<String>,
    pub phases: Vec<Phase>,
}

/// The index in `names` of the phase that was typed, by its name or by its number from 1.
pub fn find_phase(game: &str, names: &[&str], typed: &str) -> Result<usize> {
    if let Some(index) = names.iter().position(|name| text::same_name(name, typed)) {
        return Ok(index);
    }
    if let Ok(number) = typed.parse::<usize>()
        && (1..=names.len()).contains(&number)
    {
        return Ok(number - 1);
    }
    let choices = text::choices(typed, names.iter().copied());
    bail!("{game} has no phase `{typed}`; {choices}")
}
