use std::collections::BTreeSet;

use anyhow::{Context as _, Result, bail};

use super::{Answer, Args, Context, set};
use crate::base::{disk, text};
use crate::game::{self, Check, Game, GameDef, Library, Vars};
use crate::project::Project;
use crate::render;
use crate::run::{Event, Run, State};

pub fn run(context: &Context, args: &Args) -> Result<Answer> {
    let project = context.project;
    let library = Library::of_project(project.path(), crate::project::GAMES_FOLDER);
    let (source, def) = library.find(&args.text("game"))?.get()?;
    let given = args
        .all("set")
        .iter()
        .map(|pair| set::pair(pair))
        .collect::<Result<Vec<_>>>()?;
    let vars = vars(project, def, &given)?;
    let faults = game::lint(def, &vars, &crate::project::is_protected);
    anyhow::ensure!(faults.is_empty(), source.error(&faults));
    let game = game::playable(def, &vars)?;

    let _lock = project.store.lock()?;
    let earlier = project.store.peek()?;
    if let Some(live) = earlier.as_ref().filter(|state| !state.status.is_over()) {
        let mut live = Run::of(live.clone(), &project.store, |notes| project.tree(notes))?;
        live.event_key.clone_from(&context.event_key);
        if live.has_moved() && live.state.internal.revision == 1 {
            return Ok(Answer::done(format!("Started {}.", live.state.game)));
        }
        bail!(
            "a run is already under way: {}. Finish it first, or end it with {} or `phasegate abort`.",
            render::place(&live),
            render::slash(&live, "abort")
        );
    }

    let now = chrono::Utc::now();
    let unique = text::digest(format!("{now} {}", std::process::id()).as_bytes());
    let run_id = format!("{}-{unique:.6}", now.format("%Y%m%d-%H%M%S"));
    let mut lines = vec![format!("Started {}.", def.name)];
    lines.extend(pinned(def, &game, &vars));
    lines.extend(move_notes_aside(project, def, earlier.as_ref(), &run_id)?);
    earlier
        .iter()
        .try_for_each(|state| project.store.retire(state))?;

    let progress = context.progress("Looking at the checkout".to_owned());
    let tree = project.tree(game.notes);
    let sequence = earlier.map_or(0, |state| state.internal.sequence);
    let mut state = State::new(
        run_id,
        def.clone(),
        args.text("goal"),
        vars,
        tree.mark()?,
        sequence,
    );
    drop(progress);
    state.internal.slash_prefix = context.slash_prefix.to_owned();
    state.internal.wired = project.wired_settings().collect();
    state
        .internal
        .visit
        .entered_by
        .clone_from(&context.event_key);
    let mut run = Run::of(state, &project.store, |_| tree)?;
    run.record(Event::Start)
        .by(context.actor, &args.text("goal"));
    Answer::with_status(&mut run, &lines.join("\n"))
}

/// The vars that a run of this game would have here.
pub fn vars(project: &Project, def: &GameDef, given: &[(String, String)]) -> Result<Vars> {
    let mut manifest: Vars = project
        .config()?
        .vars
        .iter()
        .map(|(name, value)| (name.clone(), value.0.clone()))
        .collect();
    if manifest
        .get("test")
        .is_none_or(|test| test.trim().is_empty())
    {
        manifest.extend(
            game::detect_test_command(project.path())
                .map(|test| ("test".to_owned(), test.to_owned())),
        );
    }
    game::choose(def, &manifest, given)
}

/// The vars, less long defaults, and each command that the gates will run and that isn't `test` or `lint`.
fn pinned(def: &GameDef, game: &Game, vars: &Vars) -> Vec<String> {
    let criteria = game.phases.iter().flat_map(game::Phase::all_criteria);
    let commands: BTreeSet<_> = criteria
        .filter_map(|criterion| {
            if let Check::Command(command) = &criterion.check {
                Some(&command.line)
            } else {
                None
            }
        })
        .filter(|line| {
            !["test", "lint"]
                .iter()
                .any(|name| vars.get(*name) == Some(*line))
        })
        .collect();
    let default = |name: &str| {
        def.vars
            .get(name)
            .and_then(|var| var.default.as_ref())
            .map(|default| default.0.trim())
    };
    let vars = vars
        .iter()
        .filter(|(name, value)| value.len() < 30 || default(name) != Some(value));
    let vars = vars.map(|(name, value)| format!("  {name} = {value}"));
    vars.chain(
        commands
            .into_iter()
            .map(|line| format!("  runs: {}", text::clip(&text::one_line(line), 200))),
    )
    .collect()
}

/// Old notes would open the new run's gates.
fn move_notes_aside(
    project: &Project,
    def: &GameDef,
    earlier: Option<&State>,
    run_id: &str,
) -> Result<Option<String>> {
    let Some(notes) = def
        .notes_folder()
        .filter(|notes| !disk::list(&project.path().join(notes)).is_empty())
    else {
        return Ok(None);
    };
    let author = earlier.filter(|state| state.internal.definition.notes_folder() == Some(notes));
    let of_author = author
        .map(|state| project.store.archive(&state.run_id).join("notes"))
        .filter(|kept| !kept.exists());
    let kept = of_author.unwrap_or_else(|| project.store.archive(run_id).join("earlier-notes"));
    fs_err::create_dir_all(kept.parent().unwrap_or(&kept))?;
    fs_err::rename(project.path().join(notes), &kept)
        .context("the earlier notes can't be moved aside")?;
    Ok(Some(format!(
        "Moved the earlier notes in {notes}/ to {}/.",
        project.shown(&kept)
    )))
}
