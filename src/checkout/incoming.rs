//! Follows the work that a pull or a merge brings in.
//!
//! An agent that settles a conflict by keeping its own files drops other people's tests, and leaves
//! the files just as an earlier check saw them. So the files alone don't say whether the result of
//! that check still stands.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::committed::Commit;
use super::git::Git;
use super::reflog::MergedFiles;
use super::snapshot::Baseline;
use super::work_tree::WorkTree;

/// Where git stood at some moment.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Heads {
    pub head: Option<String>,
    /// The commit that was being merged, if a merge was waiting to be committed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub merging: Option<String>,
}

impl Heads {
    pub fn now(git: &Git) -> Self {
        Self {
            head: git.head(),
            merging: git.merge_head(),
        }
    }
}

/// The files that have come in since that moment, and that aren't on the disk as they came.
pub fn overridden_since(git: &Git, since: &Heads) -> Vec<String> {
    let mut names = MergedFiles::since(git, since.head.as_deref()).into_edited();
    if let Some(theirs) = git.merge_head()
        && since.merging.as_ref() != Some(&theirs)
    {
        let edited = git.changed_on_disk_since(&theirs);
        let incoming = incoming_files(git, &theirs).into_iter();
        names.extend(incoming.filter(|name| edited.contains(name)));
    }
    names.sort();
    names.dedup();
    names
}

/// The baseline with the files of the other side, while a merge waits to be committed. A run's base
/// doesn't take them in until then, since the merge may be given up.
pub fn with_incoming_files(tree: &WorkTree, baseline: &Baseline) -> Result<Baseline> {
    let (Some(git), Some(theirs)) = (tree.git(), tree.git().and_then(Git::merge_head)) else {
        return Ok(baseline.clone());
    };
    let commit = Commit {
        git,
        id: &theirs,
        classifier: tree.classifier(),
        now: &tree.snapshot(),
    };
    let old = tree.snapshot_at(baseline)?;
    let merged = commit.laid_over(old.files().collect(), &incoming_files(git, &theirs))?;
    Ok(Baseline {
        snapshot: tree.store().save(&merged)?,
        head: baseline.head.clone(),
    })
}

/// The files that the other side of a merge has changed. Where both sides have, only one version
/// can be the base. That is ours, unless the file has been left just as we had it.
fn incoming_files(git: &Git, theirs: &str) -> Vec<String> {
    let ours = git.changed_since_fork(theirs, "HEAD");
    let edited = git.changed_on_disk_since("HEAD");
    let mut names = git.changed_since_fork("HEAD", theirs);
    names.retain(|name| !(ours.contains(name) && edited.contains(name)));
    names.into_iter().collect()
}
