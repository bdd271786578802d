use std::cell::OnceCell;

use imara_diff::{Algorithm, Diff, InternedInput};
use serde_json::Value;

/// One text as it was and as it is to be: a file, or a notebook's cell.
pub struct Edit {
    pub path: String,
    pub cell: Option<String>,
    pub after: String,
    before: String,
    added: OnceCell<Vec<bool>>,
    pub(super) folded: OnceCell<String>,
}

impl Edit {
    pub fn new(path: &str, cell: Option<String>, before: String, after: String) -> Self {
        let after = if after.starts_with('\u{feff}') {
            after['\u{feff}'.len_utf8()..].to_owned()
        } else {
            after
        };
        Self {
            path: path.to_owned(),
            cell,
            before,
            after,
            added: OnceCell::new(),
            folded: OnceCell::new(),
        }
    }

    /// A whole file. A notebook is judged by its cells, and not as JSON.
    pub fn of_file(path: &str, before: String, after: String) -> Vec<Self> {
        let new_cells = if path.ends_with(".ipynb") {
            cells(&after)
        } else {
            Vec::new()
        };
        if new_cells.is_empty() {
            return vec![Self::new(path, None, before, after)];
        }
        let mut old: std::collections::HashMap<_, _> = cells(&before).into_iter().collect();
        new_cells
            .into_iter()
            .map(|(id, source)| {
                Self::new(
                    path,
                    Some(id.clone()),
                    old.remove(&id).unwrap_or_default(),
                    source,
                )
            })
            .collect()
    }

    /// Whether the line with this zero-based number is new. Line endings make no difference.
    pub fn is_added(&self, line: usize) -> bool {
        let added = || {
            let mut input = InternedInput::default();
            input.update_before(self.before.trim_start_matches('\u{feff}').lines());
            input.update_after(self.after.lines());
            let diff = Diff::compute(Algorithm::Myers, &input);
            (0..)
                .take(input.after.len())
                .map(|line| diff.is_added(line))
                .collect()
        };
        self.before.is_empty() || self.added.get_or_init(added)[line]
    }
}

/// Each cell's id and source. A cell with no id is `cell-<position>`.
fn cells(notebook: &str) -> Vec<(String, String)> {
    let notebook: Value = serde_json::from_str(notebook).unwrap_or_default();
    let cell = |(position, cell): (usize, &Value)| {
        let source = match &cell["source"] {
            Value::Array(lines) => lines.iter().filter_map(Value::as_str).collect(),
            text => text.as_str().unwrap_or_default().to_owned(),
        };
        (
            cell["id"]
                .as_str()
                .map_or_else(|| format!("cell-{position}"), str::to_owned),
            source,
        )
    };
    notebook["cells"]
        .as_array()
        .into_iter()
        .flatten()
        .enumerate()
        .map(cell)
        .collect()
}

pub fn cell_source(notebook: &str, wanted: &str) -> Option<String> {
    let is_wanted = |(position, (id, _)): &(usize, (String, String))| {
        id == wanted || format!("cell-{position}") == wanted
    };
    cells(notebook)
        .into_iter()
        .enumerate()
        .find(is_wanted)
        .map(|(_, (_, source))| source)
}
