//! Finds the rows of the tables that a test goes through.
//!
//! One assertion in a loop checks as many cases as its table has rows, and a runner counts them as
//! one test. So a row that is cut can only be seen in the source.

use tree_sitter::Node;

use super::syntax::{self, children, field};

/// What can stand between a list and its loop, as in `enumerate([…])` or `[…].iter()`.
const WRAPPERS: [&str; 7] = [
    "argument_list",
    "attribute",
    "call",
    "call_expression",
    "field_expression",
    "member_expression",
    "reference_expression",
];

/// The tokens of each row of a table. Any other node has no rows.
pub fn rows(node: Node, source: &str) -> Vec<Vec<String>> {
    let Some(list) = list_of(node, source) else {
        return Vec::new();
    };
    let mut rows = children(list);
    rows.retain(|row| !syntax::is_comment(*row));
    if !is_looped_over(node) {
        // A list that is passed to a function is one input, however many items it has.
        let parent = node.parent().map_or("", |parent| parent.kind());
        let is_input = matches!(parent, "argument_list" | "arguments" | "keyword_argument");
        rows.retain(|row| !is_input && has_columns(*row));
    }
    rows.iter().map(|row| tokens_of(*row, source)).collect()
}

/// The node whose children are the items, if this one is a list or a map.
fn list_of<'tree>(node: Node<'tree>, source: &str) -> Option<Node<'tree>> {
    match node.kind() {
        "list" | "tuple" | "dictionary" | "array" | "array_expression" => Some(node),
        "macro_invocation" if field(node, "macro", source) == "vec" => children(node).pop(),
        "composite_literal" if field(node, "type", source).contains('[') => {
            node.child_by_field_name("body")
        }
        _ => None,
    }
}

fn is_looped_over(list: Node) -> bool {
    let ancestors = std::iter::successors(list.parent(), Node::parent);
    let mut kinds = ancestors.map(|it| it.kind());
    let user = kinds.find(|kind| !WRAPPERS.contains(kind));
    user.is_some_and(|kind| kind.starts_with("for_") || kind == "range_clause")
}

fn has_columns(row: Node) -> bool {
    let mut found = false;
    syntax::walk(row, |node| {
        found |= node.kind() == ",";
        !found && !syntax::is_string(node)
    });
    found
}

fn tokens_of(row: Node, source: &str) -> Vec<String> {
    let mut tokens = Vec::new();
    syntax::push_tokens(row, source, &mut tokens);
    tokens.into_iter().map(|(_, token)| token).collect()
}
