//! Works out the base while a merge waits to be committed.
//!
//! The base is then what git would have merged by itself. Where the two sides conflict there are two
//! bases, one for each, since the tests of a side only pass on that side's code. A run's own base
//! takes in none of this, because the merge may still be given up.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;

use super::committed::Commit;
use super::file_content::{FileContent, FileKind};
use super::git::Git;
use super::snapshot::{Baseline, Hash, Snapshot};
use super::work_tree::WorkTree;

/// Whose lines are taken where there is a conflict.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    Ours,
    Theirs,
}

pub struct MergeBases {
    pub ours: Baseline,
    /// `None` if nothing conflicts.
    pub theirs: Option<Baseline>,
}

/// `None` unless a merge is waiting. The bases are stored.
pub fn bases_of_pending_merge(tree: &WorkTree, base: &Baseline) -> Result<Option<MergeBases>> {
    let Some(merge) = tree.git().and_then(|git| PendingMerge::find(tree, git)) else {
        return Ok(None);
    };
    let ours = merge.laid_over(base, Side::Ours)?;
    let theirs = merge.laid_over(base, Side::Theirs)?;
    Ok(Some(MergeBases {
        theirs: Some(theirs).filter(|theirs| *theirs != ours),
        ours,
    }))
}

struct PendingMerge<'a> {
    tree: &'a WorkTree,
    git: &'a Git,
    theirs: String,
    /// The commit at which the two sides parted.
    fork: String,
    changed_by_them_alone: Vec<String>,
    changed_by_both: Vec<String>,
}

impl<'a> PendingMerge<'a> {
    fn find(tree: &'a WorkTree, git: &'a Git) -> Option<Self> {
        let theirs = git.merge_head()?;
        let fork = git.output(&["merge-base", "HEAD", &theirs])?;
        let changed_by_us = git.changed_since_fork(&theirs, "HEAD");
        let changed_by_them = git.changed_since_fork("HEAD", &theirs).into_iter();
        let (changed_by_both, changed_by_them_alone) =
            changed_by_them.partition(|name| changed_by_us.contains(name));
        Some(Self {
            tree,
            git,
            theirs,
            fork: String::from_utf8(fork).ok()?.trim().to_owned(),
            changed_by_them_alone,
            changed_by_both,
        })
    }

    fn laid_over(&self, base: &Baseline, side: Side) -> Result<Baseline> {
        let mut theirs_whole = self.changed_by_them_alone.clone();
        if side == Side::Theirs {
            // This stands for the files that can't be merged by line, such as one that was removed.
            theirs_whole.extend(self.changed_by_both.iter().cloned());
        }
        let commit = Commit {
            git: self.git,
            id: &self.theirs,
            classifier: self.tree.classifier(),
            now: &self.tree.snapshot(),
        };
        let old = self.tree.snapshot_at(base)?;
        let with_theirs = commit.laid_over(old.files().collect(), &theirs_whole)?;

        let mut files: BTreeMap<_, _> = with_theirs.files().collect();
        files.extend(self.merged_by_line(side)?);
        Ok(Baseline {
            snapshot: self.tree.store().save(&Snapshot::new(files))?,
            head: base.head.clone(),
        })
    }

    /// The text files that both sides have changed. Their content goes to the checkpoints.
    fn merged_by_line(&self, side: Side) -> Result<Vec<(&str, Hash)>> {
        let modes = self.git.modes_in(&self.theirs);
        let mut merged = Vec::new();
        for name in &self.changed_by_both {
            let kind = modes.get(name).and_then(|mode| FileKind::of_git_mode(mode));
            let Some(kind) = kind.filter(|kind| *kind != FileKind::Symlink) else {
                continue;
            };
            if let Some(bytes) = self.merge_file(name, side)? {
                let content = FileContent { bytes, kind };
                self.tree.checkpoints().put(content.hash(), &content)?;
                merged.push((name.as_str(), content.hash()));
            }
        }
        Ok(merged)
    }

    /// `None` if a side has no such file, or if it is binary.
    fn merge_file(&self, name: &str, side: Side) -> Result<Option<Vec<u8>>> {
        let content_in = |commit: &str| self.git.filtered_content(commit, name);
        let (Some(ours), Some(theirs)) = (content_in("HEAD"), content_in(&self.theirs)) else {
            return Ok(None);
        };
        let common = content_in(&self.fork).unwrap_or_default();
        let favour = match side {
            Side::Ours => "--ours",
            Side::Theirs => "--theirs",
        };
        let mut args = ["merge-file", "--stdout", favour]
            .map(PathBuf::from)
            .to_vec();
        let folder = tempfile::tempdir()?;
        for (version, bytes) in [("ours", ours), ("common", common), ("theirs", theirs)] {
            let path = folder.path().join(version);
            fs_err::write(&path, bytes)?;
            args.push(path);
        }
        Ok(self.git.output(&args))
    }
}
