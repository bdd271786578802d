//! The settings that are in force, and the file that each comes from.

use crate::base::text;
use crate::manifest::{Manifest, Setting};

/// A line for each file that gives any.
pub fn by_file(manifest: &Manifest) -> Vec<String> {
    let mut settings = manifest.settings();
    settings.sort_by_key(|setting| setting.file);
    let describe = |setting: &Setting| match setting.value {
        Some(value) => format!(
            "{} = {}",
            setting.name,
            text::clip(&text::one_line(value), 60)
        ),
        None => setting.name.clone(),
    };
    let of_file = |same: &[Setting]| {
        let list = text::join(same.iter().map(describe), ", ");
        format!("from {}: {list}", same[0].file)
    };
    settings
        .chunk_by(|a, b| a.file == b.file)
        .map(of_file)
        .collect()
}
