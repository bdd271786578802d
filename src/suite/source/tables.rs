//! Finds the rows of the tables that a test goes through.
//!
//! One assertion in a loop checks as many cases as its table has rows, and a runner counts them as
//! one test. So a row that is cut can only be seen in the source.

use tree_sitter::Node;

use super::syntax::{self, children, field};

/// The rows of a table. Any other node has none.
pub fn rows<'tree>(node: Node<'tree>, source: &str) -> Vec<Node<'tree>> {
    let Some(list) = list_of(node, source) else {
        return Vec::new();
    };
    let parent = node.parent().map_or("", |parent| parent.kind());
    // A list that is passed to a function is one input, however many items it has.
    if matches!(parent, "argument_list" | "arguments" | "keyword_argument") {
        return Vec::new();
    }
    let is_looped_over = parent.starts_with("for_") || parent == "range_clause";
    let mut rows = children(list);
    rows.retain(|row| !syntax::is_comment(*row) && (is_looped_over || has_columns(*row)));
    rows
}

/// The node whose children are the items, if this one is a list, or a map in Go.
fn list_of<'tree>(node: Node<'tree>, source: &str) -> Option<Node<'tree>> {
    match node.kind() {
        "list" | "tuple" | "array" | "array_expression" => Some(node),
        "macro_invocation" if field(node, "macro", source) == "vec" => children(node).pop(),
        "composite_literal" if field(node, "type", source).contains('[') => {
            node.child_by_field_name("body")
        }
        _ => None,
    }
}

fn has_columns(row: Node) -> bool {
    let mut found = false;
    syntax::walk(row, |node| {
        found |= node.kind() == ",";
        !found && !syntax::is_string(node)
    });
    found
}
