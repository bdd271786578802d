//! Decides whether a title has one of the wanted names.
//!
//! Both are compared as lists of lower-case words, so emphasis, punctuation and numbering make no
//! difference. A title may have a few more words than the name, as "Likely root cause" has.

use unicode_normalization::UnicodeNormalization;

use super::title::Title;

/// Words that may come before a name that is being counted, as in "Second option".
const ORDINALS: [&str; 8] = [
    "the",
    "first",
    "second",
    "third",
    "fourth",
    "fifth",
    "alternative",
    "candidate",
];

/// Words after a counted name that make the section one about the others, as in "Option summary".
const OVERVIEWS: [&str; 4] = ["comparison", "summary", "overview", "chosen"];

const MAX_WORDS_BEFORE: usize = 2;
const MAX_WORDS_AFTER_IN_LABEL: usize = 3;
const MAX_BARE_NAME_BYTES: usize = 79;
const MAX_COMPARED_CHARS: usize = 200;

type Words = Vec<String>;

pub struct WantedNames {
    /// For each name, its alternatives, which are written `A|B`.
    names: Vec<Vec<Words>>,
    /// Whether several sections of each name are wanted, which makes the match stricter.
    counting: bool,
}

impl WantedNames {
    pub fn new(names: &[String], counting: bool) -> Self {
        let alternatives = |name: &String| name.split('|').map(words).collect();
        Self {
            names: names.iter().map(alternatives).collect(),
            counting,
        }
    }

    /// Whether the line is one of the names and nothing else.
    pub fn is_bare_name(&self, line: &str) -> bool {
        if line.len() > MAX_BARE_NAME_BYTES {
            return false;
        }
        let line = words(line);
        self.names
            .iter()
            .any(|alternatives| alternatives.contains(&line))
    }

    /// The indexes of the names that the title has.
    pub fn in_title(&self, title: &Title) -> Vec<usize> {
        let title_words = words(title.name);
        let has_name = |name: &Words| self.has_name(&title_words, name, title.is_prominent());
        let indexes = 0..self.names.len();
        indexes
            .filter(|index| self.names[*index].iter().any(has_name))
            .collect()
    }

    fn has_name(&self, title: &[String], name: &[String], is_prominent: bool) -> bool {
        if name.is_empty() {
            return false;
        }
        title
            .windows(name.len())
            .enumerate()
            .any(|(start, window)| {
                let before = &title[..start];
                let after = &title[start + name.len()..];
                window
                    .iter()
                    .zip(name)
                    .all(|(a, b)| self.is_same_word(a, b))
                    && self.allows_before(before)
                    && self.allows_after(after, is_prominent)
            })
    }

    /// A plural is the same word, except when counting: "Options" is not one option.
    fn is_same_word(&self, a: &str, b: &str) -> bool {
        let is_plural = a.strip_suffix('s') == Some(b) || b.strip_suffix('s') == Some(a);
        a == b || (is_plural && !self.counting)
    }

    fn allows_before(&self, before: &[String]) -> bool {
        let is_numbering = |word: &str| word.chars().all(char::is_numeric) || word.len() == 1;
        let mut extra = before.iter().filter(|word| !is_numbering(word));
        if self.counting {
            extra.all(|word| ORDINALS.contains(&word.as_str()))
        } else {
            extra.count() <= MAX_WORDS_BEFORE
        }
    }

    fn allows_after(&self, after: &[String], is_prominent: bool) -> bool {
        let is_overview = after
            .first()
            .is_some_and(|word| OVERVIEWS.contains(&word.as_str()));
        if self.counting && is_overview {
            return false;
        }
        is_prominent || after.len() <= MAX_WORDS_AFTER_IN_LABEL
    }
}

fn words(text: &str) -> Words {
    let normalized: String = text.chars().take(MAX_COMPARED_CHARS).nfkc().collect();
    let lower = normalized.to_lowercase();
    let parts = lower.split(|c: char| !c.is_alphanumeric());
    parts
        .filter(|word| !word.is_empty())
        .map(str::to_owned)
        .collect()
}
