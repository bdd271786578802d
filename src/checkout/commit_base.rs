//! Moves a baseline on to a later commit.
//!
//! Only the files that the commits have changed take their new content. The others stay as the
//! baseline had them, so work that was uncommitted then is not mistaken for a later change.

use anyhow::{Context, Result};

use super::committed::Commit;
use super::reflog;
use super::snapshot::Baseline;
use super::work_tree::WorkTree;

/// The baseline with all that has been committed since. It is stored.
pub fn moved_to_head(tree: &WorkTree, baseline: &Baseline) -> Result<Baseline> {
    let (Some(git), Some(head)) = (tree.git(), tree.head()) else {
        return Ok(baseline.clone());
    };
    if !reflog::has_moved_on(git, baseline.head.as_deref()) {
        return Ok(baseline.clone());
    }
    tree.save_snapshot()?;
    let commit = Commit {
        git,
        id: &head,
        classifier: tree.classifier(),
        now: &tree.snapshot(),
    };
    let committed = git.changed_between(baseline.head.as_deref(), &head);
    let old = tree.snapshot_at(baseline)?;
    let moved = commit.laid_over(old.files().collect(), &committed)?;
    Ok(Baseline {
        snapshot: tree.store().save(&moved)?,
        head: Some(head),
    })
}

/// The checkout as it stands, except that these files are as an earlier commit has them. It is stored.
pub fn with_files_of(tree: &WorkTree, commit: &str, names: &[String]) -> Result<Baseline> {
    let now = tree.snapshot();
    let commit = Commit {
        git: tree.git().context("there is no git repository")?,
        id: commit,
        classifier: tree.classifier(),
        now: &now,
    };
    let earlier = commit.laid_over(now.files().collect(), names)?;
    Ok(Baseline {
        snapshot: tree.store().save(&earlier)?,
        head: tree.head(),
    })
}
