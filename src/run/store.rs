//! The two copies of the state, and how one puts the other right.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};

use super::state::{State, VERSION};
use crate::base::disk::{self, Lock, Staged};

const STATE: &str = "state.json";
const SHOWN: &str = ".game-state/state.json";

#[derive(Clone, Debug)]
pub struct Store {
    pub folder: PathBuf,
    pub second: PathBuf,
}

pub struct Loaded {
    pub state: State,
    pub bytes: Vec<u8>,
    /// What was wrong with `state.json`, where that is worth telling.
    pub repair: Option<String>,
}

/// One copy, as it was found.
enum Copy {
    Missing,
    Sound(Box<State>, Vec<u8>),
    Broken(String),
}

impl Store {
    pub fn exists(&self) -> bool {
        [&self.folder, &self.second]
            .iter()
            .any(|folder| folder.join(STATE).symlink_metadata().is_ok())
    }

    /// Makes the state folder, which ignores itself in git.
    pub fn prepare(&self) -> Result<()> {
        let ignore = self.folder.join(".gitignore");
        if !ignore.exists() {
            disk::write(&ignore, b"*\n")?;
        }
        Ok(())
    }

    pub fn lock(&self) -> Result<Lock> {
        // Short of the 30 s after which the host gives up on some hooks and goes ahead.
        self.lock_named("lock", Duration::from_secs(25))
    }

    pub fn lock_named(&self, name: &str, patience: Duration) -> Result<Lock> {
        self.prepare()?;
        Ok(Lock::take(&self.folder.join(name), patience)?)
    }

    /// The state, with no lock and no repair.
    pub fn peek(&self) -> Result<Option<State>> {
        match read(&self.folder.join(STATE))? {
            Copy::Sound(state, _) => Ok(Some(*state)),
            first => match (first, read(&self.second.join(STATE))?) {
                (_, Copy::Sound(state, _)) => Ok(Some(*state)),
                (Copy::Missing, Copy::Missing) => Ok(None),
                (first, _) => Err(unusable(&first)),
            },
        }
    }

    /// The state from whichever sound copy is ahead. The caller holds the lock.
    pub(super) fn load(&self) -> Result<Option<Loaded>> {
        let (first_path, second_path) = (self.folder.join(STATE), self.second.join(STATE));
        let first = read(&first_path)?;
        let in_step = matches!(&first, Copy::Sound(_, bytes) if disk::read(&second_path).is_ok_and(|second| second == *bytes));
        let second = if in_step {
            Copy::Missing
        } else {
            read(&second_path)?
        };
        let (state, bytes, fault) = match (first, second) {
            (Copy::Missing, Copy::Missing) => return Ok(None),
            (Copy::Sound(first, _), Copy::Sound(second, bytes))
                if second.internal.sequence > first.internal.sequence =>
            {
                (second, bytes, None)
            }
            (Copy::Sound(state, bytes), _) => {
                if !in_step {
                    disk::write(&second_path, &bytes).ok();
                }
                return Ok(Some(Loaded {
                    state: *state,
                    bytes,
                    repair: None,
                }));
            }
            (Copy::Missing, Copy::Sound(state, bytes)) => {
                // Once a run is over, whoever removes its folder is just tidying up.
                if state.status.is_over() {
                    fs_err::remove_file(&second_path).ok();
                    return Ok(None);
                }
                (state, bytes, Some("was removed".to_owned()))
            }
            (Copy::Broken(why), Copy::Sound(state, bytes)) => {
                let kept = self.keep_aside(&first_path)?;
                (state, bytes, Some(format!("{why} (kept as {kept})")))
            }
            (first, _) => return Err(unusable(&first)),
        };
        disk::write(&first_path, &bytes)?;
        let repair = fault.map(|fault| {
            format!("{SHOWN} {fault}. It has been restored from its second copy, and the run stands as it was. A person can end a run with `phasegate abort`.")
        });
        Ok(Some(Loaded {
            state: *state,
            bytes,
            repair,
        }))
    }

    /// Both copies are written out before either is put in place, the second first.
    pub(super) fn write(&self, bytes: &[u8], durably: bool) -> Result<()> {
        let first = Staged::new(&self.folder.join(STATE), bytes)?;
        if durably {
            first.sync()?;
        }
        // A git folder that can't be written doesn't stop a run: the first copy is then the one that is ahead.
        Staged::new(&self.second.join(STATE), bytes)
            .and_then(Staged::commit)
            .ok();
        Ok(first.commit()?)
    }

    /// Ends a run whose state can't be used. Nothing is written, so a full disk is no obstacle.
    pub fn set_aside(&self) -> Result<Option<String>> {
        let mut kept = None;
        for path in [self.second.join(STATE), self.folder.join(STATE)] {
            if path.symlink_metadata().is_ok() {
                kept = Some(self.keep_aside(&path).context(
                    "the run can't be ended while its folder is read-only; make it writable",
                )?);
            }
        }
        Ok(kept)
    }

    fn keep_aside(&self, path: &Path) -> Result<String> {
        let kept = path.with_file_name(format!(
            "state.broken-{}.json",
            chrono::Utc::now().format("%Y%m%d-%H%M%S%.3f")
        ));
        fs_err::rename(path, &kept)?;
        Ok(kept
            .strip_prefix(self.folder.parent().unwrap_or(&self.folder))
            .unwrap_or(&kept)
            .display()
            .to_string())
    }

    pub fn archive(&self, run_id: &str) -> PathBuf {
        self.folder.join("runs").join(run_id)
    }

    /// Keeps the last run's state with the past ones.
    pub fn retire(&self, state: &State) -> Result<()> {
        Ok(disk::write(
            &self.archive(&state.run_id).join(STATE),
            &serde_json::to_vec_pretty(state)?,
        )?)
    }

    /// Every run that can be read, oldest first, the current one last.
    pub fn all_runs(&self) -> Result<Vec<State>> {
        let past = |folder: PathBuf| {
            serde_json::from_slice::<State>(&disk::read(&folder.join(STATE)).ok()?).ok()
        };
        let mut runs: Vec<_> = disk::list(&self.folder.join("runs"))
            .into_iter()
            .filter_map(past)
            .collect();
        runs.sort_by_key(|run| run.started_at);
        if let Some(current) = self.peek()? {
            runs.retain(|run| run.run_id != current.run_id);
            runs.push(current);
        }
        Ok(runs)
    }
}

fn unusable(first: &Copy) -> anyhow::Error {
    let why = if let Copy::Broken(why) = first {
        why
    } else {
        "was removed"
    };
    anyhow!(
        "{SHOWN} {why}, and there is no sound second copy. A person can end the run with `phasegate abort`, which keeps the broken file."
    )
}

fn read(path: &Path) -> Result<Copy> {
    #[derive(serde::Deserialize)]
    struct Versioned {
        version: u32,
    }
    let bytes = match disk::optional(disk::read(path)) {
        Ok(Some(bytes)) => bytes,
        Ok(None) => return Ok(Copy::Missing),
        Err(error) => return Ok(Copy::Broken(format!("can't be read: {error}"))),
    };
    let json = encoding_rs::UTF_8.decode(&bytes).0;
    let parsed = serde_json::from_str::<State>(&json);
    let version = parsed.as_ref().map_or_else(
        |_| serde_json::from_str(&json).map_or(VERSION, |found: Versioned| found.version),
        |state| state.version,
    );
    Ok(match parsed {
        _ if version > VERSION => bail!(
            "{} has version {version}, from a newer phasegate; this one reads version {VERSION}. Upgrade phasegate, or end the run with `phasegate abort`.",
            path.display()
        ),
        Ok(state) if state.is_sealed(json.as_bytes()) => Copy::Sound(Box::new(state), bytes),
        Ok(_) => Copy::Broken("was edited".to_owned()),
        Err(error) => Copy::Broken(format!("was edited or cut short: {error}")),
    })
}
