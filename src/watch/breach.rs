//! A breach's life: raised by a watch, and over when its change is undone.

use std::collections::{HashMap, HashSet};

use crate::base::text;
use crate::checkout::{self, Hash};
use crate::project::Project;
use crate::run::{Breach, BreachKind, Event, Run};

/// Adds breaches to the run, and gives those that are new. A path keeps the content that it first had.
pub fn raise(run: &mut Run, mut found: Vec<Breach>) -> Vec<Breach> {
    let mut known: HashSet<_> = run
        .state
        .breaches
        .iter()
        .map(|breach| breach.path.clone())
        .collect();
    found.retain(|breach| known.insert(breach.path.clone()));
    if !found.is_empty() {
        run.state.breaches.extend(found.clone());
        note(run, Event::Breach, &found);
    }
    found
}

/// Drops the breaches that have been undone, and gives them.
pub fn review(project: &Project, run: &mut Run) -> Vec<Breach> {
    let mut guarded: Option<HashMap<String, Hash>> = None;
    let mut now = |breach: &Breach| match breach.kind {
        BreachKind::File => checkout::hash_file(&project.path().join(&breach.path)).map(Hash::hex),
        BreachKind::Commit => run.tree.head(),
        BreachKind::Protected => {
            let look = || {
                project
                    .guarded()
                    .files()
                    .map(|(path, hash)| (path.to_owned(), hash))
                    .collect()
            };
            guarded
                .get_or_insert_with(look)
                .get(&breach.path)
                .map(|hash| hash.hex())
        }
    };
    let undone: Vec<_> = run
        .state
        .breaches
        .extract_if(.., |breach| now(breach) == breach.before)
        .collect();
    if !undone.is_empty() {
        note(run, Event::Undone, &undone);
    }
    undone
}

fn note(run: &mut Run, event: Event, breaches: &[Breach]) {
    run.state.internal.revision += 1;
    run.record(event).note = Some(text::some_of(
        breaches.iter().map(|breach| &breach.path),
        20,
    ));
}
