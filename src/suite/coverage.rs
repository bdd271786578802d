//! The share of the changed lines that ran, by reports in LCOV, Cobertura or Go's profile format.
//!
//! A report says which lines can run. For a changed source file that no report has, every changed
//! line of code counts as not covered, since that is how a file looks that no test loads.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::runners;
use super::source::{self, Language, Outline};
use super::workspace::{Workspace, extension, file_name, folder_of};
use crate::base::disk;
use crate::checkout::FileContent;

/// The largest report that is read.
const MAX_REPORT_BYTES: u64 = 512 << 20;
/// No block of a Go profile is longer.
const MAX_BLOCK_LINES: u32 = 100_000;
/// Programs that build a project, and are no part of what its tests measure.
const BUILD_SCRIPTS: [&str; 6] = [
    "build.rs",
    "setup.py",
    ".config.js",
    ".config.mjs",
    ".config.ts",
    ".d.ts",
];

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Coverage {
    pub covered: usize,
    /// The changed lines that can run.
    pub total: usize,
    pub uncovered: Vec<UncoveredLines>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UncoveredLines {
    pub path: String,
    pub lines: Vec<u32>,
}

impl Coverage {
    pub fn percent(&self) -> f64 {
        match self.total {
            0 => 100.0,
            total => self.covered as f64 * 100.0 / total as f64,
        }
    }
}

/// Whether each line that can run did, by the path of its file as the report has it.
type Hits = BTreeMap<String, BTreeMap<u32, bool>>;

pub fn changed_lines_covered(workspace: &Workspace, reports: &[PathBuf]) -> Result<Coverage> {
    let mut reported = Hits::new();
    for report in reports {
        read_report(&workspace.root.join(report), &mut reported)
            .with_context(|| format!("cannot read the coverage report {}", report.display()))?;
    }
    let hits = by_project_path(workspace, reported);
    let extensions: BTreeSet<_> = hits.keys().map(|path| extension(path)).collect();

    let mut coverage = Coverage::default();
    for change in workspace.changes {
        let path = change.path.as_str();
        let is_source = source::is_program(path) || extensions.contains(extension(path));
        if !change.exists || !is_source || runners::is_test_file(path) {
            continue;
        }
        let now = FileContent::read(&workspace.root.join(path)).unwrap_or_default();
        let now = now
            .map(|file| disk::decode(&file.bytes))
            .unwrap_or_default();
        let base = change.base.as_ref().map(|file| disk::decode(&file.bytes));
        let mut lines = changed_code_lines(path, &base.unwrap_or_default(), &now);
        match hits.get(path) {
            Some(hits) => lines.retain(|line| hits.contains_key(line)),
            None if lines.is_empty() || BUILD_SCRIPTS.iter().any(|it| path.ends_with(it)) => {
                continue;
            }
            None => {}
        }
        coverage.total += lines.len();
        let changed = lines.len();
        lines.retain(|line| hits.get(path).is_none_or(|hits| !hits[line]));
        coverage.covered += changed - lines.len();
        if !lines.is_empty() {
            let path = path.to_owned();
            coverage.uncovered.push(UncoveredLines { path, lines });
        }
    }
    Ok(coverage)
}

fn changed_code_lines(path: &str, base: &str, now: &str) -> Vec<u32> {
    let code = source::code_lines(path, now);
    let mut lines = source::added_lines(base, now);
    lines.retain(|line| code.contains(line));
    if Language::of(path) == Some(Language::Rust) {
        let tests = Outline::new(path, now, false).inline_lines(now);
        lines.retain(|line| !tests.contains(line));
    }
    lines
}

fn read_report(path: &Path, hits: &mut Hits) -> Result<()> {
    if fs_err::metadata(path)?.len() > MAX_REPORT_BYTES {
        bail!(
            "it is larger than the limit of {} MB",
            MAX_REPORT_BYTES >> 20
        );
    }
    let text = disk::decode(&fs_err::read(path)?);
    let text = text.trim_start();
    if text.starts_with('<') {
        read_cobertura(text, hits)
    } else if text.starts_with("mode:") {
        read_go_profile(text, hits)
    } else if text.lines().any(|line| line.starts_with("SF:")) {
        read_lcov(text, hits)
    } else {
        bail!("it is not LCOV, Cobertura XML or a Go profile")
    }
}

fn add(hits: &mut Hits, file: &str, line: u32, count: f64) {
    let lines = hits.entry(file.to_owned()).or_default();
    *lines.entry(line).or_default() |= count > 0.0;
}

fn read_lcov(text: &str, hits: &mut Hits) -> Result<()> {
    let mut file = "";
    for line in text.lines().map(str::trim) {
        if let Some(path) = line.strip_prefix("SF:") {
            file = path;
            hits.entry(file.to_owned()).or_default();
        } else if let Some(data) = line.strip_prefix("DA:") {
            let mut fields = data.split(',');
            let number = fields.next().and_then(|it| it.parse().ok());
            let count = fields.next().and_then(|it| it.parse().ok());
            let (number, count) = number
                .zip(count)
                .with_context(|| format!("`{line}` is malformed"))?;
            add(hits, file, number, count);
        }
    }
    Ok(())
}

fn read_go_profile(text: &str, hits: &mut Hits) -> Result<()> {
    for line in text.lines().map(str::trim) {
        if line.is_empty() || line.starts_with("mode:") {
            continue;
        }
        let (file, numbers) = line.rsplit_once(':').unwrap_or_default();
        let numbers: Vec<u32> = numbers
            .split([' ', ',', '.'])
            .flat_map(str::parse)
            .collect();
        let [first, _, last, _, statements, count] = numbers[..] else {
            bail!("`{line}` is malformed");
        };
        if statements > 0 {
            for number in first..=last.min(first.saturating_add(MAX_BLOCK_LINES)) {
                add(hits, file, number, count.into());
            }
        }
    }
    Ok(())
}

fn read_cobertura(text: &str, hits: &mut Hits) -> Result<()> {
    let options = roxmltree::ParsingOptions {
        allow_dtd: true,
        ..Default::default()
    };
    let document = roxmltree::Document::parse_with_options(text, options)?;
    if !document
        .descendants()
        .any(|node| node.has_tag_name("packages"))
    {
        bail!("it is XML, but not Cobertura's");
    }
    let sources = document
        .descendants()
        .filter(|it| it.has_tag_name("source"));
    let sources: Vec<_> = sources.filter_map(|node| node.text()).collect();
    for class in document.descendants().filter(|it| it.has_tag_name("class")) {
        let name = class.attribute("filename").unwrap_or_default();
        let mut paths = sources
            .iter()
            .map(|source| Path::new(source.trim()).join(name));
        let path = paths.find(|path| path.is_absolute() && path.exists());
        let file = path.map_or(name.to_owned(), |it| it.to_string_lossy().into_owned());
        hits.entry(file.clone()).or_default();
        for line in class.descendants().filter(|it| it.has_tag_name("line")) {
            let number = line.attribute("number").and_then(|it| it.parse().ok());
            let count = line.attribute("hits").and_then(|it| it.parse().ok());
            let (number, count) = number
                .zip(count)
                .context("a <line> lacks its number or hits")?;
            add(hits, &file, number, count);
        }
    }
    Ok(())
}

/// The same hits by the paths of the project. A report's paths may be absolute, relative to a
/// package, or start with the name of a Go module.
fn by_project_path(workspace: &Workspace, reported: Hits) -> Hits {
    let mut by_name: BTreeMap<_, Vec<&str>> = BTreeMap::new();
    let mut modules = Vec::new();
    for file in workspace.files {
        by_name.entry(file_name(file)).or_default().push(file);
        if file_name(file) == "go.mod" {
            let text = disk::read_text(&workspace.root.join(file)).unwrap_or_default();
            let name = text.lines().find_map(|line| line.strip_prefix("module "));
            modules.extend(name.map(|name| (format!("{}/", name.trim()), folder_of(file))));
        }
    }
    modules.sort_by_key(|(name, _)| std::cmp::Reverse(name.len()));

    let mut hits = Hits::new();
    for (path, lines) in reported {
        let mut path = path.replace('\\', "/");
        if let Some((name, folder)) = modules.iter().find(|(name, _)| path.starts_with(name)) {
            path = format!("{folder}/{}", &path[name.len()..]);
        }
        let candidates = by_name.get(file_name(&path)).map_or(&[][..], Vec::as_slice);
        if let Some(file) = resolve(path.trim_start_matches("./"), candidates) {
            let merged = hits.entry(file.to_owned()).or_default();
            for (line, is_hit) in lines {
                *merged.entry(line).or_default() |= is_hit;
            }
        }
    }
    hits
}

/// The longest file that the path ends in, or else the only one that ends in the path.
fn resolve<'a>(path: &str, files: &[&'a str]) -> Option<&'a str> {
    let ends = files.iter().filter(|file| Path::new(path).ends_with(file));
    if let Some(file) = ends.max_by_key(|file| file.len()) {
        return Some(file);
    }
    let longer: Vec<_> = files
        .iter()
        .filter(|file| Path::new(file).ends_with(path))
        .collect();
    match longer[..] {
        [only] => Some(only),
        _ => None,
    }
}

#[cfg(test)]
#[path = "coverage_tests.rs"]
mod tests;
