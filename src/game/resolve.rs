//! From a definition and its vars to a game that can be played.

use std::collections::{BTreeSet, HashMap};
use std::str::FromStr;
use std::time::Duration;

use super::def::PhaseDef;
use super::{Game, GameDef, Next, Phase, Vars, template};
use crate::base::globs::Globs;
use crate::base::scalar::{Scalar, Strings, duration};
use crate::base::source::Fault;
use crate::base::text;

#[derive(Debug)]
pub enum Unresolved {
    /// Vars that an applicable criterion or a phase needs, and that aren't set.
    Needs(BTreeSet<String>),
    Faults(Vec<Fault>),
}

pub fn resolve(def: &GameDef, vars: &Vars) -> Result<Game, Unresolved> {
    let mut resolver = Resolver::new(def, vars, false);
    let game = resolver.game();
    match resolver {
        Resolver { needs, .. } if !needs.is_empty() => Err(Unresolved::Needs(needs)),
        Resolver { faults, .. } if !faults.is_empty() => Err(Unresolved::Faults(faults)),
        _ => Ok(game),
    }
}

/// The game with every criterion that it may have, for a picture of it.
pub fn outline(def: &GameDef, vars: &Vars) -> Result<Game, Vec<Fault>> {
    let mut resolver = Resolver::new(def, vars, true);
    let game = resolver.game();
    if resolver.faults.is_empty() {
        Ok(game)
    } else {
        Err(resolver.faults)
    }
}

/// What an unset var stands for while a game is linted: it is a fair number, duration, glob and pattern.
pub const STAND_IN: &str = "100001";

pub struct Resolver<'a> {
    pub def: &'a GameDef,
    pub vars: &'a Vars,
    names: Vec<&'a str>,
    phase_numbers: HashMap<&'a str, usize>,
    /// Every criterion is taken, whatever its `when`, and globs and patterns are tried.
    pub linting: bool,
    pub faults: Vec<Fault>,
    needs: BTreeSet<String>,
}

impl<'a> Resolver<'a> {
    pub fn new(def: &'a GameDef, vars: &'a Vars, linting: bool) -> Self {
        let phase_numbers = def
            .phase
            .iter()
            .enumerate()
            .map(|(index, phase)| (phase.name.as_str(), index))
            .collect();
        Self {
            def,
            vars,
            names: def.var_names(),
            phase_numbers,
            linting,
            faults: Vec::new(),
            needs: BTreeSet::new(),
        }
    }

    pub fn game(&mut self) -> Game {
        let def = self.def;
        if def.phase.is_empty() {
            self.faults
                .push(Fault::new("phase", "a game needs at least one [[phase]]"));
        }
        let stop_holds = self
            .number("", "stop_holds", def.stop_holds.as_ref())
            .unwrap_or(1);
        let phases = def
            .phase
            .iter()
            .enumerate()
            .map(|(index, phase)| self.phase(index, phase, stop_holds))
            .collect();
        Game {
            name: def.name.clone(),
            notes: def.notes_folder().map(str::to_owned),
            phases,
        }
    }

    fn phase(&mut self, index: usize, def: &PhaseDef, stop_holds: u32) -> Phase {
        let at = format!("phase/{index}/");
        let following = if index + 1 < self.def.phase.len() {
            Next::Phase(index + 1)
        } else {
            Next::End
        };
        let limits = def.limits.clone().unwrap_or_default();
        let next = |resolver: &mut Self, (position, name): (usize, &String)| match name.as_str() {
            "end" => Some(Next::End),
            name => resolver
                .phase_number(format!("{at}next/{position}"), name)
                .map(Next::Phase),
        };
        Phase {
            name: def.name.clone(),
            brief: self.prose(def.brief.trim()),
            write: self
                .globs(&at, "write", def.write.as_ref())
                .unwrap_or_else(|| Globs::new(["**"])),
            deny_commands: self.list(&def.deny_commands),
            deny_tools: self
                .globs(&at, "deny_tools", Some(&def.deny_tools))
                .map(|_| self.list(&def.deny_tools))
                .unwrap_or_default(),
            gated_commands: self.list(&def.gated_commands),
            unknown: def.unknown,
            auto: def.auto,
            next: match &def.next {
                Some(names) => names
                    .iter()
                    .enumerate()
                    .filter_map(|named| next(self, named))
                    .collect(),
                None => vec![following],
            },
            back: def
                .back
                .iter()
                .enumerate()
                .filter_map(|(n, name)| self.phase_number(format!("{at}back/{n}"), name))
                .collect(),
            attempts: self.positive(&at, "limits/attempts", limits.attempts.as_ref()),
            time: self.time_limit(&at, limits.time.as_ref()),
            stop_holds: self
                .number(&at, "stop_holds", def.stop_holds.as_ref())
                .unwrap_or(stop_holds),
            criteria: self.criteria(&at, &def.criteria, &mut HashMap::new()),
        }
    }

    fn phase_number(&mut self, at: String, name: &str) -> Option<usize> {
        let found = self.phase_numbers.get(name).copied();
        if found.is_none() && self.faults.len() < 100 {
            let names = self
                .def
                .phase
                .iter()
                .map(|phase| phase.name.as_str())
                .chain(at.contains("/next/").then_some("end"));
            self.faults.push(
                Fault::new(at, format!("there is no phase `{name}`"))
                    .help(text::choices(name, names)),
            );
        }
        found
    }

    fn time_limit(&mut self, at: &str, limit: Option<&Scalar>) -> Option<Duration> {
        if !self.optional(limit)?.ends_with('%') {
            return self.duration(at, "limits/time", limit);
        }
        let percent = |text: &str| {
            text.trim_end_matches('%')
                .trim()
                .parse::<f64>()
                .ok()
                .filter(|n| (0.001..=1000.0).contains(n))
        };
        let share = self.parsed(at, "limits/time", limit, "a share such as 25%", percent)? / 100.0;
        let budget = Scalar("{{budget}}".to_owned());
        // A number alone could as well be minutes or hours.
        let with_unit = |text: &str| duration(text).filter(|_| text.ends_with(char::is_alphabetic));
        Some(
            self.parsed(
                at,
                "limits/time",
                Some(&budget),
                "a duration such as 90m or 2h",
                with_unit,
            )?
            .mul_f64(share),
        )
    }

    fn fill(&self, text: &str, mut unset: impl FnMut(&str) -> &'static str) -> String {
        template::fill(text, |name| {
            self.names.contains(&name).then(|| {
                self.vars
                    .get(name)
                    .map_or_else(|| unset(name), String::as_str)
            })
        })
    }

    /// Text for reading, which can do without a var.
    pub fn prose(&self, text: &str) -> String {
        self.fill(text, |_| "(not set)")
    }

    /// Text that needs all of its vars.
    pub fn text(&mut self, text: &str) -> String {
        let mut needs = std::mem::take(&mut self.needs);
        let filled = self.fill(text, |name| {
            needs.insert(name.to_owned());
            STAND_IN
        });
        self.needs = needs;
        filled
    }

    fn is_unset(&self, text: &str) -> bool {
        template::sole_var(text)
            .is_some_and(|name| self.names.contains(&name) && !self.vars.contains_key(name))
    }

    /// An optional key that is just an unset var is left out.
    fn optional(&mut self, value: Option<&Scalar>) -> Option<String> {
        value
            .filter(|value| !self.is_unset(&value.0))
            .map(|value| self.text(&value.0))
    }

    /// An item that is just a var stands for all the items in it, which may be none.
    pub fn list(&mut self, items: &[String]) -> Vec<String> {
        let mut list = Vec::new();
        for item in items {
            let (sign, rest) = item.split_at(usize::from(item.starts_with('!')));
            match template::sole_var(rest) {
                None => list.push(self.text(item)),
                Some(_) if self.is_unset(rest) => {}
                Some(_) => list.extend(
                    template::split_list(&self.text(rest)).map(|part| format!("{sign}{part}")),
                ),
            }
        }
        list
    }

    pub fn globs(&mut self, at: &str, key: &str, items: Option<&Strings>) -> Option<Globs> {
        let items = items?;
        for (position, item) in items
            .iter()
            .enumerate()
            .filter(|_| self.linting)
            .collect::<Vec<_>>()
        {
            for glob in self.list(std::slice::from_ref(item)) {
                self.lint_path(format!("{at}{key}/{position}"), &glob);
            }
        }
        Some(Globs::new(self.list(items)))
    }

    pub fn lint_path(&mut self, at: String, glob: &str) {
        let outside = glob
            .split('/')
            .any(|part| part == "..")
            .then(|| format!("`{glob}` leaves the project"));
        self.faults.extend(
            crate::base::globs::fault(glob)
                .or(outside)
                .map(|message| Fault::new(at, message)),
        );
    }

    pub fn parsed<T>(
        &mut self,
        at: &str,
        key: &str,
        value: Option<&Scalar>,
        kind: &str,
        parse: impl Fn(&str) -> Option<T>,
    ) -> Option<T> {
        let text = self.optional(value)?;
        let parsed = parse(text.trim());
        if parsed.is_none() {
            let from = value
                .and_then(|value| template::slots(&value.0).next())
                .map(|slot| format!(", from the var `{}`,", slot.name));
            self.faults.push(Fault::new(
                format!("{at}{key}"),
                format!("`{text}`{} is not {kind}", from.unwrap_or_default()),
            ));
        }
        parsed
    }

    pub fn number<T: FromStr>(&mut self, at: &str, key: &str, value: Option<&Scalar>) -> Option<T> {
        self.parsed(at, key, value, "a whole number", |text| text.parse().ok())
    }

    pub fn positive(&mut self, at: &str, key: &str, value: Option<&Scalar>) -> Option<u32> {
        self.parsed(at, key, value, "a whole number above 0", |text| {
            text.parse().ok().filter(|number| *number > 0)
        })
    }

    pub fn duration(&mut self, at: &str, key: &str, value: Option<&Scalar>) -> Option<Duration> {
        self.parsed(
            at,
            key,
            value,
            "a duration such as 30s, 10m or 2h",
            duration,
        )
    }
}
