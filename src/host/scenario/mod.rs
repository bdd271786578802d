//! `test` and `demo`: scenarios played in a scratch project, through real hook processes.

mod def;
mod stage;

use anyhow::{Context as _, Result, ensure};

use crate::base::source::Source;
use crate::base::{disk, text};
use crate::game::{GameFile, Library, Origin};
use crate::manifest::MANIFEST;
use crate::project::GAMES_FOLDER;
use crate::verb::{Answer, Args, Context};
pub use def::Scenarios;
use def::{Deed, Script, Step};
use stage::Outcome;
pub use stage::Stage;

pub fn test(context: &Context, args: &Args) -> Result<Answer> {
    let library = Library::of_project(context.project.path(), crate::project::GAMES_FOLDER);
    let games = args.word("game").map_or_else(
        || Ok(library.games().iter().collect()),
        |name| library.find(name).map(|game| vec![game]),
    )?;
    let (mut played, mut failed) = (0, 0);
    for game in games {
        let Some(scripts) = scripts(game)? else {
            ensure!(
                !args.has("game"),
                "{} has no scenarios; they go in {GAMES_FOLDER}/{0}.scenarios.toml",
                game.name
            );
            (context.say)(&format!("[warn] {}: no scenarios", game.name));
            continue;
        };
        for script in scripts {
            let result = play(game, &script, &|_, _| {});
            (played, failed) = (played + 1, failed + usize::from(result.is_err()));
            (context.say)(&match result {
                Ok(()) => format!("[ok]   {}: {}", game.name, script.name),
                Err(error) => {
                    format!(
                        "[fail] {}: {}\n{}",
                        game.name,
                        script.name,
                        text::indent(&format!("{error:#}"), 7)
                    )
                }
            });
        }
    }
    Ok(Answer::done(format!(
        "{} played, {failed} failed.",
        text::count(played, "scenario")
    ))
    .done_if(failed == 0))
}

/// Plays a game's first scenario aloud.
pub fn demo(context: &Context, args: &Args) -> Result<Answer> {
    let library = if args.has("game") {
        Library::of_project(context.project.path(), crate::project::GAMES_FOLDER)
    } else {
        Library::bundled()
    };
    let game = library.find(args.word("game").unwrap_or("ulysses"))?;
    let script = scripts(game)?
        .and_then(|scripts| scripts.into_iter().next())
        .with_context(|| format!("{} has no scenarios", game.name))?;
    (context.say)(
        "A scripted agent works on a scratch project. Each step goes through `phasegate hook`, as under Claude Code.",
    );
    play(game, &script, &|deed, outcome| {
        (context.say)(&format!("\n> {deed}{}", outcome.verdict.mark()));
        if !outcome.shown.trim().is_empty() {
            (context.say)(&text::indent(outcome.shown.trim(), 4));
        }
    })?;
    Ok(Answer::done(
        "\nThat was the whole run. To use phasegate in a project of your own, run `phasegate init` there.",
    ))
}

fn scripts(game: &GameFile) -> Result<Option<Vec<Script>>> {
    game.get()?;
    let read = |source: Source| {
        source
            .parse::<Scenarios>()?
            .scripts()
            .map_err(|fault| source.error(&[fault]))
    };
    Ok(game.scenarios()?.map(read).transpose()?)
}

fn play(game: &GameFile, script: &Script, show: &dyn Fn(&Deed, &Outcome)) -> Result<()> {
    let mut files = script.files.clone();
    files.entry(MANIFEST.to_owned()).or_default();
    if let Origin::Project(path) = &game.origin {
        // A game may name files that are kept beside it, such as a schema.
        for file in disk::list(path.parent().unwrap_or(path))
            .into_iter()
            .filter(|file| file.is_file())
        {
            files.insert(
                format!(
                    "{GAMES_FOLDER}/{}",
                    file.file_name().unwrap_or_default().display()
                ),
                disk::read_text(&file)?,
            );
        }
    }
    let mut stage = Stage::new(
        files
            .iter()
            .map(|(path, content)| (path.as_str(), content.as_str())),
    )?;
    stage.set_vars(&script.vars)?;
    let start = Deed::Person(
        format!("/{} {}", game.get()?.1.start_command(), script.goal)
            .trim_end()
            .to_owned(),
    );
    let started = stage.act(&start)?;
    show(&start, &started);
    ensure!(
        stage.state()?.is_some(),
        "the game did not start: {}",
        started.said
    );
    for ((deed, step), number) in script.steps.iter().zip(1..) {
        let outcome = stage.act(deed)?;
        show(deed, &outcome);
        expect(step, &outcome, &stage).with_context(|| format!("step {number}, {deed}"))?;
    }
    Ok(())
}

fn expect(step: &Step, outcome: &Outcome, stage: &Stage) -> Result<()> {
    let state = stage.state()?.context("the run is gone")?;
    let differs = |what: &str, wanted: Option<String>, seen: String| {
        wanted
            .filter(|wanted| *wanted != seen)
            .map(|wanted| format!("expected {what} {wanted}, and got {seen}"))
    };
    let faults = [
        differs(
            "the verdict",
            Some(step.verdict.word().to_owned()),
            outcome.verdict.word().to_owned(),
        ),
        differs(
            "exit",
            step.exit.map(|code| code.to_string()),
            outcome
                .exit
                .map_or("none".to_owned(), |code| code.to_string()),
        ),
        differs("the phase", step.phase.clone(), state.phase_name),
        differs(
            "the status",
            step.status.map(|status| status.word().to_owned()),
            state.status.word().to_owned(),
        ),
        step.says
            .as_ref()
            .filter(|words| !outcome.said.contains(*words))
            .map(|words| format!("expected to be told \"{words}\"")),
    ];
    let faults = text::join(faults.into_iter().flatten(), "; ");
    ensure!(
        faults.is_empty(),
        "{faults}\n{}",
        text::indent(outcome.said.trim(), 2)
    );
    Ok(())
}
