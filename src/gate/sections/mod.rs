//! Finds named sections in notes, however a model chose to write them.
//!
//! `lines` reads the Markdown's block structure, and `title` picks out the lines that start a
//! section: headings, bold lines and `Label:` lines. This file keeps a stack of the open sections
//! and gives each line of text to one of them. `name` says whether a title has a wanted name, and
//! `placeholder` whether a section holds real text.

mod lines;
mod name;
mod placeholder;
#[cfg(test)]
mod tests;
mod title;

use lines::{Line, LineKind};
use name::WantedNames;
use title::Title;

/// How many sections of one name have text, and how many have none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Found {
    pub filled: usize,
    pub empty: usize,
}

/// A section whose end hasn't been reached yet.
struct OpenSection {
    level: usize,
    /// The indexes of the wanted names that its title has.
    names: Vec<usize>,
    text: String,
}

struct Counter {
    wanted: WantedNames,
    /// The outermost section comes first.
    open: Vec<OpenSection>,
    /// For each name, how many of the open sections, from the outermost, hold a section that was
    /// counted for it. "Options" around "Option 1" and "Option 2" is not a third option.
    superseded: Vec<usize>,
    found: Vec<Found>,
    /// The text of the first section that was counted.
    first_text: Option<String>,
}

/// Counts the sections of each name. With `counting`, several are wanted, so a title that only
/// mentions the name isn't one more.
pub fn count(text: &str, names: &[String], counting: bool) -> Vec<Found> {
    Counter::of(text, names, counting).found
}

/// The text of the first section of this name that has any.
pub fn section_text(text: &str, name: &str) -> Option<String> {
    Counter::of(text, &[name.to_owned()], false).first_text
}

impl Counter {
    fn of(text: &str, names: &[String], counting: bool) -> Self {
        let mut counter = Self {
            wanted: WantedNames::new(names, counting),
            open: Vec::new(),
            superseded: vec![0; names.len()],
            found: vec![Found::default(); names.len()],
            first_text: None,
        };
        lines::read(text, &mut |line| counter.add_line(line));
        counter.close_sections(0);
        counter
    }

    fn add_line(&mut self, line: Line) {
        let body = match self.title_of(line) {
            Some(title) => self.start_section(&title, line.text),
            None => line.text,
        };
        // Text belongs to the nearest wanted section, so "Rollback" doesn't fill a "Validation"
        // that lies around it.
        let mut innermost_first = self.open.iter_mut().rev();
        if let Some(section) = innermost_first.find(|section| !section.names.is_empty()) {
            section.text.push_str(body);
            section.text.push('\n');
        }
    }

    fn title_of<'a>(&self, line: Line<'a>) -> Option<Title<'a>> {
        if line.kind == LineKind::Code {
            return None;
        }
        match Title::parse(line) {
            None if self.wanted.is_bare_name(line.text) => Some(Title::bare(line.text)),
            title => title,
        }
    }

    /// Starts a section, unless the title is only prose with a colon. Returns the part of the line
    /// that counts as text.
    fn start_section<'a>(&mut self, title: &Title<'a>, line: &'a str) -> &'a str {
        let names = self.wanted.in_title(title);
        if names.is_empty() && !title.is_prominent() && !title.is_form_field() {
            return line;
        }
        let is_plain_item = names.is_empty() && title.is_list_item();
        self.close_sections(title.level);
        self.open.push(OpenSection {
            level: title.level,
            names,
            text: String::new(),
        });
        if is_plain_item { line } else { title.rest }
    }

    /// Ends and counts the open sections of this level and deeper ones.
    fn close_sections(&mut self, level: usize) {
        while let Some(section) = self.open.pop_if(|section| section.level >= level) {
            let depth = self.open.len();
            let is_filled = placeholder::has_real_text(&section.text);
            for (name, superseded) in self.superseded.iter_mut().enumerate() {
                if *superseded > depth {
                    *superseded = depth;
                } else if section.names.contains(&name) && is_filled {
                    self.found[name].filled += 1;
                    self.first_text
                        .get_or_insert_with(|| section.text.trim().to_owned());
                    *superseded = depth;
                } else if section.names.contains(&name) {
                    self.found[name].empty += 1;
                }
            }
        }
    }
}
