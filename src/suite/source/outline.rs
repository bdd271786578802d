//! The test side of one source file: its tests, its imports, and what else supports the tests.
//!
//! In a test file that is everything. In other files it is Rust's test modules, and the doctests of
//! Rust and Python.

use std::collections::BTreeSet;
use std::ops::Range;

use tree_sitter::Node;

use super::checks::Checks;
use super::diff;
use super::syntax::{self, Language, children, field, text};
use super::test_case::{PLACEHOLDER, TestCase};

/// Tests that are nested more deeply than this are taken for support code.
const MAX_DEPTH: usize = 100;

#[derive(Clone, Debug, Default)]
pub struct Outline {
    pub cases: Vec<TestCase>,
    /// The test side's text, apart from the tests.
    pub support: String,
    /// The same as tokens, and without the imports.
    pub support_tokens: Vec<String>,
    /// Functions that make assertions for the tests that call them.
    pub helpers: BTreeSet<String>,
    /// Each function of the support code, with its place in `support_tokens`.
    pub(super) functions: Vec<(String, Range<usize>)>,
    pub(super) imports: Vec<Range<usize>>,
    /// Rust items that only exist in tests, each with the path of its module.
    pub(super) inline: Vec<(Vec<String>, Range<usize>)>,
    /// Where the body of each Rust module ends.
    pub(super) module_ends: Vec<(Vec<String>, usize)>,
    /// Documentation that has examples, or could have, with the path of what it documents.
    pub(super) docs: Vec<(Vec<String>, Range<usize>)>,
}

impl Outline {
    pub fn new(path: &str, source: &str, is_test_file: bool) -> Self {
        let language = Language::of(path);
        let parsed = language.and_then(|language| Some((language, language.parse(source)?)));
        let Some((language, tree)) = parsed else {
            let support = if is_test_file { source } else { "" };
            return Self {
                support: support.to_owned(),
                support_tokens: support.lines().map(str::to_owned).collect(),
                ..Self::default()
            };
        };
        let mut reader = Reader {
            path,
            source,
            language,
            outline: Self::default(),
            case_ranges: Vec::new(),
        };
        let root = tree.root_node();
        match language {
            Language::Python => reader.read_python(root, &[], is_test_file),
            Language::Rust => reader.read_rust(root, &[], is_test_file),
            Language::JavaScript if is_test_file => reader.read_javascript(root, &[]),
            Language::Go if is_test_file => reader.read_go(root),
            _ => {}
        }
        reader.finish(root, is_test_file)
    }

    /// The whole test side: the support code, and then the tests.
    pub fn text(&self) -> String {
        let cases = self.cases.iter().map(|case| &case.source);
        format!("{}\n{}", self.support, crate::base::text::join(cases, "\n"))
    }

    /// The numbers of the lines that belong to inline tests.
    pub fn inline_lines(&self, source: &str) -> BTreeSet<u32> {
        let mut lines = BTreeSet::new();
        let breaks: Vec<_> = source.match_indices('\n').map(|(at, _)| at).collect();
        let line_of = |offset: usize| breaks.partition_point(|at| *at < offset) as u32 + 1;
        for (_, range) in &self.inline {
            lines.extend(line_of(range.start)..=line_of(range.end));
        }
        lines
    }
}

struct Reader<'a> {
    path: &'a str,
    source: &'a str,
    language: Language,
    outline: Outline,
    case_ranges: Vec<Range<usize>>,
}

impl Reader<'_> {
    fn read_python(&mut self, block: Node, parents: &[String], is_test_file: bool) {
        self.read_docstring(block, parents);
        for node in children(block) {
            let definition = node.child_by_field_name("definition").unwrap_or(node);
            let name = definition.child_by_field_name("name");
            let title = field(definition, "name", self.source);
            let body = definition.child_by_field_name("body");
            match (definition.kind(), body) {
                ("function_definition", _) if is_test_file && title.starts_with("test") => {
                    self.add_case(&[node], name, title, parents);
                }
                ("function_definition", Some(body)) => {
                    self.read_docstring(body, &below(parents, title));
                }
                ("class_definition", Some(body)) if parents.len() < MAX_DEPTH => {
                    self.read_python(body, &below(parents, title), is_test_file);
                }
                ("import_statement" | "import_from_statement", _) if parents.is_empty() => {
                    self.outline.imports.push(node.byte_range());
                }
                _ => {}
            }
        }
    }

    fn read_docstring(&mut self, block: Node, item: &[String]) {
        let first = children(block)
            .into_iter()
            .find(|it| it.kind() != "comment");
        if let Some(docstring) = first.filter(|it| syntax::is_docstring(*it)) {
            let lines = text(docstring, self.source).lines();
            let from_first = lines.skip_while(|line| !line.contains(">>>"));
            self.add_doc(item, docstring.byte_range(), from_first.collect());
        }
    }

    fn read_rust(&mut self, block: Node, parents: &[String], is_test_side: bool) {
        let nodes = children(block);
        let is_prefix = |node: &Node| node.kind() == "attribute_item" || syntax::is_comment(*node);
        if parents.is_empty() {
            self.read_doc_comments(&nodes, "//!", &[]);
        }
        for group in nodes.split_inclusive(|node| !is_prefix(node)) {
            let item = group[group.len() - 1];
            let is_module_doc = |node: &Node| text(*node, self.source).starts_with("//!");
            let start = group.iter().rposition(is_module_doc).map_or(0, |at| at + 1);
            let Some(first) = group.get(start) else {
                continue;
            };
            let group = &group[start..];
            let range = first.start_byte()..item.end_byte();
            let name = item.child_by_field_name("name");
            let title = name.or(item.child_by_field_name("type"));
            let title = title.map_or("", |it| text(it, self.source));
            let path = below(parents, title.split('<').next().unwrap_or_default());

            let attributes = group.iter().filter(|it| it.kind() == "attribute_item");
            let attributes: Vec<_> = attributes.map(|it| text(*it, self.source)).collect();
            let is_test = item.kind() == "function_item" && attributes.iter().any(marks_test);
            let is_for_tests = is_test || attributes.iter().any(is_only_for_tests);
            let is_in_module = block.parent().is_none_or(|it| it.kind() == "mod_item");
            if is_for_tests && !is_test_side && is_in_module {
                self.outline.inline.push((parents.to_vec(), range.clone()));
            }
            let is_test_side = is_test_side || (is_for_tests && is_in_module);
            if !is_test_side {
                self.read_doc_comments(group, "///", &path);
            }
            match (item.kind(), item.child_by_field_name("body")) {
                _ if is_test => self.add_case(group, name, title, parents),
                ("use_declaration", _) if is_test_side => self.outline.imports.push(range),
                ("mod_item" | "impl_item" | "trait_item", Some(body)) if path.len() < MAX_DEPTH => {
                    if item.kind() == "mod_item" && !is_test_side {
                        let end = body.end_byte().saturating_sub(1);
                        self.outline.module_ends.push((path.clone(), end));
                    }
                    self.read_rust(body, &path, is_test_side);
                }
                _ => {}
            }
        }
    }

    fn read_doc_comments(&mut self, nodes: &[Node], marker: &str, item: &[String]) {
        let source = self.source;
        let is_doc = |node: &&Node| text(**node, source).starts_with(marker);
        let comments: Vec<_> = nodes.iter().filter(is_doc).collect();
        let (Some(first), Some(last)) = (comments.first(), comments.last()) else {
            return;
        };
        let mut examples = Vec::new();
        let mut is_in_example = false;
        for comment in &comments {
            let line = text(**comment, source)[marker.len()..].trim();
            let is_fence = line.starts_with("```");
            if is_fence || is_in_example {
                examples.push(line);
            }
            is_in_example ^= is_fence;
        }
        self.add_doc(item, first.start_byte()..last.end_byte(), examples);
    }

    fn add_doc(&mut self, item: &[String], range: Range<usize>, examples: Vec<&str>) {
        self.outline.docs.push((item.to_vec(), range));
        if examples.is_empty() {
            return;
        }
        let source = examples.join("\n");
        let code = examples.iter().filter(|line| !line.starts_with("//"));
        let pieces = code.flat_map(|line| diff::pieces(line));
        let tokens = pieces.filter(|piece| !piece.trim().is_empty());
        let mut parents = item.to_vec();
        let title = parents.pop().unwrap_or_default();
        self.outline.cases.push(TestCase {
            file: self.path.to_owned(),
            language: self.language,
            parents,
            title,
            is_doctest: true,
            tokens: tokens.map(str::to_owned).collect(),
            checks: Checks {
                count: source.matches("assert").count(),
                ..Checks::default()
            },
            source,
        });
    }

    fn read_go(&mut self, root: Node) {
        for node in children(root) {
            let title = field(node, "name", self.source);
            let prefixes = ["Test", "Example", "Fuzz", "Benchmark"];
            if node.kind() == "import_declaration" {
                self.outline.imports.push(node.byte_range());
            } else if title != "TestMain" && prefixes.iter().any(|it| title.starts_with(it)) {
                self.add_case(&[node], node.child_by_field_name("name"), title, &[]);
            }
        }
    }

    fn read_javascript(&mut self, top: Node, parents: &[String]) {
        syntax::walk(top, |node| {
            let is_require = node.kind() == "lexical_declaration"
                && parents.is_empty()
                && field(node.named_child(0).unwrap_or(node), "value", self.source)
                    .starts_with("require(");
            if node.kind() == "import_statement" || is_require {
                self.outline.imports.push(node.byte_range());
                return false;
            }
            let arguments = node.child_by_field_name("arguments");
            let Some(arguments) = arguments.filter(|_| node.kind() == "call_expression") else {
                return true;
            };
            let callee = field(node, "function", self.source);
            let Some(title_node) = arguments.named_child(0) else {
                return true;
            };
            let title = || javascript_title(title_node, callee, self.source);
            let mut words = diff::words(callee);
            match words.next().unwrap_or_default() {
                "describe" | "suite" | "context" | "xdescribe" | "fdescribe"
                    if parents.len() < MAX_DEPTH =>
                {
                    self.read_javascript(arguments, &below(parents, &title()));
                }
                "test" | "it" | "specify" | "xit" | "xtest" | "fit" => {
                    self.add_case(&[node], Some(title_node), &title(), parents);
                }
                _ => return true,
            }
            false
        });
    }

    fn add_case(&mut self, nodes: &[Node], name: Option<Node>, title: &str, parents: &[String]) {
        let mut tokens = Vec::new();
        let mut checks = Checks::default();
        for node in nodes {
            syntax::push_tokens(*node, self.source, &mut tokens);
            checks.add(*node, self.source);
        }
        if let Some(name) = name
            && let Some(index) = tokens.iter().position(|(at, _)| *at == name.start_byte())
        {
            let (_, token) = tokens.remove(index);
            if let Some(index) = checks.values.iter().position(|value| *value == token) {
                checks.values.remove(index);
            }
        }
        let range = nodes[0].start_byte()..nodes[nodes.len() - 1].end_byte();
        self.outline.cases.push(TestCase {
            file: self.path.to_owned(),
            language: self.language,
            parents: parents.to_vec(),
            title: title.to_owned(),
            is_doctest: false,
            source: self.source[range.clone()].to_owned(),
            tokens: tokens.into_iter().map(|(_, token)| token).collect(),
            checks,
        });
        self.case_ranges.push(range);
    }

    fn finish(mut self, root: Node, is_test_file: bool) -> Outline {
        let mut sides: Vec<_> = self.outline.inline.iter().map(|it| it.1.clone()).collect();
        if is_test_file {
            sides.clear();
            sides.push(0..self.source.len());
        }
        let is_support = |at: usize| covers(&sides, at) && !covers(&self.case_ranges, at);

        let characters = self.source.char_indices();
        let support = characters.filter(|(at, _)| is_support(*at));
        self.outline.support = support.map(|(_, character)| character).collect();

        let mut tokens = Vec::new();
        syntax::push_tokens(root, self.source, &mut tokens);
        tokens.retain(|(at, _)| is_support(*at) && !covers(&self.outline.imports, *at));
        let position = |offset: usize| tokens.partition_point(|(at, _)| *at < offset);
        syntax::walk(root, |node| {
            let is_function = node.kind().contains("function") || node.kind().contains("method");
            let name = field(node, "name", self.source);
            let is_named = is_function || node.kind() == "variable_declarator";
            if !is_named || name.is_empty() || !is_support(node.start_byte()) {
                return true;
            }
            let place = position(node.start_byte())..position(node.end_byte());
            self.outline.functions.push((name.to_owned(), place));
            let mut checks = Checks::default();
            checks.add(node, self.source);
            if checks.count > 0 {
                self.outline.helpers.insert(name.to_owned());
            }
            false
        });
        self.outline.support_tokens = tokens.into_iter().map(|(_, token)| token).collect();
        self.outline
    }
}

/// Whether one of some ranges, which are in order and don't overlap, holds an offset.
fn covers(ranges: &[Range<usize>], offset: usize) -> bool {
    let index = ranges.partition_point(|range| range.end <= offset);
    ranges.get(index).is_some_and(|it| it.contains(&offset))
}

fn below(parents: &[String], name: &str) -> Vec<String> {
    let mut path = parents.to_vec();
    path.push(name.to_owned());
    path
}

/// Such as `#[test]`, `#[tokio::test]` and `#[rstest]`.
fn marks_test(attribute: &&str) -> bool {
    let path = attribute.split('(').next().unwrap_or_default();
    let name = diff::words(path).last().unwrap_or_default();
    name.ends_with("test") || matches!(name, "test_case" | "quickcheck")
}

fn is_only_for_tests(attribute: &&str) -> bool {
    let compact = attribute.replace(' ', "");
    let has_test = compact.contains("(test") || compact.contains(",test");
    compact == "#[cfg(test)]"
        || (compact.starts_with("#[cfg(all(") && has_test && !compact.contains("not(test"))
}

/// A title, with a placeholder for each part that is only known when the test runs.
fn javascript_title(node: Node, callee: &str, source: &str) -> String {
    if !syntax::is_string(node) {
        return PLACEHOLDER.to_string();
    }
    let literal = text(node, source);
    let title = literal.get(1..literal.len() - 1).unwrap_or_default();
    let has_table = callee.contains('(') || callee.contains('`');
    let is_special = |it| it == '\\' || (it == '%' && has_table) || it == '$';
    match title.find(is_special) {
        Some(start) => format!("{}{PLACEHOLDER}", &title[..start]),
        None => title.to_owned(),
    }
}

#[cfg(test)]
#[path = "outline_tests.rs"]
mod tests;
