//! Marks when agents are at work, so that the default game can tell their changes from a person's.
//!
//! A session has a mark, an empty file, from its prompt to its stop. The mark's time is from the
//! same clock as those of the project's files, and making it costs a hook one system call. Between a
//! session's start and its first prompt it has a mark of another name, which any prompt takes away.

use std::path::PathBuf;

use chrono::{DateTime, TimeDelta, Utc};

use super::project::Project;
use crate::base::{disk, platform, text};

/// A mark that is older than this is left from a session that was killed.
const MAX_TURN: TimeDelta = TimeDelta::hours(12);

/// The session is at work, and if it was already, that is since the same time.
pub fn begin(project: &Project, session: &str) {
    create(project, mark(project, session));
}

pub fn begin_session(project: &Project, session: &str) {
    create(project, mark(project, session).with_extension("new"));
}

/// Until now the session has only been waiting for the person, and so has any other that is new.
pub fn begin_turn(project: &Project, session: &str) {
    for mark in disk::list(&folder(project)) {
        if mark.extension().is_some() {
            fs_err::remove_file(mark).ok();
        }
    }
    begin(project, session);
}

pub fn is_in_turn(project: &Project, session: &str) -> bool {
    mark(project, session).exists()
}

/// All that has changed so far must have been put down to somebody first.
pub fn end(project: &Project, session: &str) {
    let mark = mark(project, session);
    fs_err::remove_file(mark.with_extension("new")).ok();
    fs_err::remove_file(mark).ok();
}

/// Since when some agent has been at work. The marks of killed sessions count for the last time.
pub fn since(project: &Project) -> Option<DateTime<Utc>> {
    let mut times = Vec::new();
    for mark in disk::list(&folder(project)) {
        let Ok(metadata) = mark.metadata() else {
            continue;
        };
        let made_at = DateTime::from_timestamp_nanos(platform::stat(&metadata).changed_ns);
        if Utc::now() - made_at > MAX_TURN {
            fs_err::remove_file(mark).ok();
        }
        times.push(made_at);
    }
    times.into_iter().min()
}

fn create(project: &Project, mark: PathBuf) {
    let created = fs_err::File::create_new(&mark);
    if created.is_err_and(|error| error.kind() == std::io::ErrorKind::NotFound) {
        fs_err::create_dir_all(folder(project)).ok();
        fs_err::File::create_new(mark).ok();
    }
}

fn mark(project: &Project, session: &str) -> PathBuf {
    folder(project).join(text::digest(session.as_bytes()))
}

fn folder(project: &Project) -> PathBuf {
    project.store().folder().join("at-work")
}
