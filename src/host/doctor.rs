//! `phasegate doctor`: why the hooks aren't firing, each failure with its remedy.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, ensure};
use serde_json::Value;

use super::install::{self, Place, SettingsFile};
use super::scenario::Stage;
use super::wiring::{self, Entry};
use crate::base::process;
use crate::base::{platform, text};
use crate::project::Project;
use crate::render::{self, history};
use crate::run::{Run, log};
use crate::verb::{Answer, Args, Context};

/// The oldest version whose hooks have been seen to do what we need.
const OLDEST_HOST: [u32; 3] = [2, 1, 216];

enum Finding {
    Ok(String),
    /// What was seen, and the remedy.
    Warn(String, String),
    Fail(String, String),
}

fn fail(seen: impl Into<String>, remedy: &str) -> Finding {
    Finding::Fail(seen.into(), remedy.to_owned())
}

pub fn run(context: &Context, _: &Args) -> Result<Answer> {
    let (project, mut findings, mut settings) = (context.project, vec![binary()], Vec::new());
    for path in project.host.settings_files(project.path()) {
        match SettingsFile::read(&path, &project.shown(&path)) {
            Ok(file) => settings.push((project.shown(&path), file.value)),
            Err(error) => findings.push(fail(
                format!("{error:#}"),
                "mend the file: Claude Code loads no hook from it",
            )),
        }
    }
    findings.extend([installed(&settings), switched_off(&settings)]);
    findings.extend(project.has_manifest().then(|| manifest(project)));
    findings.extend([state(project), host_version(), last_fired(project)]);
    findings.extend(
        installed_command(&settings).map(|entry| match refuses(&entry) {
            Ok(()) => Finding::Ok(
                "the installed command line refused an early Write in a scratch project".to_owned(),
            ),
            Err(error) => fail(
                format!("the installed command line did not refuse an early Write: {error:#}"),
                "see to the failures above, then run `phasegate sync --apply`",
            ),
        }),
    );
    let line = |finding: &Finding| match finding {
        Finding::Ok(seen) => format!("[ok]   {seen}"),
        Finding::Warn(seen, remedy) => format!("[warn] {seen}\n       Remedy: {remedy}."),
        Finding::Fail(seen, remedy) => format!("[fail] {seen}\n       Remedy: {remedy}."),
    };
    let is_sound = !findings
        .iter()
        .any(|finding| matches!(finding, Finding::Fail(..)));
    Ok(Answer::done(text::join(findings.iter().map(line), "\n")).done_if(is_sound))
}

fn version_of(program: &Path) -> String {
    let mut command = Command::new(program);
    command.arg("--version");
    process::run(command, None, Duration::from_secs(20))
        .map(|finished| text::one_line(&finished.output))
        .unwrap_or_default()
}

fn binary() -> Finding {
    let Some(path) = platform::find_on_path("phasegate") else {
        return fail(
            "phasegate is not on the PATH, so the hooks do nothing",
            "put the binary's folder, such as ~/.cargo/bin, on the PATH that Claude Code starts with",
        );
    };
    match version_of(&path) {
        version if version.ends_with(env!("CARGO_PKG_VERSION")) => {
            Finding::Ok(format!("{version} is on the PATH, at {}", path.display()))
        }
        other => Finding::Warn(
            format!(
                "the hooks run {}, which is another version: {other}",
                path.display()
            ),
            "install one version only".to_owned(),
        ),
    }
}

/// The local settings win over the project's, and those over the user's.
fn by_precedence(settings: &[(String, Value)]) -> impl Iterator<Item = &(String, Value)> {
    let is_local = |file: &&(String, Value)| file.0 == super::LOCAL_SETTINGS;
    settings
        .iter()
        .filter(is_local)
        .chain(settings.iter().filter(move |file| !is_local(file)))
}

fn has_plugin(settings: &[(String, Value)]) -> bool {
    by_precedence(settings).find_map(|(_, value)| wiring::plugin_switch(value)) == Some(true)
}

fn installed(settings: &[(String, Value)]) -> Finding {
    let wired = settings
        .iter()
        .filter(|(_, value)| wiring::entries(value).any(|entry| entry.is_ours()));
    let files = text::join(wired.map(|(shown, _)| shown), ", ");
    match (files.is_empty(), has_plugin(settings)) {
        (true, false) => fail(
            "no settings file has phasegate's hooks, and its plugin is not enabled",
            "run `phasegate init`",
        ),
        (true, true) => Finding::Ok("the hooks come from the plugin".to_owned()),
        (false, false) => Finding::Ok(format!("the hooks are in {files}")),
        (false, true) => fail(
            format!(
                "a double install: the hooks come from the plugin and from {files}, so each runs twice"
            ),
            "run `phasegate uninstall` (with --user for your own settings), or `claude plugin disable phasegate`",
        ),
    }
}

fn switched_off(settings: &[(String, Value)]) -> Finding {
    match by_precedence(settings).find(|(_, value)| value["disableAllHooks"].is_boolean()) {
        Some((shown, value)) if value["disableAllHooks"] == true => fail(
            format!("{shown} sets disableAllHooks, which silences every hook"),
            "remove that key",
        ),
        _ => Finding::Ok("hooks are not switched off".to_owned()),
    }
}

fn manifest(project: &Project) -> Finding {
    let is_wired = !project
        .wiring(&project.path().join(super::SETTINGS))
        .ours
        .is_empty();
    match install::drift(project, &Place::Project(project.path().to_owned())) {
        Err(error) => fail(
            format!("{error:#}"),
            "mend it, and check with `phasegate validate`",
        ),
        Ok(plan) if plan.changes.is_empty() => {
            Finding::Ok("the settings and stubs are in sync with phasegate.toml".to_owned())
        }
        Ok(_) if !is_wired => Finding::Ok("phasegate.toml loads".to_owned()),
        Ok(plan) => {
            let files = text::some_of(
                plan.changes
                    .iter()
                    .map(|change| project.shown(&change.path)),
                5,
            );
            fail(
                format!("drift from phasegate.toml in {files}"),
                "run `phasegate sync --apply`",
            )
        }
    }
}

fn state(project: &Project) -> Finding {
    let run = project.store.peek().and_then(|state| {
        state
            .map(|state| Run::of(state, &project.store, |notes| project.tree(notes)))
            .transpose()
    });
    match run {
        Ok(run) => Finding::Ok(run.map_or("there is no run".to_owned(), |run| render::place(&run))),
        Err(error) => fail(format!("{error:#}"), "run `phasegate abort`"),
    }
}

fn host_version() -> Finding {
    let Some(version) = platform::find_on_path("claude").map(|path| version_of(&path)) else {
        return Finding::Warn(
            "claude is not on the PATH, so its version is not known".to_owned(),
            "run this where you start Claude Code".to_owned(),
        );
    };
    let numbers: Vec<u32> = version
        .split(['.', ' ', '-'])
        .map_while(|part| part.parse().ok())
        .collect();
    let oldest = text::join(OLDEST_HOST.map(|number| number.to_string()), ".");
    match numbers.as_slice() {
        [] => Finding::Warn(
            format!("`claude --version` gave no version: {version}"),
            format!("make sure that it is {oldest} or later"),
        ),
        numbers if *numbers < OLDEST_HOST[..] => fail(
            format!("claude is {version}, older than {oldest}"),
            "run `claude update`",
        ),
        _ => Finding::Ok(format!("claude is {version}")),
    }
}

fn last_fired(project: &Project) -> Finding {
    match log::read(&project.store).last() {
        Some(record) => Finding::Ok(format!(
            "a hook last fired {} ago: {}",
            history::between(record.at, chrono::Utc::now()),
            record.event
        )),
        None => Finding::Warn(
            "no hook has fired here yet".to_owned(),
            "start Claude Code in this folder, trust it, and send a prompt".to_owned(),
        ),
    }
}

fn installed_command(settings: &[(String, Value)]) -> Option<Entry> {
    let of_plugin = if has_plugin(settings) {
        wiring::ours(false)
    } else {
        Vec::new()
    };
    let mut all = settings
        .iter()
        .flat_map(|(_, value)| wiring::entries(value))
        .chain(of_plugin);
    all.find(|entry| entry.event == "PreToolUse" && entry.is_ours())
}

fn refuses(entry: &Entry) -> Result<()> {
    let mut stage = Stage::new([("phasegate.toml", "")])?;
    stage.person("/game-start ulysses --set test=true")?;
    let args = if entry.hook["args"].is_null() {
        ""
    } else {
        " hook"
    };
    stage.hook_line = Some(format!(
        "{}{args}",
        entry.hook["command"].as_str().unwrap_or_default()
    ));
    ensure!(
        stage
            .write("src/early.txt", "")?
            .said
            .contains("reconnaissance")
            && !stage.path().join("src/early.txt").exists(),
        "it raised no objection"
    );
    Ok(())
}
