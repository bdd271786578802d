//! Reads the cells of a Jupyter notebook.
//!
//! Rules judge a notebook's cells and not its JSON, in which each line of code is quoted and
//! outputs stand beside it. Text that isn't a notebook has no cells.

use serde_json::Value;

pub struct Cell {
    /// A cell without an id of its own is called `cell-<position>`.
    pub id: String,
    pub source: String,
}

pub fn cells(notebook: &str) -> Vec<Cell> {
    let notebook: Value = serde_json::from_str(notebook).unwrap_or_default();
    let Some(written) = notebook["cells"].as_array() else {
        return Vec::new();
    };
    let mut cells = Vec::new();
    for (position, cell) in written.iter().enumerate() {
        let id = match cell["id"].as_str() {
            Some(id) => id.to_owned(),
            None => id_by_position(position),
        };
        let source = match &cell["source"] {
            Value::Array(lines) => lines.iter().filter_map(Value::as_str).collect(),
            text => text.as_str().unwrap_or_default().to_owned(),
        };
        cells.push(Cell { id, source });
    }
    cells
}

/// The source of the cell that `wanted` names, by its id or as `cell-<position>`.
pub fn cell_source(notebook: &str, wanted: &str) -> Option<String> {
    for (position, cell) in cells(notebook).into_iter().enumerate() {
        if cell.id == wanted || id_by_position(position) == wanted {
            return Some(cell.source);
        }
    }
    None
}

fn id_by_position(position: usize) -> String {
    format!("cell-{position}")
}
