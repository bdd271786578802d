//! Finds what is wrong with a game before it is played.

use std::collections::HashSet;

use serde_json::Value;

use super::criterion_def::{Condition, CriterionDef};
use super::resolve::Resolver;
use super::{Game, GameDef, Next, Vars, deadlock, template};
use crate::base::source::Fault;
use crate::base::text;

/// The most phases in a game, and criteria in a phase.
const MAX_PARTS: usize = 200;

pub fn lint(def: &GameDef, vars: &Vars) -> Vec<Fault> {
    if def.phase.len() > MAX_PARTS
        || def
            .phase
            .iter()
            .any(|phase| phase.criteria.len() > MAX_PARTS)
    {
        return vec![Fault::new(
            "phase",
            format!("the limit is {MAX_PARTS} phases, each with {MAX_PARTS} criteria"),
        )];
    }
    let mut faults = Vec::new();
    names(def, &mut faults);
    slots(
        &def.var_names(),
        "phase",
        &serde_json::to_value(&def.phase).unwrap_or_default(),
        &mut faults,
    );
    for (index, phase) in def.phase.iter().enumerate() {
        criteria(
            def,
            &format!("phase/{index}/"),
            &phase.criteria,
            &mut faults,
        );
    }
    let mut resolver = Resolver::new(def, vars, true);
    let game = resolver.game();
    faults.extend(resolver.faults);
    // The shape of the game means little until each part of it has been understood.
    if faults.is_empty() {
        faults.extend(unreachable(&game));
        faults.extend(deadlock::find(def, &game));
    }
    faults
}

fn names(def: &GameDef, faults: &mut Vec<Fault>) {
    let vars = def
        .vars
        .keys()
        .map(|name| (format!("vars/{name}"), name.as_str()));
    for (at, name) in [
        ("name".to_owned(), def.name.as_str()),
        ("command".to_owned(), def.start_command()),
    ]
    .into_iter()
    .chain(vars)
    {
        if !text::is_name(name) && (at != "command" || def.command.is_some()) {
            faults.push(
                Fault::new(at, format!("`{name}` can't be a name"))
                    .help("use letters, digits, `-` and `_`"),
            );
        }
    }
    let reserved = |part: &str| matches!(part, "" | "." | ".." | ".git" | ".game-state");
    if def.notes_folder().is_some_and(|notes| {
        notes.split('/').any(reserved)
            || notes == ".claude"
            || notes.contains(['*', '{', '\\', ':'])
    }) {
        let help = "each start moves what is in it aside, so give it a folder of its own, such as \".my-game\"";
        faults.push(
            Fault::new("notes", "`notes` must be a plain folder inside the project").help(help),
        );
    }
    for (name, var) in &def.vars {
        if let Some(default) = var
            .default
            .as_ref()
            .filter(|default| !var.one_of.is_empty() && !var.one_of.contains(&default.0))
        {
            let help = text::choices(&default.0, var.one_of.iter().map(String::as_str));
            faults.push(
                Fault::new(
                    format!("vars/{name}/default"),
                    format!("the default `{}` is not in `one_of`", default.0),
                )
                .help(help),
            );
        }
    }
    let mut seen = HashSet::from(["end".to_owned(), String::new()]);
    for (index, phase) in def.phase.iter().enumerate() {
        if !seen.insert(phase.name.to_lowercase()) {
            let help = "each phase needs a name of its own, and `end` is taken";
            faults.push(
                Fault::new(
                    format!("phase/{index}/name"),
                    format!("a phase can't be named `{}` here", phase.name),
                )
                .help(help),
            );
        }
    }
}

fn undeclared(at: String, name: &str, declared: &[&str]) -> Fault {
    let help = match text::nearest(name, declared.iter().copied()) {
        Some(near) => format!("did you mean `{near}`?"),
        None if name == "goal" => {
            "the goal is no var: the model gets it with each brief".to_owned()
        }
        None => format!("declare it under [vars]: {name} = {{ default = \"…\" }}"),
    };
    Fault::new(at, format!("the var `{name}` is not declared")).help(help)
}

fn slots(declared: &[&str], at: &str, value: &Value, faults: &mut Vec<Fault>) {
    match value {
        Value::Array(items) => items
            .iter()
            .enumerate()
            .for_each(|(n, item)| slots(declared, &format!("{at}/{n}"), item, faults)),
        Value::Object(keys) => keys
            .iter()
            .for_each(|(key, item)| slots(declared, &format!("{at}/{key}"), item, faults)),
        Value::String(text) => {
            for slot in template::slots(text) {
                // Go templates and GitHub expressions use the same braces.
                let foreign =
                    matches!(slot.name, "end" | "else") || text[..slot.span.start].ends_with('$');
                if !declared.contains(&slot.name) {
                    faults
                        .extend((!foreign).then(|| undeclared(at.to_owned(), slot.name, declared)));
                } else if let Some(filter) = slot
                    .filter
                    .filter(|filter| !template::FILTERS.contains(filter))
                {
                    faults.push(
                        Fault::new(at, format!("there is no filter `{filter}`"))
                            .help(text::choices(filter, template::FILTERS)),
                    );
                }
            }
        }
        _ => {}
    }
}

fn criteria(game: &GameDef, at: &str, defs: &[CriterionDef], faults: &mut Vec<Fault>) {
    for (index, def) in defs.iter().enumerate() {
        let at = format!("{at}criteria/{index}/");
        let Ok(Value::Object(given)) = serde_json::to_value(def) else {
            continue;
        };
        let (kind, (required, allowed)) =
            (given["type"].as_str().unwrap_or_default(), def.kind.keys());
        let is_blank = |value: &Value| {
            value.as_str().is_some_and(|text| text.trim().is_empty())
                || value.as_array().is_some_and(Vec::is_empty)
        };
        for key in required
            .iter()
            .filter(|key| given.get(**key).is_none_or(is_blank))
        {
            faults.push(Fault::new(
                format!("{at}type"),
                format!("`{kind}` needs a value for `{key}`"),
            ));
        }
        for key in given.keys().filter(|key| !allowed.contains(&key.as_str())) {
            let help = text::choices(key, allowed.iter().copied());
            faults.push(
                Fault::new(
                    format!("{at}{key}"),
                    format!("`{kind}` takes no key `{key}`"),
                )
                .help(help),
            );
        }
        if def.id.is_some()
            && def.when.is_none()
            && defs[..index].iter().any(|earlier| earlier.id == def.id)
        {
            faults.push(Fault::new(
                format!("{at}id"),
                "another criterion of this gate has the same id",
            ));
        }
        for (name, condition) in def.when.iter().flatten() {
            conditions(game, format!("{at}when/{name}"), name, condition, faults);
        }
        criteria(
            game,
            &at,
            def.criteria.as_deref().unwrap_or_default(),
            faults,
        );
    }
}

fn conditions(
    game: &GameDef,
    at: String,
    name: &str,
    condition: &Condition,
    faults: &mut Vec<Fault>,
) {
    let declared = game.var_names();
    if !declared.contains(&name) {
        return faults.push(undeclared(at, name, &declared));
    }
    if let (Condition::OneOf(values), Some(var)) = (
        condition,
        game.vars.get(name).filter(|var| !var.one_of.is_empty()),
    ) {
        for value in values.iter().filter(|value| {
            !var.one_of
                .iter()
                .any(|allowed| allowed.eq_ignore_ascii_case(value))
        }) {
            let help = text::choices(value, var.one_of.iter().map(String::as_str));
            faults.push(Fault::new(&at, format!("`{name}` is never `{value}`")).help(help));
        }
    }
}

fn unreachable(game: &Game) -> Vec<Fault> {
    let (mut reached, mut open) = (HashSet::from([0]), vec![0]);
    while let Some(phase) = open.pop().map(|index| &game.phases[index]) {
        let ahead = phase.next.iter().filter_map(|next| {
            if let Next::Phase(index) = next {
                Some(index)
            } else {
                None
            }
        });
        open.extend(
            ahead
                .chain(&phase.back)
                .filter(|index| reached.insert(**index)),
        );
    }
    let fault = |index: usize| {
        let name = &game.phases[index].name;
        Fault::new(
            format!("phase/{index}/name"),
            format!("phase `{name}` is unreachable"),
        )
        .help(format!(
            "add \"{name}\" to another phase's `next`, or remove it"
        ))
    };
    (0..game.phases.len())
        .filter(|index| !reached.contains(index))
        .map(fault)
        .collect()
}
