//! A text before and after a change, which is what pattern and script rules judge.
//!
//! Most edits match no rule, so the diff that tells which lines are new is only computed once a
//! rule asks, and is then shared by all rules.

use std::cell::OnceCell;
use std::collections::HashMap;

use imara_diff::{Algorithm, Diff, InternedInput};

use super::notebook;

const BYTE_ORDER_MARK: char = '\u{feff}';

/// One text as it was and as it is to be: a file, or a notebook's cell.
pub struct Edit {
    pub path: String,
    pub cell: Option<String>,
    pub after: String,
    before: String,
    /// For each line of `after`, whether it is new.
    added: OnceCell<Vec<bool>>,
    /// `after` in lower case, which the prefilter keeps here between rules.
    pub(super) lowercase: OnceCell<String>,
}

impl Edit {
    pub fn new(path: &str, cell: Option<String>, before: String, mut after: String) -> Self {
        if after.starts_with(BYTE_ORDER_MARK) {
            after.remove(0);
        }
        Self {
            path: path.to_owned(),
            cell,
            before,
            after,
            added: OnceCell::new(),
            lowercase: OnceCell::new(),
        }
    }

    /// The edits of a whole file: one for each cell of a notebook, and otherwise just one.
    pub fn of_file(path: &str, before: String, after: String) -> Vec<Self> {
        let new_cells = if path.ends_with(".ipynb") {
            notebook::cells(&after)
        } else {
            Vec::new()
        };
        if new_cells.is_empty() {
            return vec![Self::new(path, None, before, after)];
        }
        let old_cells = notebook::cells(&before).into_iter();
        let mut old_sources: HashMap<_, _> = old_cells.map(|cell| (cell.id, cell.source)).collect();
        let mut edits = Vec::new();
        for cell in new_cells {
            let old_source = old_sources.remove(&cell.id).unwrap_or_default();
            edits.push(Self::new(path, Some(cell.id), old_source, cell.source));
        }
        edits
    }

    /// Whether the line with this zero-based number is new. Line endings make no difference.
    pub fn is_added(&self, line: usize) -> bool {
        self.before.is_empty() || self.added.get_or_init(|| self.diff())[line]
    }

    fn diff(&self) -> Vec<bool> {
        let mut input = InternedInput::default();
        input.update_before(self.before.trim_start_matches(BYTE_ORDER_MARK).lines());
        input.update_after(self.after.lines());
        let diff = Diff::compute(Algorithm::Myers, &input);
        let lines = (0..).take(input.after.len());
        lines.map(|line| diff.is_added(line)).collect()
    }
}
