use std::path::{Path, PathBuf};

use crate::action::WriteScope;

/// Resolved files and folders that no phase may write.
#[derive(Debug, Default)]
pub struct Protected(pub Vec<PathBuf>);

impl Protected {
    pub fn is_hit(&self, path: &Path, reach: WriteScope) -> bool {
        self.0.iter().any(|kept| starts_with(path, kept))
            || reach == WriteScope::Removal && self.lies_below(path)
    }

    pub fn lies_below(&self, folder: &Path) -> bool {
        self.0.iter().any(|kept| starts_with(kept, folder))
    }
}

/// Letter case is ignored, since many file systems ignore it.
fn starts_with(path: &Path, start: &Path) -> bool {
    let mut parts = path.iter();
    start.iter().all(|wanted| {
        parts
            .next()
            .is_some_and(|part| part.eq_ignore_ascii_case(wanted))
    })
}
