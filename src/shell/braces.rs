//! Brace expansion: `a{b,c}` and `{1..3}`.
//!
//! A word is taken apart into atoms. The first pair of braces that expands is replaced by each of
//! its choices, and the results are expanded again until no such pair is left.

use super::limits::Budget;
use super::syntax::{Piece, Word};

// Past these, the word counts as unknown.
const MAX_WORDS: usize = 1024;
const MAX_ATOMS: usize = 4096;

/// Only unquoted characters take part in the expansion. Other pieces are carried along whole.
#[derive(Clone, Copy)]
enum Atom<'a> {
    Character(char),
    Other(&'a Piece),
}

/// A piece of an expanded word.
pub enum Part<'a> {
    New(Piece),
    Original(&'a Piece),
}

impl Part<'_> {
    pub fn piece(&self) -> &Piece {
        match self {
            Self::New(piece) => piece,
            Self::Original(piece) => piece,
        }
    }
}

/// A pair of braces that expands.
struct Group<'a> {
    open: usize,
    close: usize,
    choices: Vec<Vec<Atom<'a>>>,
}

/// A quick test that spares most words the expansion.
pub fn may_apply(word: &Word) -> bool {
    let has_unquoted = |mark: &str| {
        word.iter()
            .any(|piece| matches!(piece, Piece::Bare(text) if text.contains(mark)))
    };
    has_unquoted("{") && has_unquoted("}") && (has_unquoted(",") || has_unquoted(".."))
}

/// The words that `word` expands to, or `None` if that passes a limit.
pub fn expand<'a>(word: &'a Word, budget: &mut Budget) -> Option<Vec<Vec<Part<'a>>>> {
    let mut pending = vec![to_atoms(word)?];
    let mut finished = Vec::new();
    while let Some(atoms) = pending.pop() {
        let group = first_group(&atoms, budget);
        budget.check().ok()?;
        let Some(group) = group else {
            finished.push(to_parts(&atoms));
            continue;
        };
        if pending.len() + finished.len() + group.choices.len() > MAX_WORDS {
            return None;
        }
        // The last choice goes on the stack first, so that the words come out in order.
        for choice in group.choices.iter().rev() {
            pending.push([&atoms[..group.open], choice, &atoms[group.close + 1..]].concat());
        }
    }
    Some(finished)
}

fn to_atoms(word: &Word) -> Option<Vec<Atom<'_>>> {
    let mut atoms = Vec::new();
    for piece in word {
        match piece {
            Piece::Bare(text) => {
                atoms.extend(text.chars().take(MAX_ATOMS + 1).map(Atom::Character))
            }
            other => atoms.push(Atom::Other(other)),
        }
        if atoms.len() > MAX_ATOMS {
            return None;
        }
    }
    Some(atoms)
}

fn to_parts<'a>(atoms: &[Atom<'a>]) -> Vec<Part<'a>> {
    let mut parts = Vec::new();
    for atom in atoms {
        match (atom, parts.last_mut()) {
            (Atom::Character(c), Some(Part::New(Piece::Bare(text)))) => text.push(*c),
            (Atom::Character(c), _) => parts.push(Part::New(Piece::Bare(c.to_string()))),
            (Atom::Other(piece), _) => parts.push(Part::Original(piece)),
        }
    }
    parts
}

fn first_group<'a>(atoms: &[Atom<'a>], budget: &mut Budget) -> Option<Group<'a>> {
    for (open, atom) in atoms.iter().enumerate() {
        if !matches!(atom, Atom::Character('{')) {
            continue;
        }
        if !budget.spend_on_text(atoms.len() * 4) {
            return None;
        }
        if let Some(group) = group_at(atoms, open) {
            return Some(group);
        }
    }
    None
}

/// The group that the `{` at `open` starts, if it is closed and holds a comma or a range.
fn group_at<'a>(atoms: &[Atom<'a>], open: usize) -> Option<Group<'a>> {
    let mut depth = 0;
    let mut choice_start = open + 1;
    let mut choices = Vec::new();
    for (index, atom) in atoms.iter().enumerate().skip(open + 1) {
        match atom {
            Atom::Character('{') => depth += 1,
            Atom::Character('}') if depth > 0 => depth -= 1,
            Atom::Character(',') if depth == 0 => {
                choices.push(atoms[choice_start..index].to_vec());
                choice_start = index + 1;
            }
            Atom::Character('}') => {
                let last = &atoms[choice_start..index];
                if choices.is_empty() {
                    choices = Range::parse(last)?.choices();
                } else {
                    choices.push(last.to_vec());
                }
                return Some(Group {
                    open,
                    close: index,
                    choices,
                });
            }
            _ => {}
        }
    }
    None
}

/// `1..9`, `01..10..2` or `a..e`.
struct Range {
    first: i64,
    last: i64,
    step: i64,
    /// Whether the numbers are the codes of letters.
    of_letters: bool,
    /// Numbers are padded with zeros to this many digits.
    width: usize,
}

impl Range {
    fn parse(atoms: &[Atom]) -> Option<Self> {
        let mut text = String::new();
        for atom in atoms {
            let Atom::Character(character) = atom else {
                return None;
            };
            text.push(*character);
        }
        let (first, rest) = text.split_once("..")?;
        let (last, step) = rest.split_once("..").unwrap_or((rest, "1"));

        let is_letter = |end: &str| matches!(end.as_bytes(), [byte] if byte.is_ascii_alphabetic());
        let of_letters = is_letter(first) && is_letter(last);
        let number = |text: &str| text.parse::<i32>().ok().map(i64::from);
        let bound = |end: &str| {
            if of_letters {
                end.bytes().next().map(i64::from)
            } else {
                number(end)
            }
        };
        let is_padded = |end: &str| end.len() > 1 && end.starts_with('0');
        let mut width = 0;
        if is_padded(first) || is_padded(last) {
            width = first.len().max(last.len());
        }
        Some(Self {
            first: bound(first)?,
            last: bound(last)?,
            step: number(step)?.abs().max(1),
            of_letters,
            width,
        })
    }

    /// A range that is too long is cut just past the limit, which the caller then notices.
    fn choices<'a>(&self) -> Vec<Vec<Atom<'a>>> {
        let distance = self.last - self.first;
        let mut choices = Vec::new();
        for count in (0..=distance.abs() / self.step).take(MAX_WORDS + 1) {
            let item = self.first + count * self.step * distance.signum();
            let text = match u8::try_from(item) {
                Ok(code) if self.of_letters => char::from(code).to_string(),
                _ => format!("{item:0width$}", width = self.width),
            };
            choices.push(text.chars().map(Atom::Character).collect());
        }
        choices
    }
}
