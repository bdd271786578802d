//! Brace expansion: `a{b,c}` and `{1..3}`.

use super::limits::Budget;
use super::syntax::{Piece, Word};

/// Past these, the word counts as unknown.
const MAX_WORDS: usize = 1024;
const MAX_LETTERS: usize = 4096;

/// Only unquoted characters take part; other pieces are carried along.
#[derive(Clone, Copy)]
enum Atom<'a> {
    Letter(char),
    Other(&'a Piece),
}

pub enum Part<'a> {
    Made(Piece),
    Kept(&'a Piece),
}

impl Part<'_> {
    pub fn piece(&self) -> &Piece {
        match self {
            Self::Made(piece) => piece,
            Self::Kept(piece) => piece,
        }
    }
}

pub fn may_apply(word: &Word) -> bool {
    let has = |mark: &str| {
        word.iter()
            .any(|piece| matches!(piece, Piece::Bare(text) if text.contains(mark)))
    };
    has("{") && has("}") && (has(",") || has(".."))
}

/// `None` if there would be too many words.
pub fn expand<'a>(word: &'a Word, budget: &mut Budget) -> Option<Vec<Vec<Part<'a>>>> {
    let mut atoms = Vec::new();
    for piece in word {
        match piece {
            Piece::Bare(text) => atoms.extend(text.chars().take(MAX_LETTERS + 1).map(Atom::Letter)),
            other => atoms.push(Atom::Other(other)),
        }
        (atoms.len() <= MAX_LETTERS).then_some(())?;
    }
    let (mut pending, mut done) = (vec![atoms], Vec::new());
    while let Some(atoms) = pending.pop() {
        let Some((open, close, choices)) = first_group(&atoms, budget)? else {
            done.push(parts(&atoms));
            continue;
        };
        (pending.len() + done.len() + choices.len() <= MAX_WORDS).then_some(())?;
        pending.extend(
            choices
                .iter()
                .rev()
                .map(|choice| [&atoms[..open], choice, &atoms[close + 1..]].concat()),
        );
    }
    Some(done)
}

type Group<'a> = (usize, usize, Vec<Vec<Atom<'a>>>);

/// The first pair of braces that expands, and its choices. The outer `None` means that work ran out.
fn first_group<'a>(atoms: &[Atom<'a>], budget: &mut Budget) -> Option<Option<Group<'a>>> {
    for open in (0..atoms.len()).filter(|place| matches!(atoms[*place], Atom::Letter('{'))) {
        budget.spend_on_text(atoms.len() * 4).then_some(())?;
        let (mut depth, mut start, mut choices) = (0, open + 1, Vec::new());
        for (place, atom) in atoms.iter().enumerate().skip(open + 1) {
            match atom {
                Atom::Letter('{') => depth += 1,
                Atom::Letter('}') if depth > 0 => depth -= 1,
                Atom::Letter(',') if depth == 0 => {
                    choices.push(atoms[std::mem::replace(&mut start, place + 1)..place].to_vec())
                }
                Atom::Letter('}') => {
                    let last = &atoms[start..place];
                    if choices.is_empty() {
                        choices = range(last).unwrap_or_default()
                    } else {
                        choices.push(last.to_vec())
                    }
                    if choices.is_empty() {
                        break;
                    }
                    return Some(Some((open, place, choices)));
                }
                _ => {}
            }
        }
    }
    Some(None)
}

/// `1..9`, `01..10..2` or `a..e`. One that is too long is cut just past the limit.
fn range<'a>(atoms: &[Atom]) -> Option<Vec<Vec<Atom<'a>>>> {
    let letters = atoms.iter().map(|atom| {
        if let Atom::Letter(letter) = atom {
            Some(*letter)
        } else {
            None
        }
    });
    let text: String = letters.collect::<Option<_>>()?;
    let (from, rest) = text.split_once("..")?;
    let (to, step) = rest.split_once("..").unwrap_or((rest, "1"));
    let step = i64::from(step.parse::<i32>().ok()?).abs().max(1);
    let are_letters = [from, to]
        .iter()
        .all(|end| matches!(end.as_bytes(), [byte] if byte.is_ascii_alphabetic()));
    let number = |end: &str| {
        if are_letters {
            end.bytes().next().map(i32::from)
        } else {
            end.parse().ok()
        }
    };
    let (first, last) = (i64::from(number(from)?), i64::from(number(to)?));
    let is_padded = [from, to]
        .iter()
        .any(|end| end.len() > 1 && end.starts_with('0'));
    let width = if is_padded {
        from.len().max(to.len())
    } else {
        0
    };
    let items = (0..=(last - first).abs() / step)
        .take(MAX_WORDS + 1)
        .map(|count| {
            let item = first + count * step * (last - first).signum();
            let letter = u8::try_from(item).ok().filter(|_| are_letters);
            let text = letter.map_or_else(
                || format!("{item:0width$}"),
                |letter| char::from(letter).to_string(),
            );
            text.chars().map(Atom::Letter).collect()
        });
    Some(items.collect())
}

fn parts<'a>(atoms: &[Atom<'a>]) -> Vec<Part<'a>> {
    let mut parts = Vec::new();
    for atom in atoms {
        match (atom, parts.last_mut()) {
            (Atom::Letter(letter), Some(Part::Made(Piece::Bare(text)))) => text.push(*letter),
            (Atom::Letter(letter), _) => parts.push(Part::Made(Piece::Bare(letter.to_string()))),
            (Atom::Other(piece), _) => parts.push(Part::Kept(piece)),
        }
    }
    parts
}
