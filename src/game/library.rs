//! The games there are: a project's own, and those compiled in.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};

use super::GameDef;
use crate::base::source::{LoadError, Source};
use crate::base::{disk, text};

pub const GAMES_FOLDER: &str = ".claude/games";

/// A name, the game, and its scenarios.
macro_rules! bundle {
    ($($name:literal),*) => {
        [$(($name, include_str!(concat!("../../games/", $name, ".toml")), include_str!(concat!("../../games/", $name, ".scenarios.toml")))),*]
    };
}

const BUNDLED: [(&str, &str, &str); 6] = bundle![
    "ulysses",
    "verify",
    "tdd",
    "feature",
    "refactor",
    "sandbox-test"
];

#[derive(Clone, Debug)]
pub enum Origin {
    Bundled { scenarios: &'static str },
    Project(PathBuf),
}

#[derive(Debug)]
pub struct GameFile {
    pub origin: Origin,
    /// The name in the game; for a file that doesn't load, the name of the file.
    pub name: String,
    pub loaded: Result<(Source, GameDef), LoadError>,
}

impl GameFile {
    pub fn read(path: &Path, shown: &str) -> Self {
        let source = Source::read(path, shown)
            .and_then(|source| source.ok_or_else(|| LoadError(format!("{shown} does not exist"))));
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        Self::new(Origin::Project(path.to_owned()), &stem, source)
    }

    fn new(origin: Origin, stem: &str, source: Result<Source, LoadError>) -> Self {
        let loaded = source.and_then(|source| {
            source
                .parse_versioned(|def: &GameDef| def.version)
                .map(|def| (source, def))
        });
        Self {
            origin,
            name: loaded
                .as_ref()
                .map_or(stem, |(_, def)| &def.name)
                .to_owned(),
            loaded,
        }
    }

    pub fn def(&self) -> Option<&GameDef> {
        self.loaded.as_ref().ok().map(|(_, def)| def)
    }

    pub fn get(&self) -> Result<(&Source, &GameDef), LoadError> {
        self.loaded
            .as_ref()
            .map(|(source, def)| (source, def))
            .map_err(|error| LoadError(error.0.clone()))
    }

    /// The scenarios that are kept beside the game, if there are any.
    pub fn scenarios(&self) -> Result<Option<Source>, LoadError> {
        match &self.origin {
            Origin::Bundled { scenarios } => Ok(Some(Source {
                name: format!("games/{}.scenarios.toml", self.name),
                text: (*scenarios).to_owned(),
            })),
            Origin::Project(path) => {
                let path = path.with_extension("scenarios.toml");
                Source::read(
                    &path,
                    &format!(
                        "{GAMES_FOLDER}/{}",
                        path.file_name().unwrap_or_default().display()
                    ),
                )
            }
        }
    }

    fn stem_is(&self, name: &str) -> bool {
        matches!(&self.origin, Origin::Project(path) if path.file_stem().is_some_and(|stem| text::same_name(&stem.to_string_lossy(), name)))
    }
}

pub struct Library(pub Vec<GameFile>);

impl Library {
    pub fn bundled() -> Self {
        let load = |(name, text, scenarios): (&str, &str, &'static str)| {
            let source = Source {
                name: format!("games/{name}.toml"),
                text: text.to_owned(),
            };
            GameFile::new(Origin::Bundled { scenarios }, name, Ok(source))
        };
        Self(BUNDLED.into_iter().map(load).collect())
    }

    /// A project's games shadow bundled ones, even when they are broken: the wrong game must not start in their place.
    pub fn of_project(root: &Path) -> Self {
        let mut own = Vec::new();
        for path in disk::list(&root.join(GAMES_FOLDER)) {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            if fast_glob::glob_match("[!.]*.{toml,json}", name.to_lowercase())
                && !name.contains(".scenarios.")
                && !name.contains(".schema.")
            {
                own.push(GameFile::read(&path, &format!("{GAMES_FOLDER}/{name}")));
            }
        }
        let mut games = Self::bundled().0;
        games.retain(|bundled| {
            !own.iter()
                .any(|game| text::same_name(&game.name, &bundled.name))
        });
        games.extend(own);
        Self(games)
    }

    pub fn defs(&self) -> impl Iterator<Item = &GameDef> {
        self.0.iter().filter_map(GameFile::def)
    }

    pub fn find(&self, name: &str) -> Result<&GameFile> {
        let mut named = self
            .0
            .iter()
            .filter(|game| text::same_name(&game.name, name));
        match (named.next(), named.next()) {
            (
                Some(GameFile {
                    origin: Origin::Project(a),
                    ..
                }),
                Some(GameFile {
                    origin: Origin::Project(b),
                    ..
                }),
            ) => {
                bail!(
                    "two games are named `{name}`: {} and {}",
                    a.display(),
                    b.display()
                )
            }
            (first, _) => first
                .or_else(|| self.0.iter().find(|game| game.stem_is(name)))
                .ok_or_else(|| {
                    let choices = text::choices(name, self.0.iter().map(|game| game.name.as_str()));
                    // It may be in a file whose `name` couldn't be read.
                    let broken = self.0.iter().find_map(|game| game.loaded.as_ref().err());
                    let cause = broken
                        .map(|error| format!("\nOne file doesn't load: {}", error.0))
                        .unwrap_or_default();
                    anyhow!("there is no game `{name}`; {choices}{cause}")
                }),
        }
    }
}
