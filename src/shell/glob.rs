//! Matches a glob against the file system.
//!
//! The pattern is taken one path component at a time, so only the folders that it names are listed.
//! A glob with too many matches becomes one unknown path below its known start.

use super::reader::Reader;
use super::value::Value;

/// How many matches of one glob are judged one by one.
pub const MAX_MATCHES: usize = 2048;

impl Reader<'_> {
    /// The values that `value` stands for: its matches if it is a glob, and otherwise itself.
    pub fn glob_matches(&mut self, value: &Value) -> Vec<Value> {
        self.glob_matches_up_to(value, MAX_MATCHES)
    }

    pub fn glob_matches_of_all(&mut self, values: &[&Value]) -> Vec<Value> {
        let matches = values.iter().flat_map(|value| self.glob_matches(value));
        matches.collect()
    }

    pub fn glob_matches_up_to(&mut self, value: &Value, limit: usize) -> Vec<Value> {
        let found = match &value.glob {
            Some(pattern) if value.is_known() => self.search(pattern),
            _ => None,
        };
        match found {
            // Bash passes a glob that matches nothing on as it is.
            Some(paths) if paths.is_empty() => vec![Value::known(&value.text)],
            Some(paths) if paths.len() <= limit => paths.into_iter().map(Value::known).collect(),
            _ => vec![value.without_glob()],
        }
    }

    /// The paths that match, or `None` if they can't be told.
    fn search(&mut self, pattern: &str) -> Option<Vec<String>> {
        let component_count = pattern.split('/').count();
        let mut paths = vec![String::new()];
        let mut follows_globstar = false;
        for (index, component) in pattern.split('/').enumerate() {
            let mut longer_paths = Vec::new();
            for mut path in paths {
                if !self.budget.spend_on_text(path.len()) {
                    return None;
                }
                if index > 0 && !follows_globstar {
                    path.push('/');
                }
                if component == "**" && index + 1 < component_count {
                    longer_paths.append(&mut self.folders_at_any_depth(path)?);
                    continue;
                }
                if !is_pattern(component) {
                    longer_paths.push(path + component);
                    continue;
                }
                for name in self.matching_names(&path, component)? {
                    longer_paths.push(format!("{path}{name}"));
                }
            }
            paths = longer_paths;
            follows_globstar = component == "**";
        }
        let last = pattern.rsplit('/').next().unwrap_or_default();
        if !is_pattern(last) && is_pattern(pattern) {
            paths.retain(|path| self.exists(path));
        }
        paths.sort();
        paths.dedup();
        Some(paths)
    }

    /// A shell only gives the matches that are there, also where a glob ends in a plain name.
    fn exists(&mut self, path: &str) -> bool {
        let (folder, name) = path.rsplit_once('/').unwrap_or((".", path));
        let Some(folder) = self.resolve_one(&Value::known(format!("{folder}/."))) else {
            return true;
        };
        let entry = folder.join(name);
        let is_there = entry.symlink_metadata().is_ok() || self.file_system.is_folder(&entry);
        self.file_system.is_folder(&folder) && is_there
    }

    /// What `**/` matches in zsh, which includes all that it matches in Bash. Each path is empty or
    /// ends in a slash, like `start`.
    fn folders_at_any_depth(&mut self, start: String) -> Option<Vec<String>> {
        let mut folders = vec![start];
        let mut searched = 0;
        while let Some(folder) = folders.get(searched).cloned() {
            searched += 1;
            let resolved = self.resolve_one(&Value::known(format!("{folder}.")))?;
            for name in self.matching_names(&folder, "*")? {
                let metadata = resolved.join(&name).symlink_metadata();
                if metadata.is_ok_and(|metadata| metadata.is_dir()) {
                    folders.push(format!("{folder}{name}/"));
                }
            }
        }
        Some(folders)
    }

    /// The names in `folder` that match one component of a pattern.
    fn matching_names(&mut self, folder: &str, component: &str) -> Option<Vec<String>> {
        let mut pattern = component.to_owned();
        // The matcher would take a leading `!` for a negation.
        if pattern.starts_with('!') {
            pattern.insert(0, '\\');
        }
        let folder = if folder.is_empty() { "." } else { folder };
        let folder = self.resolve_one(&Value::known(folder))?;
        let mut names = self.file_system.list(&folder)?;
        let total_length: usize = names.iter().map(String::len).sum();
        let work = total_length.saturating_mul(pattern.len());
        if !self.budget.spend_on_text(work) {
            return None;
        }
        if !pattern.starts_with('.') {
            names.retain(|name| !name.starts_with('.'));
        }
        names.retain(|name| fast_glob::glob_match(&pattern, name));
        Some(names)
    }
}

fn is_pattern(text: &str) -> bool {
    text.contains(['*', '?', '[', '\\'])
}
