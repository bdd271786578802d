//! Matches a glob against the file system.

use super::reader::Reader;
use super::value::Value;

/// How many folder entries the globs of one line may look at. Past it, their matches are unknown.
pub const MAX_ENTRIES: usize = 20_000;

impl Reader<'_> {
    /// The values that `value` stands for: itself, unless it is a glob. More than `most` become one unknown path.
    pub fn glob_matches(&mut self, value: &Value, most: usize) -> Vec<Value> {
        let Some(pattern) = value
            .glob
            .as_deref()
            .filter(|_| value.unknown_part.is_none())
        else {
            return vec![value.without_glob()];
        };
        match self.search(pattern) {
            // Bash passes a glob that matches nothing as it is.
            Some(found) if found.is_empty() => vec![Value::known(&value.text)],
            Some(found) if found.len() <= most => found.into_iter().map(Value::known).collect(),
            _ => vec![value.without_glob()],
        }
    }

    fn search(&mut self, pattern: &str) -> Option<Vec<String>> {
        let mut found = vec![String::new()];
        for (index, part) in pattern.split('/').enumerate() {
            let mut next = Vec::new();
            for mut start in found {
                self.budget.spend_on_text(start.len()).then_some(())?;
                start.push_str(if index > 0 { "/" } else { "" });
                if !part.contains(['*', '?', '[', '\\']) {
                    next.push(start + part);
                    continue;
                }
                // A leading `!` would negate the glob.
                let part = if part.starts_with('!') {
                    format!("\\{part}")
                } else {
                    part.to_owned()
                };
                let folder =
                    self.resolve_one(&Value::known(if start.is_empty() { "." } else { &start }))?;
                let names = self.file_system.names(&folder)?;
                let letters: usize = names.iter().map(String::len).sum();
                self.budget
                    .spend_on_text(letters.saturating_mul(part.len()))
                    .then_some(())?;
                let shown = names
                    .into_iter()
                    .filter(|name| !name.starts_with('.') || part.starts_with('.'));
                next.extend(
                    shown
                        .filter(|name| fast_glob::glob_match(&part, name))
                        .map(|name| format!("{start}{name}")),
                );
            }
            found = next;
        }
        found.sort();
        found.dedup();
        Some(found)
    }
}
