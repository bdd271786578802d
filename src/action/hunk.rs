//! One change within a file of a patch, and what a file holds once its hunks are applied.
//!
//! A hunk has no line numbers. It is placed by searching for its old lines, from where the hunk
//! before it ended. The patch tool prefers an exact match anywhere ahead, and only then tries
//! looser comparisons, so we search in the same order.

use std::borrow::Cow;
use std::cell::OnceCell;

use memchr::memmem;

/// A search that finds nothing reads the rest of the file. Allowing only this many of them keeps
/// the time linear in the size of the file. A hunk that matches exactly needs none.
const MAX_FAILED_SEARCHES: usize = 1024;

/// A run of lines to keep, remove and add.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Hunk {
    /// The text after `@@`: a line that comes somewhere before the change.
    pub(super) anchor: Option<String>,
    pub(super) lines: Vec<HunkLine>,
    /// Whether the old lines must be the last ones of the file.
    pub(super) at_end_of_file: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum HunkLine {
    Context(String),
    Removed(String),
    Added(String),
}

impl HunkLine {
    fn before(&self) -> Option<&str> {
        match self {
            Self::Context(text) | Self::Removed(text) => Some(text),
            Self::Added(_) => None,
        }
    }

    fn after(&self) -> Option<&str> {
        match self {
            Self::Context(text) | Self::Added(text) => Some(text),
            Self::Removed(_) => None,
        }
    }
}

impl Hunk {
    /// The lines that the hunk expects to find, context included. Each ends in a newline.
    pub fn old_text(&self) -> String {
        join_lines(self.lines.iter().filter_map(HunkLine::before))
    }

    /// The lines that the hunk leaves, context included. Each ends in a newline.
    pub fn new_text(&self) -> String {
        join_lines(self.lines.iter().filter_map(HunkLine::after))
    }
}

fn join_lines<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    lines.flat_map(|line| [line, "\n"]).collect()
}

/// The text of a file after its hunks are applied, or `None` if their old lines aren't found.
///
/// Lines that stay keep their own spaces and line endings. Added lines end as the file's first does.
pub fn apply_hunks(original: &str, hunks: &[Hunk]) -> Option<String> {
    let mut finder = LineFinder::new(original);
    let mut editor = Editor::new(original);
    let mut appended = Vec::new();
    for hunk in hunks {
        if let Some(anchor) = &hunk.anchor {
            let found = finder.find(&[anchor], editor.position, false)?;
            editor.keep_until(found + 1);
        }
        let mut old_lines: Vec<&str> = hunk.lines.iter().filter_map(HunkLine::before).collect();
        // With no old lines to place them by, added lines go to the end of the file.
        if old_lines.is_empty() {
            appended.extend(hunk.lines.iter().filter_map(HunkLine::after));
            continue;
        }
        let mut found = finder.find(&old_lines, editor.position, hunk.at_end_of_file);
        // An empty last line may stand for the file's final newline, or just part two hunks.
        if found.is_none() && old_lines.last() == Some(&"") {
            old_lines.pop();
            found = finder.find(&old_lines, editor.position, hunk.at_end_of_file);
        }
        editor.keep_until(found?);
        editor.apply(hunk, old_lines.len());
    }
    editor.keep_until(editor.lines.len());
    for line in appended {
        editor.add(line);
    }
    Some(editor.output)
}

/// Builds the new text while it moves forward through the old lines.
struct Editor<'a> {
    /// The old lines, with their endings.
    lines: Vec<&'a str>,
    /// The first old line that is neither kept nor removed yet.
    position: usize,
    line_ending: &'static str,
    output: String,
}

impl<'a> Editor<'a> {
    fn new(original: &'a str) -> Self {
        let lines: Vec<&str> = original.split_inclusive('\n').collect();
        let uses_crlf = lines.first().is_some_and(|line| line.ends_with("\r\n"));
        Self {
            lines,
            position: 0,
            line_ending: if uses_crlf { "\r\n" } else { "\n" },
            output: String::with_capacity(original.len()),
        }
    }

    fn keep_until(&mut self, end: usize) {
        for line in &self.lines[self.position..end] {
            self.output.push_str(line);
            if !line.ends_with('\n') {
                self.output.push_str(self.line_ending);
            }
        }
        self.position = end;
    }

    fn add(&mut self, line: &str) {
        self.output.push_str(line);
        self.output.push_str(self.line_ending);
    }

    /// Applies a hunk of which `matched` old lines were found at the current position.
    fn apply(&mut self, hunk: &Hunk, matched: usize) {
        let end = self.position + matched;
        for line in &hunk.lines {
            match line {
                HunkLine::Added(text) => self.add(text),
                _ if self.position == end => {}
                HunkLine::Context(_) => self.keep_until(self.position + 1),
                HunkLine::Removed(_) => self.position += 1,
            }
        }
    }
}

/// Reduces a line to the part of it that is compared.
type Comparison = fn(&str) -> Cow<'_, str>;

/// From the strictest to the loosest.
const COMPARISONS: [Comparison; 4] = [
    |line| line.into(),
    |line| line.trim_end().into(),
    |line| line.trim().into(),
    |line| line.trim().chars().map(plain_punctuation).collect(),
];

/// The ASCII character that a typographic dash, quote or space passes for.
fn plain_punctuation(character: char) -> char {
    match character {
        '\u{2010}'..='\u{2015}' | '\u{2212}' => '-',
        '\u{2018}'..='\u{201B}' => '\'',
        '\u{201C}'..='\u{201F}' => '"',
        '\u{A0}' | '\u{2002}'..='\u{200A}' | '\u{202F}' | '\u{205F}' | '\u{3000}' => ' ',
        other => other,
    }
}

/// Finds runs of lines in a file.
struct LineFinder<'a> {
    lines: Vec<&'a str>,
    /// The file under each comparison, made when that comparison is first needed.
    reduced: [OnceCell<ReducedLines>; COMPARISONS.len()],
    failed_searches: usize,
}

impl<'a> LineFinder<'a> {
    fn new(text: &'a str) -> Self {
        Self {
            lines: text.lines().collect(),
            reduced: Default::default(),
            failed_searches: 0,
        }
    }

    /// The index of the line at which `wanted` starts, at or after `from`.
    fn find(&mut self, wanted: &[&str], from: usize, at_end: bool) -> Option<usize> {
        let last_start = self.lines.len().checked_sub(wanted.len())?;
        let from = if at_end { from.max(last_start) } else { from };
        for (comparison, reduced) in COMPARISONS.into_iter().zip(&self.reduced) {
            if self.failed_searches == MAX_FAILED_SEARCHES {
                return None;
            }
            let file = reduced.get_or_init(|| ReducedLines::new(&self.lines, comparison));
            if let Some(found) = file.find(&ReducedLines::new(wanted, comparison), from) {
                return Some(found);
            }
            self.failed_searches += 1;
        }
        None
    }
}

/// Lines as one text with a newline on both sides of each, so that a substring search, which takes
/// linear time, matches whole lines only.
struct ReducedLines {
    text: String,
    /// The offset of each newline.
    newlines: Vec<usize>,
}

impl ReducedLines {
    fn new(lines: &[&str], comparison: Comparison) -> Self {
        let mut text = String::from("\n");
        let mut newlines = vec![0];
        for line in lines {
            text.push_str(&comparison(line));
            newlines.push(text.len());
            text.push('\n');
        }
        Self { text, newlines }
    }

    fn find(&self, wanted: &Self, from: usize) -> Option<usize> {
        let start = self.newlines[from];
        let offset = memmem::find(&self.text.as_bytes()[start..], wanted.text.as_bytes())?;
        self.newlines.binary_search(&(start + offset)).ok()
    }
}
