//! Finds where a value stands in the text of a file.
//!
//! A place is a path of keys and indexes, such as `phase/0/write/1`. The file is parsed again with
//! positions to follow it, which costs nothing unless there is an error to show. A path that leads
//! nowhere gives the nearest value that would hold it.

use std::ops::Range;

use jsonc_parser::common::Ranged;
use toml::de::{DeTable, DeValue};

pub fn in_json(text: &str, at: &str) -> Option<Range<usize>> {
    let parsed = jsonc_parser::parse_to_ast(text, &Default::default(), &Default::default()).ok()?;
    let top = parsed.value?;
    let found = descend(&top, at, |value, key| match key.parse::<usize>() {
        Ok(index) => value.as_array()?.elements.get(index),
        Err(_) => value.as_object()?.get(key).map(|property| &property.value),
    });
    Some(found.start()..found.end())
}

pub fn in_toml(text: &str, at: &str) -> Option<Range<usize>> {
    let table = DeTable::parse(text).ok()?;
    let top = toml::Spanned::new(0..0, DeValue::Table(table.into_inner()));
    let found = descend(&top, at, |value, key| match key.parse::<usize>() {
        Ok(index) => value.get_ref().get(index),
        Err(_) => value.get_ref().get(key),
    });
    Some(found.span())
}

/// The place of a parse error, which serde_json gives as a line and a column, both from 1.
pub fn of_json_error(text: &str, error: &serde_json::Error) -> Range<usize> {
    let lines_above = text
        .split_inclusive('\n')
        .take(error.line().saturating_sub(1));
    let line_start: usize = lines_above.map(str::len).sum();
    let offset = text.floor_char_boundary(line_start + error.column().saturating_sub(1));
    offset..offset
}

fn descend<'a, T>(top: &'a T, at: &str, child: impl Fn(&'a T, &str) -> Option<&'a T>) -> &'a T {
    let mut value = top;
    for key in at.split('/') {
        match child(value, key) {
            Some(inner) => value = inner,
            None => break,
        }
    }
    value
}
