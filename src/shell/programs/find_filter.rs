//! Tells whether an expression of `find` picks nothing but caches.
//!
//! `find . -name '*.pyc' -delete` is harmless, though it could reach any folder. An action picks
//! only caches if every way to it through the expression passes a test for a cache's name.

use crate::shell::value::Value;

/// Follows an expression from its start, word by word.
pub struct CacheFilter {
    is_cache_name: fn(&str) -> bool,
    /// One for the whole expression, and one for each parenthesis that is open.
    groups: Vec<Group>,
    is_negated: bool,
}

#[derive(Default)]
struct Group {
    /// A cache's name that the current alternative has tested for.
    cache: Option<String>,
    /// Whether an earlier alternative takes other files.
    has_open_alternative: bool,
    is_negated: bool,
}

impl CacheFilter {
    pub fn new(is_cache_name: fn(&str) -> bool) -> Self {
        Self {
            is_cache_name,
            groups: vec![Group::default()],
            is_negated: false,
        }
    }

    /// Takes in one operator or test. `next` is the word after it.
    pub fn read(&mut self, word: &str, next: Option<&Value>) {
        let is_negated = std::mem::take(&mut self.is_negated);
        match word {
            "!" | "-not" => self.is_negated = true,
            "(" => self.groups.push(Group {
                is_negated,
                ..Group::default()
            }),
            ")" if self.groups.len() > 1 => {
                let cache = self.groups.pop().and_then(Group::into_cache);
                self.require(cache);
            }
            "-o" | "-or" | "," => {
                if let Some(group) = self.groups.last_mut() {
                    group.has_open_alternative |= group.cache.take().is_none();
                }
            }
            "-name" | "-iname" if !is_negated => {
                let example = next.and_then(Value::literal).map(example_name);
                self.require(example.filter(|name| (self.is_cache_name)(name)));
            }
            _ => {}
        }
    }

    fn require(&mut self, cache: Option<String>) {
        if let Some(group) = self.groups.last_mut() {
            group.cache = group.cache.take().or(cache);
        }
    }

    /// The name of a cache that stands for all that reaches an action at this point.
    pub fn here(&self) -> Option<String> {
        self.groups.last()?.cache.clone()
    }

    /// The same for all that the whole expression is true of.
    pub fn at_end(mut self) -> Option<String> {
        self.groups.pop()?.into_cache()
    }
}

impl Group {
    fn into_cache(self) -> Option<String> {
        let is_bounded = !self.has_open_alternative && !self.is_negated;
        self.cache.filter(|_| is_bounded)
    }
}

/// A name that the pattern matches, if its only wildcard is a `*` at its start.
fn example_name(pattern: &str) -> String {
    let name = match pattern.strip_prefix('*') {
        Some(rest) => format!(
            "x{}",
            rest.replace("py[co]", "pyc").replace("py[cod]", "pyc")
        ),
        None => pattern.to_owned(),
    };
    if name.contains(['*', '?', '[']) {
        return String::new();
    }
    name
}
