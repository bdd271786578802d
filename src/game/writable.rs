//! Whether a phase can write any file that a criterion wants.
//!
//! That asks whether two lists of globs have a path in common, which is costly to decide exactly.
//! So example paths are made from the globs of both sides, and each is tried on both. The folders
//! and file names of the examples are also combined, which finds `src/x.rs` for `src/**` and
//! `**/*.rs`.

use super::phase::Phase;
use super::resolver::UNSET_VAR;
use crate::base::globs::{self, Globs};

const MAX_EXAMPLES: usize = 300;
const MAX_EXAMPLES_OF_A_GLOB: usize = 32;

/// Whether some file is wanted, is not protected, and lies in the phase's `write` or in `notes`.
pub fn can_write(
    phase: &Phase,
    wanted: &Globs,
    notes: Option<&str>,
    is_protected: &dyn Fn(&str) -> bool,
) -> bool {
    let mut all_globs = [wanted.included(), phase.write.included()].concat();
    if let Some(notes) = notes {
        all_globs.push(format!("{notes}/**"));
    }
    // The var may yet be set to a path that works.
    if all_globs.iter().any(|glob| glob.contains(UNSET_VAR)) {
        return true;
    }

    let is_note = |path: &str| notes.is_some_and(|notes| globs::is_within(path, notes));
    let fits = |path: &str| {
        wanted.matches(path) && (phase.write.matches(path) || is_note(path)) && !is_protected(path)
    };
    let all_examples = all_globs.iter().flat_map(|glob| examples(glob));
    let paths: Vec<_> = all_examples.take(MAX_EXAMPLES).collect();
    paths.iter().any(|path| fits(path)) || any_combination_fits(&paths, fits)
}

/// Tries the file name of each path inside each path, and beside it.
fn any_combination_fits(paths: &[String], fits: impl Fn(&str) -> bool) -> bool {
    for path in paths {
        let (parent, _) = split_file_name(path);
        for folder in [path, parent] {
            for other in paths {
                let (_, name) = split_file_name(other);
                let combined = format!("{folder}/{name}");
                if fits(combined.trim_start_matches('/')) {
                    return true;
                }
            }
        }
    }
    false
}

fn split_file_name(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

/// Paths that a glob matches: one for each alternative in braces.
fn examples(glob: &str) -> Vec<String> {
    if let Some((before, rest)) = glob.rsplit_once('{')
        && let Some((choices, after)) = rest.split_once('}')
    {
        let alternatives = choices
            .split(',')
            .map(|choice| format!("{before}{choice}{after}"));
        let paths = alternatives.flat_map(|glob| examples(&glob));
        return paths.take(MAX_EXAMPLES_OF_A_GLOB).collect();
    }
    if let Some((before, rest)) = glob.split_once('[')
        && let Some((class, after)) = rest.split_once(']')
    {
        let member = match class.chars().next() {
            // A negated class is unlikely to list a tilde.
            None | Some('!' | '^' | '[') => '~',
            Some(first) => first,
        };
        return examples(&format!("{before}{member}{after}"));
    }
    let path = glob.replace("**/", "").replace("**", "x");
    vec![path.replace(['*', '?'], "x")]
}
