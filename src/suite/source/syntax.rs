//! Parses the languages whose tests are known by name, and walks their syntax trees.
//!
//! One grammar, TSX, serves JavaScript and TypeScript alike.

use std::collections::{BTreeSet, HashMap};

use tree_sitter::{Node, Parser, Tree};

use crate::suite::workspace::extension;

/// A larger file isn't parsed, and so is compared as a whole.
const MAX_SOURCE_BYTES: usize = 2 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Python,
    JavaScript,
    Rust,
    Go,
}

impl Language {
    pub fn of(path: &str) -> Option<Self> {
        match extension(path) {
            "py" => Some(Self::Python),
            "js" | "cjs" | "mjs" | "jsx" | "ts" | "cts" | "mts" | "tsx" => Some(Self::JavaScript),
            "rs" => Some(Self::Rust),
            "go" => Some(Self::Go),
            _ => None,
        }
    }

    pub(super) fn parse(self, source: &str) -> Option<Tree> {
        if source.len() > MAX_SOURCE_BYTES {
            return None;
        }
        let grammar = match self {
            Self::Python => tree_sitter_python::LANGUAGE,
            Self::JavaScript => tree_sitter_typescript::LANGUAGE_TSX,
            Self::Rust => tree_sitter_rust::LANGUAGE,
            Self::Go => tree_sitter_go::LANGUAGE,
        };
        let mut parser = Parser::new();
        parser.set_language(&grammar.into()).ok()?;
        parser.parse(source, None)
    }
}

pub fn text<'a>(node: Node, source: &'a str) -> &'a str {
    source.get(node.byte_range()).unwrap_or_default()
}

pub fn field<'a>(node: Node, name: &str, source: &'a str) -> &'a str {
    let child = node.child_by_field_name(name);
    child.map_or("", |child| text(child, source))
}

pub fn children(node: Node) -> Vec<Node> {
    node.named_children(&mut node.walk()).collect()
}

/// Visits a node and all below it in order, except below those for which `visit` says no.
pub fn walk<'tree>(top: Node<'tree>, mut visit: impl FnMut(Node<'tree>) -> bool) {
    let mut cursor = top.walk();
    loop {
        if visit(cursor.node()) && cursor.goto_first_child() {
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return;
            }
        }
    }
}

pub fn is_comment(node: Node) -> bool {
    node.kind().ends_with("comment") || is_docstring(node)
}

pub fn is_docstring(node: Node) -> bool {
    node.kind() == "expression_statement"
        && node.child(0).is_some_and(|it| it.kind() == "string")
        && node.named_child_count() == 1
}

pub fn is_string(node: Node) -> bool {
    let kind = node.kind();
    let is_quoted = matches!(kind, "string" | "template_string" | "char_literal");
    node.is_named() && (is_quoted || kind.ends_with("string_literal"))
}

pub fn is_name(node: Node) -> bool {
    node.kind().ends_with("identifier") && node.child_count() == 0
}

/// A string's content, whichever quotes it has.
pub fn unquoted(literal: &str) -> &str {
    let quotes = ['"', '\'', '`'];
    let start = literal.find(quotes).unwrap_or(0);
    literal[start..].trim_end_matches('#').trim_matches(quotes)
}

/// Whether a token is a number or a string.
pub fn is_literal(token: &str) -> bool {
    token.starts_with(|it: char| it == '"' || it.is_ascii_digit())
}

/// Adds a node's tokens, without comments and the punctuation that formatters add or drop.
pub fn push_tokens(node: Node, source: &str, tokens: &mut Vec<(usize, String)>) {
    walk(node, |node| {
        let token = text(node, source);
        if is_comment(node) {
            return false;
        } else if is_string(node) {
            let content = unquoted(token).replace("\r\n", "\n");
            tokens.push((node.start_byte(), format!("\"{content}\"")));
            return false;
        }
        if node.child_count() == 0 && !matches!(token.trim(), "" | "," | ";" | "(" | ")" | "\\") {
            tokens.push((node.start_byte(), token.to_owned()));
        }
        true
    });
}

/// How often a file defines each name, as a function, type, field, parameter or variable.
pub fn definitions(path: &str, source: &str) -> HashMap<String, usize> {
    let mut counts = HashMap::new();
    let mut add = |name: &str| *counts.entry(name.to_owned()).or_default() += 1;
    let Some(tree) = Language::of(path).and_then(|language| language.parse(source)) else {
        let words: Vec<_> = super::diff::words(source).collect();
        let keywords = ["def", "fun", "func", "function", "class", "struct", "void"];
        for pair in words.windows(2).filter(|pair| keywords.contains(&pair[0])) {
            add(pair[1]);
        }
        return counts;
    };
    walk(tree.root_node(), |node| {
        let kind = node.kind();
        let defined = match kind {
            "use_declaration" | "import_statement" | "import_from_statement" => return false,
            "keyword_argument" | "scoped_identifier" | "scoped_type_identifier" => None,
            "assignment" | "assignment_expression" => node.child_by_field_name("left"),
            "parameter" | "required_parameter" | "optional_parameter" => {
                node.child_by_field_name("pattern")
            }
            "typed_parameter" => node.named_child(0),
            "parameters" => {
                for parameter in children(node).into_iter().filter(|it| is_name(*it)) {
                    add(text(parameter, source));
                }
                None
            }
            _ => node.child_by_field_name("name"),
        };
        if let Some(name) = defined {
            add(text(name, source).rsplit('.').next().unwrap_or_default());
        }
        true
    });
    counts
}

/// The numbers of the lines that hold something which can run.
pub fn code_lines(path: &str, source: &str) -> BTreeSet<u32> {
    let mut lines = BTreeSet::new();
    let Some(tree) = Language::of(path).and_then(|language| language.parse(source)) else {
        for (number, line) in (1..).zip(source.lines()) {
            let is_comment = ["//", "#", "/*", "*", "--"].map(|it| line.trim().starts_with(it));
            if !is_comment.contains(&true) && line.contains(char::is_alphanumeric) {
                lines.insert(number);
            }
        }
        return lines;
    };
    walk(tree.root_node(), |node| {
        if is_comment(node) || is_declaration_only(node) {
            return false;
        }
        let is_leaf = node.child_count() == 0 || is_string(node);
        if is_leaf && (is_string(node) || text(node, source).contains(char::is_alphanumeric)) {
            lines.insert(node.start_position().row as u32 + 1);
        }
        !is_leaf
    });
    lines
}

fn is_declaration_only(node: Node) -> bool {
    let has_body = node.child_by_field_name("body").is_some();
    match node.kind() {
        "mod_item" => !has_body,
        "export_statement" => {
            node.child_by_field_name("source").is_some()
                || node
                    .child_by_field_name("declaration")
                    .is_some_and(is_declaration_only)
        }
        kind => DECLARATIONS.contains(&kind),
    }
}

const DECLARATIONS: [&str; 19] = [
    "import_statement",
    "import_from_statement",
    "future_import_statement",
    "interface_declaration",
    "type_alias_declaration",
    "ambient_declaration",
    "package_clause",
    "import_declaration",
    "type_declaration",
    "const_declaration",
    "use_declaration",
    "attribute_item",
    "inner_attribute_item",
    "struct_item",
    "enum_item",
    "type_item",
    "const_item",
    "static_item",
    "function_signature_item",
];

/// Whether a file is, by its name, a program's source, and not data or prose.
pub fn is_program(path: &str) -> bool {
    let others = [
        "java", "kt", "scala", "cs", "rb", "php", "swift", "c", "cc", "cpp", "ex", "dart", "lua",
        "vue", "svelte",
    ];
    Language::of(path).is_some() || others.contains(&extension(path))
}
