//! Moves a baseline on to a later commit.
//!
//! Only the files that the commits have changed take their new content. The others stay as the
//! baseline had them, so work that was uncommitted then is not mistaken for a later change.

use std::collections::BTreeMap;

use anyhow::Result;

use super::file_content::{FileContent, FileKind};
use super::reflog;
use super::snapshot::{Baseline, Hash, Snapshot};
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
    let now = tree.snapshot();
    let on_disk: BTreeMap<_, _> = now.files().collect();
    let modes = git.modes_in(&head);
    let edited = git.changed_on_disk_since(&head);
    let committed = git.changed_between(baseline.head.as_deref(), &head);

    let old = tree.store().load(&baseline.snapshot)?;
    let mut files: BTreeMap<&str, Hash> = old.files().collect();
    for name in &committed {
        let mode = modes.get(name).map(String::as_str);
        let mut kinds = FileKind::ALL.into_iter();
        let Some(kind) = kinds.find(|kind| Some(kind.git_mode()) == mode) else {
            files.remove(name.as_str());
            continue;
        };
        if let Some(hash) = on_disk
            .get(name.as_str())
            .filter(|_| !edited.contains(name))
        {
            files.insert(name, *hash);
        } else if let Some(bytes) = git.filtered_content(&head, name) {
            let content = FileContent { bytes, kind };
            tree.checkpoints().put(content.hash(), &content)?;
            files.insert(name, content.hash());
        }
    }
    Ok(Baseline {
        snapshot: tree.store().save(&Snapshot::new(files))?,
        head: Some(head),
    })
}
