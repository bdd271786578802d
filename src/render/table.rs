//! Rows of cells, in aligned columns.

use crate::base::text;

const MAX_COLUMN_WIDTH: usize = 60;

/// The rows, under a line of column names.
pub fn with_header(names: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let header = names.iter().map(|name| name.to_uppercase()).collect();
    plain(std::iter::once(header).chain(rows))
}

/// Every row must have as many cells as the first.
pub fn plain(rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let rows: Vec<_> = rows.into_iter().collect();
    let width = |column: usize| {
        let widest = rows.iter().map(|row| row[column].chars().count()).max();
        widest.unwrap_or(0).min(MAX_COLUMN_WIDTH)
    };
    let widths: Vec<_> = (0..rows.first().map_or(0, Vec::len)).map(width).collect();
    let line = |row: &Vec<String>| {
        let cells = row
            .iter()
            .zip(&widths)
            .map(|(cell, width)| format!("{cell:width$}"));
        text::join(cells, "  ").trim_end().to_owned()
    };
    text::join(rows.iter().map(line), "\n")
}
