//! The verbs that look back: `log`, `runs` and `report`.

use anyhow::{Result, bail};

use super::{Answer, Args, Context};
use crate::render::history;
use crate::render::write_up::WriteUp;
use crate::run::State;
use crate::run::journal::{self, Entry};

pub fn log(context: &Context, args: &Args) -> Result<Answer> {
    let (_, entries) = chosen(context, args)?;
    if args.has("json") {
        Answer::json(&entries)
    } else {
        Ok(Answer::done(history::journal(&entries)))
    }
}

pub fn runs(context: &Context, args: &Args) -> Result<Answer> {
    let runs = context.project.store.all_runs()?;
    match args.has("json") {
        true => Answer::json(&runs.iter().map(State::public).collect::<Result<Vec<_>>>()?),
        false => Ok(Answer::done(history::runs(&runs))),
    }
}

pub fn report(context: &Context, args: &Args) -> Result<Answer> {
    // A live run is written up as it stands now.
    if let Some(mut run) = context
        .project
        .open_run()?
        .filter(|run| run.state.status.is_active())
    {
        run.evaluate()?;
        run.save()?;
    }
    let (state, entries) = chosen(context, args)?;
    let write_up = WriteUp::new(&state, &entries);
    Ok(Answer::data(if args.has("html") {
        write_up.html()
    } else {
        write_up.markdown()
    }))
}

fn chosen(context: &Context, args: &Args) -> Result<(State, Vec<Entry>)> {
    let store = &context.project.store;
    let state = match args.word("run") {
        None => store
            .peek()?
            .map_or_else(
                || store.all_runs().map(|mut runs| runs.pop()),
                |state| Ok(Some(state)),
            )?
            .ok_or_else(|| context.project.no_run())?,
        Some(typed) => {
            let mut runs = store.all_runs()?;
            runs.retain(|run| run.run_id.starts_with(typed));
            match runs.len() {
                1 => runs.remove(0),
                0 => bail!("there is no run `{typed}`; `phasegate runs` lists them"),
                several => bail!(
                    "{several} runs have an id that starts with `{typed}`; `phasegate runs` lists them"
                ),
            }
        }
    };
    let entries = journal::read(store)
        .filter(|entry| entry.run_id == state.run_id)
        .collect();
    Ok((state, entries))
}
