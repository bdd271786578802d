//! `init`, `uninstall` and `sync`. All that is to change is worked out before any file is written.

mod import;
mod merge;
mod plan;
mod settings_file;

use anyhow::{Context as _, Result, ensure};

use super::{LOCAL_SETTINGS, user_folder};
use crate::base::disk;
use crate::base::source::Source;
use crate::game::{self, Library};
use crate::manifest::{MANIFEST, Manifest};
use crate::project::Project;
use crate::verb::{Answer, Args, Context};
pub use plan::{Place, Plan};
pub use settings_file::SettingsFile;

const TEMPLATE: &str = include_str!("phasegate.toml");

fn place(context: &Context, args: &Args) -> Result<Place> {
    Ok(match () {
        () if args.has("user") => Place::User(
            user_folder().context("there is no home folder; set HOME or CLAUDE_CONFIG_DIR")?,
        ),
        () if args.has("plugin") => Place::Plugin(context.project.path().to_owned()),
        () => Place::Project(context.project.path().to_owned()),
    })
}

pub fn init(context: &Context, args: &Args) -> Result<Answer> {
    context.keep_agent_out_of_run("init")?;
    let (project, place) = (context.project, place(context, args)?);
    let mut plan = Plan::new(project);
    if args.has("user") {
        ensure!(
            !args.has("from"),
            "--from imports into a project's phasegate.toml, so it can't go with --user"
        );
        plan.install(
            &place,
            &Library::bundled(),
            &Manifest::default(),
            args.has("statusline"),
        )?;
    } else {
        let mut manifest = Manifest::source(project.path())?.unwrap_or(Source {
            name: MANIFEST.to_owned(),
            text: TEMPLATE.to_owned(),
        });
        if let Some(file) = args.word("from") {
            let imported = import::hooks(
                project,
                &context.cwd.join(file),
                &Manifest::parse(&manifest)?,
                &mut plan.remarks,
            )?;
            manifest.text += &imported;
        }
        let config = Manifest::parse(&manifest)?;
        plan.set(project.path().join(MANIFEST), Some(manifest.text), "")?;
        plan.install(
            &place,
            &Library::of_project(project.path(), crate::project::GAMES_FOLDER),
            &config,
            args.has("statusline"),
        )?;
        let test = config
            .vars
            .get("test")
            .map(|test| test.0.as_str())
            .or_else(|| game::detect_test_command(project.path()));
        plan.remarks.push(match test {
            Some(test) => format!(
                "The test command is `{test}`. To change it, set `test` under [vars] in {MANIFEST}."
            ),
            None => format!("No test command was found. Set `test` under [vars] in {MANIFEST}."),
        });
    }
    if crate::base::platform::find_on_path("phasegate").is_none() {
        plan.remarks.push(
            "phasegate is not on the PATH, so the hooks will do nothing until it is.".to_owned(),
        );
    }
    let said = apply(project, &place, plan, "Everything was in place already.")?;
    Ok(Answer::done(format!(
        "{said}\nNext: start Claude Code and type /ulysses-protocol <what is wrong>. `phasegate games` lists the other games."
    )))
}

pub fn uninstall(context: &Context, args: &Args) -> Result<Answer> {
    context.keep_agent_out_of_run("uninstall")?;
    let (project, mut plan) = (context.project, Plan::new(context.project));
    plan.remove(&place(context, args)?)?;
    if project.has_manifest() && !args.has("user") {
        plan.remarks.push(format!(
            "{MANIFEST}, your games and .game-state/ are yours, and were left as they are."
        ));
    }
    if project.may_have_live_run() {
        plan.remarks
            .push("A run is still under way here. `phasegate abort` ends it.".to_owned());
    }
    plan.apply("Nothing of phasegate's was installed there.")
        .map(Answer::done)
}

pub fn sync(context: &Context, args: &Args) -> Result<Answer> {
    ensure!(
        !(args.has("apply") && args.has("check")),
        "give either --apply or --check"
    );
    let (project, place) = (context.project, place(context, args)?);
    ensure!(
        project.has_manifest() || args.has("plugin"),
        "there is no {MANIFEST} in {}; run `phasegate init`",
        project.path().display()
    );
    if args.has("apply") {
        context.keep_agent_out_of_run("sync --apply")?;
        return apply(
            project,
            &place,
            wanted(project, &place)?,
            "Everything is in sync.",
        )
        .map(Answer::done);
    }
    let plan = drift(project, &place)?;
    let remedy = format!(
        "Run `phasegate sync --apply{}` to bring them in line.",
        if args.has("plugin") { " --plugin" } else { "" }
    );
    Ok(match plan.diff() {
        diff if diff.is_empty() => Answer::done("Everything is in sync."),
        diff => Answer::done(format!(
            "{diff}These files have drifted from {MANIFEST}. {remedy}"
        ))
        .done_if(false),
    })
}

fn wanted<'a>(project: &'a Project, place: &Place) -> Result<Plan<'a>> {
    let (mut plan, library) = (
        Plan::new(project),
        Library::of_project(project.path(), crate::project::GAMES_FOLDER),
    );
    // The stub of a game that doesn't load would be taken for one that is no longer wanted.
    library
        .games()
        .iter()
        .try_for_each(|file| file.get().map(drop))?;
    plan.install(place, &library, project.config()?, false)?;
    Ok(plan)
}

/// The local settings are in no repository, so a fresh clone is right to lack them.
pub fn drift<'a>(project: &'a Project, place: &Place) -> Result<Plan<'a>> {
    let mut plan = wanted(project, place)?;
    plan.changes
        .retain(|change| !change.path.ends_with(LOCAL_SETTINGS) || change.path.exists());
    Ok(plan)
}

fn apply(project: &Project, place: &Place, plan: Plan, if_nothing: &str) -> Result<String> {
    let said = plan.apply(if_nothing)?;
    if let (Place::Project(_), Some(git)) = (
        place,
        project
            .root
            .git
            .as_ref()
            .filter(|git| !git.ignores(LOCAL_SETTINGS)),
    ) {
        let (exclude, line) = (
            git.common_folder().join("info/exclude"),
            format!("**/{LOCAL_SETTINGS}\n"),
        );
        let old = disk::optional(disk::read(&exclude))?.unwrap_or_default();
        if memchr::memmem::find(&old, line.as_bytes()).is_none() {
            let gap = if old.last().is_some_and(|last| *last != b'\n') {
                "\n"
            } else {
                ""
            };
            disk::rewrite(&exclude, &[&old, gap.as_bytes(), line.as_bytes()].concat())?;
        }
    }
    Ok(said)
}
