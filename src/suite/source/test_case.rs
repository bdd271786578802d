//! A test as it is written, and how to tell which of a runner's results are its own.

use super::checks::Checks;
use super::syntax::Language;
use crate::suite::results::TestResult;
use crate::suite::workspace::{file_name, folder_of, path_in};

/// Stands for the part of a title that is filled in when the test runs.
pub const PLACEHOLDER: char = '\u{1}';

#[derive(Clone, Debug)]
pub struct TestCase {
    pub file: String,
    pub language: Language,
    /// The classes, modules or `describe` blocks around it, outermost first.
    pub parents: Vec<String>,
    pub title: String,
    pub is_doctest: bool,
    pub source: String,
    /// Its tokens apart from the title, which don't change when it is moved or reformatted.
    pub tokens: Vec<String>,
    pub checks: Checks,
}

impl TestCase {
    pub fn name(&self) -> String {
        let separator = match self.language {
            Language::JavaScript => " > ",
            _ => "::",
        };
        let mut parts = self.parents.clone();
        parts.push(self.title.clone());
        parts.join(separator).replace(PLACEHOLDER, "…")
    }

    pub fn has_computed_title(&self) -> bool {
        self.title.contains(PLACEHOLDER)
    }

    /// How well a result fits this test, if it does. `is_file` says whether the project has a file.
    pub fn fit(&self, result: &TestResult, is_file: impl Fn(&str) -> bool) -> Option<usize> {
        let is_in_file = || match is_file(&result.group) {
            true => result.group == self.file,
            false => result.group.contains(self.file_stem()),
        };
        match self.language {
            Language::Python if self.is_origin_of(result) => Some(2),
            Language::Python => self.fit_python(result).filter(|_| is_in_file()),
            Language::JavaScript if is_in_file() => self.fit_javascript(result),
            Language::Rust if self.is_doctest => self.fit_rust_doctest(result),
            Language::Rust => self.fit_rust(result),
            Language::Go => self.fit_go(result, &is_file),
            Language::JavaScript => None,
        }
    }

    fn is_origin_of(&self, result: &TestResult) -> bool {
        let origin = result.origin.as_ref();
        origin.is_some_and(|(file, name)| *file == self.file && *name == self.name())
    }

    fn file_stem(&self) -> &str {
        let name = file_name(&self.file);
        name.rsplit_once('.').map_or(name, |(stem, _)| stem)
    }

    fn fit_python(&self, result: &TestResult) -> Option<usize> {
        let (classes, function) = result
            .function()
            .rsplit_once("::")
            .unwrap_or(("", result.function()));
        if function.rsplit('.').next() != Some(&self.title) {
            return None;
        }
        // A test that is inherited runs under the name of another class.
        Some(usize::from(classes == self.parents.join("::")))
    }

    fn fit_javascript(&self, result: &TestResult) -> Option<usize> {
        let name = result.name.split("[#").next().unwrap_or_default();
        let name = format!(" > {name} > ");
        let has = |title: &str| {
            let mut rest = name.as_str();
            for fragment in format!(" > {title} > ").split(PLACEHOLDER) {
                rest = &rest[rest.find(fragment)? + fragment.len()..];
            }
            Some(rest.is_empty())
        };
        let is_last = has(&self.title)?;
        let mut score = usize::from(is_last) + usize::from(!self.has_computed_title());
        for parent in &self.parents {
            has(parent)?;
            score += 2;
        }
        Some(score)
    }

    fn fit_rust(&self, result: &TestResult) -> Option<usize> {
        if !result.name.contains(&self.title) {
            return None;
        }
        let segments: Vec<_> = result.function().split("::").collect();
        let position = segments.iter().rposition(|it| *it == self.title)?;
        let parents: Vec<_> = self.parents.iter().map(String::as_str).collect();
        let modules = segments[..position].strip_suffix(&parents[..])?;
        let stem = self.file_stem();
        let is_in_file = match modules.last() {
            Some(module) if stem == "mod" => *module == file_name(folder_of(&self.file)),
            Some(module) => *module == stem,
            None => matches!(stem, "lib" | "main") || result.group.contains(stem),
        };
        if !is_in_file {
            return None;
        }
        // Two crates, or two folders, may have a module of the same name.
        let hints = format!("{} {}", result.group, result.name).replace('-', "_");
        let path = self.file.replace('-', "_");
        Some(path.split('/').filter(|part| hints.contains(part)).count())
    }

    fn fit_rust_doctest(&self, result: &TestResult) -> Option<usize> {
        let (file, item) = result.name.split_once(" -")?;
        let item = item.split("[#").next()?.trim();
        let name = item.rsplit("::").next()?.split('<').next()?;
        let is_of_module = self.title.is_empty() && (name.is_empty() || self.file.contains(name));
        if !self.file.ends_with(file) || (name != self.title && !is_of_module) {
            return None;
        }
        let parents = self.parents.iter();
        Some(parents.filter(|parent| item.contains(*parent)).count())
    }

    fn fit_go(&self, result: &TestResult, is_file: impl Fn(&str) -> bool) -> Option<usize> {
        let name = result.name.split("[#").next().unwrap_or_default();
        if !name.split('/').any(|segment| segment == self.title) {
            return None;
        }
        // The package at the top of a module needn't be named after its folder.
        let folder = folder_of(&self.file);
        let is_named_alike = file_name(&result.group) == file_name(folder);
        let is_top = folder.is_empty() || is_file(&path_in(folder, "go.mod"));
        (is_named_alike || is_top).then_some(usize::from(is_named_alike))
    }
}
