//! Reads notes as lines, each marked with its place in the Markdown's block structure.
//!
//! pulldown-cmark finds the comments, the fenced code and the underlined headings. Notes are seldom
//! strict Markdown, so it is given a copy in which a few misleading marks are masked, and its
//! offsets are then used on the original. An indented block is read again without its indent,
//! because it is more often a note that was written indented than code.

use std::borrow::Cow;
use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

/// How many times an indented block is read again inside another. Deeper ones are plain lines.
const MAX_INDENTED_DEPTH: usize = 3;

#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub text: &'a str,
    pub kind: LineKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LineKind {
    Plain,
    /// The content of a fenced block, which holds no titles.
    Code,
    /// The line above a `===` or `---`, with its level as a heading.
    Underlined(usize),
}

/// Calls `visit` with each line, leaving out comments and the lines that open a fence.
pub fn read(text: &str, visit: &mut dyn FnMut(Line)) {
    read_at_depth(text, 0, visit);
}

fn read_at_depth(text: &str, depth: usize, visit: &mut dyn FnMut(Line)) {
    let text = without_comments(text);
    let masked = mask(&text);
    let mut read_to = 0;
    for (event, range) in Parser::new(&masked).into_offset_iter() {
        let Event::Start(tag @ (Tag::CodeBlock(_) | Tag::Heading { .. })) = event else {
            continue;
        };
        let start = line_start(&text, range.start).max(read_to);
        visit_all(&text[read_to..start], LineKind::Plain, visit);
        read_to = line_end(&text, range.end).max(start);
        let block = &text[start..read_to];
        match tag {
            Tag::Heading { level, .. } => read_heading(block, level as usize, visit),
            Tag::CodeBlock(CodeBlockKind::Fenced(_)) => {
                let (_, code) = block.split_once('\n').unwrap_or_default();
                visit_all(code, LineKind::Code, visit);
            }
            _ if depth < MAX_INDENTED_DEPTH => read_at_depth(&dedent(block), depth + 1, visit),
            _ => visit_all(block, LineKind::Plain, visit),
        }
    }
    visit_all(&text[read_to..], LineKind::Plain, visit);
}

fn visit_all(text: &str, kind: LineKind, visit: &mut dyn FnMut(Line)) {
    for text in text.lines() {
        visit(Line { text, kind });
    }
}

/// Markdown makes a heading of the whole paragraph above an underline, but a writer means only its
/// last line. A `#` heading is one line long, and `title` reads it.
fn read_heading(block: &str, level: usize, visit: &mut dyn FnMut(Line)) {
    match block.trim_end().rsplit_once('\n') {
        Some((paragraph, underline)) if underline.trim().len() >= 3 => {
            let (above, text) = paragraph.rsplit_once('\n').unwrap_or(("", paragraph));
            visit_all(above, LineKind::Plain, visit);
            visit(Line {
                text,
                kind: LineKind::Underlined(level),
            });
        }
        _ => visit_all(block, LineKind::Plain, visit),
    }
}

fn line_start(text: &str, offset: usize) -> usize {
    text[..offset].rfind('\n').map_or(0, |newline| newline + 1)
}

/// The end of the last line that a block ending at `offset` has text on.
fn line_end(text: &str, offset: usize) -> usize {
    let end = text[..offset].trim_end().len();
    text[end..]
        .find('\n')
        .map_or(text.len(), |length| end + length + 1)
}

fn dedent(block: &str) -> String {
    let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let written = block.lines().filter(|line| !line.trim().is_empty());
    let common = written.map(indent).min().unwrap_or(0);
    let lines = block.lines().map(|line| &line[common.min(indent(line))..]);
    lines.collect::<Vec<_>>().join("\n")
}

/// A copy of the same length, without the marks that would make the parser misread a note.
fn mask(text: &str) -> String {
    let last_comment_end = text.rfind("-->").unwrap_or(0);
    let mut masked = String::with_capacity(text.len());
    let mut lines = text.split_inclusive('\n').peekable();
    while let Some(line) = lines.next() {
        let is_underlined = lines.peek().is_some_and(|below| is_underline(below));
        let is_pointer = is_error_pointer(line);
        let start = masked.len();
        for (offset, character) in line.char_indices() {
            let is_misleading = match character {
                // A tag, or a comment that is never closed, would hide the fences after it.
                '<' => !line[offset..].starts_with("<!--") || start + offset >= last_comment_end,
                // A traceback's `~~~^^^` would open a fence.
                '~' => is_pointer,
                // An underlined `1. Cause` would be a list item instead of a heading.
                '0'..='9' => is_underlined,
                _ => false,
            };
            masked.push(if is_misleading { 'x' } else { character });
        }
    }
    masked
}

fn is_underline(line: &str) -> bool {
    let line = line.trim();
    line.len() >= 3 && (line.chars().all(|c| c == '=') || line.chars().all(|c| c == '-'))
}

/// Whether the line is the marks that a compiler or a traceback puts under the code at fault.
fn is_error_pointer(line: &str) -> bool {
    line.trim_start_matches([' ', '\t', '~']).starts_with('^')
}

/// Removes HTML comments, but not what only looks like one inside code.
fn without_comments(text: &str) -> Cow<'_, str> {
    if !text.contains("<!--") {
        return text.into();
    }
    let mut kept = String::new();
    let mut copied_to = 0;
    for (event, Range { start, end }) in Parser::new(&mask(text)).into_offset_iter() {
        if !matches!(event, Event::Start(Tag::HtmlBlock) | Event::InlineHtml(_)) {
            continue;
        }
        kept.push_str(&text[copied_to..start]);
        // A block runs to the end of the line on which its comment ends.
        for part in text[start..end].split("<!--") {
            kept.push_str(part.split_once("-->").map_or(part, |(_, after)| after));
        }
        copied_to = end;
    }
    (kept + &text[copied_to..]).into()
}
