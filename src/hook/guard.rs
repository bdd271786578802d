//! Keeps a person's verbs, and phasegate's own set-up, out of the agent's reach.

use super::{Call, Effect, Hook, Stance};
use crate::action::{Action, Invocation, WriteScope};
use crate::base::paths;
use crate::manifest::MANIFEST;
use crate::policy::Protected;
use crate::project::Project;
use crate::render;
use crate::verb::slash::{self, Typed};
use crate::verb::{VERBS, Who};

/// The verbs that rewrite protected files.
const SETUP: [&str; 4] = ["init", "uninstall", "new", "sync --apply"];

fn is_verb(command: &Invocation, verb: &str) -> bool {
    command.program == "phasegate"
        && command.matches(&format!("phasegate {verb}"))
        && !command
            .args
            .iter()
            .take_while(|arg| *arg != "--")
            .any(|arg| arg == "--help" || arg == "-h")
}

pub fn publishes(command: &Invocation) -> bool {
    command.matches("git commit") || command.matches("git push")
}

/// A game's scenarios are scripts, and the agent may have written them.
pub fn widen(actions: &mut Vec<Action>) {
    if actions
        .iter()
        .filter_map(Action::command)
        .any(|command| is_verb(command, "test"))
    {
        actions.push(Action::Unknown {
            what: "phasegate test".to_owned(),
        });
    }
}

/// Why the call is refused, if it would do what only a person may.
pub fn reach_for_a_persons_verb(project: &Project, actions: &[Action]) -> Option<String> {
    let hides_agent = || {
        actions
            .iter()
            .filter_map(Action::command)
            .any(|command| hides(command, project.host.marker_variable()))
    };
    actions.iter().find_map(|action| match action {
        Action::Command(command) if command.program == "phasegate" => own_verb(project, command, hides_agent()),
        Action::Prompt(text) => {
            let typed = Typed::from_prompt(text)?;
            let is_foreign = typed.prefix.is_empty() && project.host.is_foreign_command(project.path(), typed.name);
            slash::find(project, typed.name).filter(|command| command.is_a_persons() && !is_foreign).map(|command| {
                format!(
                    "/{} is a person's command, and counts only when a person types it.\nNext: ask the person.",
                    command.name
                )
            })
        }
        _ => None,
    })
}

fn own_verb(project: &Project, command: &Invocation, hides_agent: bool) -> Option<String> {
    if let Some(verb) = VERBS
        .iter()
        .find(|verb| verb.who == Who::Person && is_verb(command, verb.name))
    {
        return Some(verb.is_a_persons());
    }
    let in_run = || project.may_have_live_run();
    if is_verb(command, "hook")
        && (in_run() || project.config().is_ok_and(|config| config.budget.is_some()))
    {
        Some("`phasegate hook` is for the host alone: an event made up by the agent could pass for a person's word.\nNext: to see how a line is judged, use `phasegate explain '<line>'`; to try the rules, `phasegate lint`.".to_owned())
    } else if let Some(verb) = SETUP.iter().find(|verb| is_verb(command, verb) && in_run()) {
        Some(render::refusal::setup(verb))
    } else if hides_agent && in_run() {
        Some(format!(
            "This line runs phasegate without {}, so the agent would pass for a person.\nNext: run it plainly.",
            project.host.marker_variable()
        ))
    } else {
        None
    }
}

/// Whether the command takes from the environment what marks it as the agent's.
fn hides(command: &Invocation, marker: &str) -> bool {
    let names_it = || command.args.iter().any(|arg| arg.contains(marker));
    match command.program.as_str() {
        "env" => {
            names_it()
                || command.args.first().is_some_and(|first| {
                    ["-", "-i", "--ignore-environment"].contains(&first.as_str())
                })
        }
        "unset" | "export" | "declare" => names_it(),
        _ => false,
    }
}

pub fn writes_only_manifest(project: &Project, actions: &[Action]) -> bool {
    let mut written = actions.iter().filter_map(Action::written).peekable();
    written.peek().is_some() && written.all(|path| path == project.path().join(MANIFEST))
}

/// With no run to protect them, a change to the manifest or to our hooks is still the person's to allow.
pub fn ask_about_setup(hook: &mut Hook, call: &Call, actions: &[Action]) {
    let project = hook.project;
    let what = actions.iter().find_map(|action| match action {
        Action::Command(command) if is_verb(command, "uninstall") => {
            Some("phasegate's hooks".to_owned())
        }
        Action::Write { path, reach } if *reach != WriteScope::Folder => {
            let hits = |file: &std::path::Path| {
                let targets = [file.to_owned()]
                    .into_iter()
                    .chain(paths::link_target(project.path(), file));
                Protected(targets.collect()).is_hit(path, *reach)
            };
            let own = [
                project.path().join(MANIFEST),
                project.store.folder.clone(),
                project.store.second.clone(),
            ];
            let own = own
                .into_iter()
                .find(|file| hits(file))
                .map(|file| project.shown(&file));
            own.or_else(|| {
                let settings = project
                    .host
                    .settings_files(project.path())
                    .into_iter()
                    .find(|file| hits(file))?;
                rewires(project, call, &settings)
                    .then(|| format!("phasegate's hooks in {}", project.shown(&settings)))
            })
        }
        _ => None,
    });
    if let Some(what) = what {
        hook.reply.decide(
            Stance::Ask,
            format!("This changes {what}, and with that what the agent is held to. It is the person's to decide."),
        );
    }
}

fn rewires(project: &Project, call: &Call, settings: &std::path::Path) -> bool {
    let now = project.wiring(settings);
    let Effect::File(edit) = &call.effect else {
        return !now.ours.is_empty();
    };
    edit.edits(settings, "", false).iter().any(|edit| {
        let next = project.host.wiring(&edit.after);
        next.ours != now.ours
            || next.switches_all_off && !now.switches_all_off
            || next.switches_plugin_off && !now.switches_plugin_off
    })
}
