//! Criteria that read one file. Each gives its detail: `Ok` when it holds, `Err` when it doesn't.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::sections;
use crate::base::globs::{self, Globs};
use crate::base::paths;
use crate::base::{disk, text};
use crate::checkout;
use crate::game::{FileTest, SchemaSource, compile};

pub fn test(root: &Path, path: &str, test: &FileTest) -> Result<String, String> {
    let mut first_failure = None;
    for file in find(root, path) {
        let name = paths::relative(root, &file).unwrap_or_else(|| path.to_owned());
        match disk::read_text(&file)
            .map_err(|error| format!("can't be read: {error}"))
            .and_then(|text| judge(root, &text, test))
        {
            Ok(detail) => return Ok(format!("{name} {detail}")),
            Err(detail) => first_failure.get_or_insert_with(|| format!("{name} {detail}")),
        };
    }
    Err(
        first_failure.unwrap_or_else(|| match (globs::is_glob(path), test) {
            (true, _) => format!("no file matches {path}"),
            (false, FileTest::Sections { names, times }) => {
                let each = if *times > 1 {
                    format!("{times} sections named")
                } else {
                    "sections:".to_owned()
                };
                format!(
                    "{path} does not exist ({each} {})",
                    text::join(names.iter().map(|name| FileTest::quote_section(name)), ", ")
                )
            }
            (false, _) => format!("{path} does not exist"),
        }),
    )
}

/// The files that a path or a glob stands for. A name typed in another letter case is the same file.
pub fn find(root: &Path, path: &str) -> Box<dyn Iterator<Item = PathBuf>> {
    let plain = root.join(path);
    if plain.exists() {
        return Box::new(std::iter::once(plain));
    }
    if !globs::is_glob(path) {
        let name = |path: &Path| {
            path.file_name()
                .map(|name| name.to_string_lossy().to_lowercase())
        };
        let beside = disk::list(plain.parent().unwrap_or(root));
        return Box::new(
            beside
                .into_iter()
                .filter(move |other| name(other) == name(&plain)),
        );
    }
    let base = globs::base(path);
    let depth = (!path.contains("**")).then(|| {
        path[base.len()..]
            .trim_start_matches('/')
            .split('/')
            .count()
    });
    let (root, wanted) = (root.to_owned(), Globs::new([path]));
    let files = checkout::files_below(&root.join(base), depth);
    Box::new(
        files.filter(move |file| {
            paths::relative(&root, file).is_some_and(|name| wanted.matches(&name))
        }),
    )
}

fn judge(root: &Path, text: &str, test: &FileTest) -> Result<String, String> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let holds = |holds: bool, detail: String| if holds { Ok(detail) } else { Err(detail) };
    match test {
        FileTest::Lines { least, most } => {
            let lines = text.trim_end().lines().count();
            let has = format!("has {}", text::count(lines, "line"));
            match most {
                _ if lines < *least => Err(format!("{has}, and needs at least {least}")),
                Some(most) if lines > *most => Err(format!("{has}, and may have at most {most}")),
                _ => Ok(has),
            }
        }
        _ if text.trim().is_empty() => Err("is blank".to_owned()),
        FileTest::Exists => Ok("is there".to_owned()),
        FileTest::Contains { pattern, times } => {
            let found = compile(pattern)
                .map_err(|error| error.to_string())?
                .find_iter(&text)
                .take(*times)
                .count();
            holds(
                found == *times,
                format!(
                    "has {found} of {} for /{pattern}/",
                    text::count(*times, "match")
                ),
            )
        }
        FileTest::Sections { names, times } => {
            let counts = sections::count(&text, names, *times > 1);
            let short = names
                .iter()
                .zip(counts)
                .filter(|(_, found)| found.filled < *times)
                .map(|(name, found)| {
                    let name = FileTest::quote_section(name);
                    match (found.filled, found.empty) {
                        (0, 0) => format!("has no {name} section"),
                        (0, _) => {
                            format!("has no text, or only a placeholder, in its {name} section")
                        }
                        (filled, _) => format!("has {filled} of {times} {name} sections with text"),
                    }
                });
            let short = text::join(short, ", and ");
            holds(
                short.is_empty(),
                if short.is_empty() {
                    "has its sections".to_owned()
                } else {
                    short
                },
            )
        }
        FileTest::Json { schema } => {
            let value: Value = serde_json::from_str(&text)
                .map_err(|error| format!("is not valid JSON: {error}"))?;
            schema
                .as_ref()
                .map_or(Ok("is valid JSON".to_owned()), |schema| {
                    fits(root, &value, schema)
                })
        }
    }
}

fn fits(root: &Path, value: &Value, schema: &SchemaSource) -> Result<String, String> {
    let unusable = |why: String| format!("can't be checked against its schema: {why}");
    let schema = match schema {
        SchemaSource::Inline(schema) => schema.clone(),
        SchemaSource::File(path) => {
            let text =
                disk::read_text(&root.join(path)).map_err(|error| unusable(error.to_string()))?;
            serde_json::from_str(&text).map_err(|error| unusable(format!("{path}: {error}")))?
        }
    };
    let validator =
        jsonschema::validator_for(&schema).map_err(|error| unusable(error.to_string()))?;
    if validator.is_valid(value) {
        return Ok("fits its schema".to_owned());
    }
    // Masked, since details reach the journal, which holds no file's contents.
    let errors =
        validator
            .iter_errors(value)
            .take(5)
            .map(|error| match error.instance_path().as_str() {
                "" => error.masked().to_string(),
                at => format!("at {at}, {}", error.masked()),
            });
    Err(format!(
        "doesn't fit its schema: {}",
        text::join(errors, "; ")
    ))
}
