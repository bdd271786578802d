//! Gates that can never open.

use super::resolve::STAND_IN;
use super::{Check, Criterion, Expect, FileTest, Game, GameDef, Phase, Since};
use crate::base::globs::{self, Globs};
use crate::base::source::Fault;

/// `game` is `def` resolved for lint, so their criteria stand in the same places.
pub fn find(def: &GameDef, game: &Game) -> Vec<Fault> {
    let mut faults = Vec::new();
    for (index, (phase, written)) in game.phases.iter().zip(&def.phase).enumerate() {
        let always = || {
            phase
                .criteria
                .iter()
                .zip(&written.criteria)
                .filter(|(_, def)| def.when.is_none())
                .map(|(criterion, _)| criterion)
        };
        for (position, criterion) in phase.criteria.iter().enumerate() {
            let clash = || {
                always()
                    .find(|other| contradicts(&criterion.check, &other.check))
                    .map(|other| {
                        (
                            "type",
                            format!("it can't hold together with \"{}\"", other.description),
                            "move one of them to another phase".to_owned(),
                        )
                    })
            };
            if let Some((key, why, help)) = obstacle(game, phase, criterion).or_else(clash) {
                let message = format!(
                    "deadlock: the gate of `{}` can never open: {why}",
                    phase.name
                );
                faults.push(
                    Fault::new(format!("phase/{index}/criteria/{position}/{key}"), message)
                        .help(help),
                );
            }
        }
        for command in phase
            .gated_commands
            .iter()
            .filter(|command| phase.deny_commands.contains(command))
        {
            let message = format!("`{command}` is gated, but `deny_commands` refuses it anyway");
            faults.push(Fault::new(format!("phase/{index}/gated_commands"), message));
        }
    }
    faults
}

/// The key at fault, why, and what would help.
fn obstacle(
    game: &Game,
    phase: &Phase,
    criterion: &Criterion,
) -> Option<(&'static str, String, String)> {
    let widen = |glob: &str| match &game.notes {
        Some(notes) => {
            format!("add \"{glob}\" to the phase's `write`, or keep the file in {notes}/")
        }
        None => format!("add \"{glob}\" to the phase's `write`"),
    };
    match &criterion.check {
        Check::File {
            test:
                FileTest::Lines {
                    least,
                    most: Some(most),
                },
            ..
        } if least > most => Some((
            "max_lines",
            format!("no file has {least} to {most} lines"),
            "swap the two bounds".to_owned(),
        )),
        Check::File { path, .. } if !can_write(game, phase, &Globs::new([path]), true) => Some((
            "path",
            format!("it needs {path}, which the phase can't write"),
            widen(path),
        )),
        Check::Changes {
            paths,
            since,
            wanted: true,
        } => {
            let wanted = paths.clone().unwrap_or_else(|| Globs::new(["**"]));
            let writers = if *since == Since::Run {
                &game.phases[..]
            } else {
                std::slice::from_ref(phase)
            };
            let why = format!(
                "it needs {}, which the phase can't write",
                criterion.check.wants()
            );
            let help = format!(
                "add \"{}\" to the phase's `write`",
                wanted.included().first()?
            );
            (!writers
                .iter()
                .any(|phase| can_write(game, phase, &wanted, false)))
            .then_some(("paths", why, help))
        }
        Check::AnyOf(parts) => {
            let obstacles: Option<Vec<_>> = parts
                .iter()
                .map(|part| obstacle(game, phase, part))
                .collect();
            obstacles?
                .into_iter()
                .next()
                .map(|(_, why, help)| ("criteria", format!("no alternative can hold; {why}"), help))
        }
        _ => None,
    }
}

fn contradicts(check: &Check, other: &Check) -> bool {
    match (check, other) {
        (Check::Command(a), Check::Command(b)) => {
            let opposed = matches!(
                (&a.expect, &b.expect),
                (
                    Expect::Exit { success: false, .. },
                    Expect::Exit { success: true, .. }
                )
            );
            opposed && a.line == b.line && a.inputs == b.inputs && !a.line.contains(STAND_IN)
        }
        (
            Check::Changes {
                paths,
                since,
                wanted: true,
            },
            _,
        ) => {
            *other
                == Check::Changes {
                    paths: paths.clone(),
                    since: *since,
                    wanted: false,
                }
        }
        _ => false,
    }
}

/// Whether some file is both wanted and writable, judged on examples made from the globs of each side.
fn can_write(game: &Game, phase: &Phase, wanted: &Globs, any_note: bool) -> bool {
    let named_notes = |notes: &&String| {
        any_note
            || wanted
                .included()
                .iter()
                .any(|glob| globs::is_within(globs::base(glob), notes))
    };
    let notes = game.notes.as_ref().filter(named_notes);
    let all: Vec<_> = wanted
        .included()
        .iter()
        .chain(phase.write.included())
        .cloned()
        .chain(notes.map(|notes| format!("{notes}/**")))
        .collect();
    let examples: Vec<_> = all
        .iter()
        .flat_map(|glob| examples(glob))
        .take(300)
        .collect();
    let folders = examples.iter().flat_map(|path| {
        [
            path.as_str(),
            path.rsplit_once('/').map_or("", |(folder, _)| folder),
        ]
    });
    let mut mixed = folders.flat_map(|folder| {
        examples
            .iter()
            .map(move |path| format!("{folder}/{}", path.rsplit('/').next().unwrap_or(path)))
    });
    let fits = |path: &str| {
        let protected = [".game-state", ".git", ".claude/games", "phasegate.toml"]
            .iter()
            .any(|kept| globs::is_within(path, kept));
        wanted.matches(path)
            && !protected
            && (phase.write.matches(path)
                || notes.is_some_and(|notes| globs::is_within(path, notes)))
    };
    let depends_on_unset_var = all.iter().any(|glob| glob.contains(STAND_IN));
    depends_on_unset_var
        || examples.iter().any(|path| fits(path))
        || mixed.any(|path| fits(path.trim_start_matches('/')))
}

/// Paths that a glob matches: one for each alternative in braces.
fn examples(glob: &str) -> Vec<String> {
    if let Some((before, rest)) = glob.rsplit_once('{')
        && let Some((choices, after)) = rest.split_once('}')
    {
        return choices
            .split(',')
            .flat_map(|choice| examples(&format!("{before}{choice}{after}")))
            .take(32)
            .collect();
    }
    if let Some((before, rest)) = glob.split_once('[')
        && let Some((class, after)) = rest.split_once(']')
    {
        let member = class
            .chars()
            .next()
            .filter(|first| !matches!(first, '!' | '^' | '['))
            .unwrap_or('~');
        return examples(&format!("{before}{member}{after}"));
    }
    vec![
        glob.replace("**/", "")
            .replace("**", "x")
            .replace(['*', '?'], "x"),
    ]
}
