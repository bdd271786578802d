//! Hand-written TOML and JSON files, and errors that point into them.

use std::ops::Range;
use std::path::Path;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use jsonc_parser::common::Ranged;
use serde::de::DeserializeOwned;

use super::{disk, text};

/// The largest game, scenario, manifest or settings file.
const MAX_SOURCE_BYTES: usize = 4 << 20;

/// The version of the game and manifest formats that this release reads.
const FORMAT_VERSION: u32 = 1;

/// Something wrong with the value at a key path such as `phase/0/write/1`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub at: String,
    pub message: String,
    pub help: Option<String>,
}

impl Fault {
    pub fn new(at: impl Into<String>, message: impl Into<String>) -> Self {
        Self {
            at: at.into(),
            message: message.into(),
            help: None,
        }
    }

    pub fn regex(at: impl Into<String>, error: &impl std::fmt::Display) -> Self {
        let error = error.to_string();
        let cause = error
            .lines()
            .last()
            .unwrap_or_default()
            .trim_start_matches("error: ");
        Self::new(at, format!("this is not a valid regex: {cause}"))
            .help("put `\\` before a character such as ( [ { * to match it as it is")
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self {
            help: Some(help.into()),
            ..self
        }
    }
}

/// A file that can't be used as it is written, rendered with a caret under each cause.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct LoadError(pub String);

#[derive(Clone, Debug)]
pub struct Source {
    pub name: String,
    pub text: String,
}

impl Source {
    /// Reads `path`, which messages call `name`. `None` when there is no such file.
    pub fn read(path: &Path, name: &str) -> Result<Option<Self>, LoadError> {
        match disk::optional(disk::read_exact_text(path))
            .map_err(|error| LoadError(error.to_string()))?
        {
            Some(text) if text.len() > MAX_SOURCE_BYTES => Err(LoadError(format!(
                "{name} is larger than the limit of {} MB",
                MAX_SOURCE_BYTES >> 20
            ))),
            text => Ok(text.map(|text| Self {
                name: name.to_owned(),
                text,
            })),
        }
    }

    fn is_json(&self) -> bool {
        Path::new(&self.name)
            .extension()
            .is_some_and(|ending| ending.eq_ignore_ascii_case("json"))
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, LoadError> {
        let (span, message) = if self.is_json() {
            match serde_json::from_str(&self.text) {
                Ok(value) => return Ok(value),
                Err(error) => {
                    let above: usize = self
                        .text
                        .split_inclusive('\n')
                        .take(error.line().max(1) - 1)
                        .map(str::len)
                        .sum();
                    let at = self
                        .text
                        .floor_char_boundary(above + error.column().saturating_sub(1));
                    let message = error.to_string();
                    (
                        at..at,
                        message
                            .rsplit_once(" at line ")
                            .map_or(&*message, |(what, _)| what)
                            .to_owned(),
                    )
                }
            }
        } else {
            match toml::from_str(&self.text) {
                Ok(value) => return Ok(value),
                Err(error) => (
                    error.span().unwrap_or(0..0),
                    error.message().trim().to_owned(),
                ),
            }
        };
        let (message, help) = with_suggestion(&message);
        Err(LoadError(self.render(span, &message, help.as_deref())))
    }

    /// Like [`Self::parse`], for a format with a `version`. A newer one is named as the cause of whatever else fails.
    pub fn parse_versioned<T: DeserializeOwned>(
        &self,
        version: impl Fn(&T) -> Option<u32>,
    ) -> Result<T, LoadError> {
        #[derive(serde::Deserialize)]
        struct Versioned {
            version: Option<u32>,
        }
        let parsed = self.parse();
        let found = parsed.as_ref().map_or_else(
            |_| self.parse::<Versioned>().ok().and_then(|v| v.version),
            version,
        );
        match found {
            None | Some(FORMAT_VERSION) => parsed,
            Some(other) => Err(self.error(&[Fault::new(
                "version",
                format!("version {other} is not one that this phasegate reads"),
            )
            .help(format!(
                "it reads version {FORMAT_VERSION}; for a newer file, upgrade phasegate"
            ))])),
        }
    }

    pub fn error(&self, faults: &[Fault]) -> LoadError {
        let render = |fault: &Fault| {
            self.render(
                self.span(&fault.at).unwrap_or(0..0),
                &fault.message,
                fault.help.as_deref(),
            )
        };
        let more = (faults.len() > 20).then(|| format!("and {} more", faults.len() - 20));
        LoadError(text::join(
            faults.iter().take(20).map(render).chain(more),
            "\n\n",
        ))
    }

    /// Where the value at a key path stands, or else the nearest one that holds it.
    fn span(&self, at: &str) -> Option<Range<usize>> {
        if self.is_json() {
            let parsed =
                jsonc_parser::parse_to_ast(&self.text, &Default::default(), &Default::default())
                    .ok()?;
            let top = parsed.value?;
            let found = descend(&top, at, |value, key| match key.parse::<usize>() {
                Ok(index) => value.as_array()?.elements.get(index),
                Err(_) => value.as_object()?.get(key).map(|property| &property.value),
            });
            return Some(found.start()..found.end());
        }
        let table = toml::de::DeTable::parse(&self.text).ok()?;
        let top = toml::Spanned::new(0..0, toml::de::DeValue::Table(table.into_inner()));
        let found = descend(&top, at, |value, key| match key.parse::<usize>() {
            Ok(index) => value.get_ref().get(index),
            Err(_) => value.get_ref().get(key),
        });
        Some(found.span())
    }

    fn render(&self, span: Range<usize>, message: &str, help: Option<&str>) -> String {
        let start = self.text.floor_char_boundary(span.start);
        let line_end = self.text[start..]
            .find(['\r', '\n'])
            .map_or(self.text.len(), |length| start + length);
        let end = self
            .text
            .ceil_char_boundary(span.end.clamp(start, line_end));
        let above = &self.text[..start];
        let (line, column) = (
            above.split('\n').count(),
            above.rsplit('\n').next().unwrap_or("").chars().count() + 1,
        );
        let snippet = Snippet::source(&self.text)
            .path(&self.name)
            .annotation(AnnotationKind::Primary.span(start..end));
        let group = Level::ERROR
            .no_name()
            .primary_title(format!(
                "{}, line {line}, column {column}: {}",
                self.name,
                text::clip(message, 1000)
            ))
            .element(snippet)
            .elements(help.map(|help| Level::HELP.message(help)));
        Renderer::plain().render(&[group])
    }
}

fn descend<'a, T>(top: &'a T, at: &str, child: impl Fn(&'a T, &str) -> Option<&'a T>) -> &'a T {
    at.split('/')
        .try_fold(top, |value, key| child(value, key).ok_or(value))
        .unwrap_or_else(|nearest| nearest)
}

/// Splits serde's "unknown field `x`, expected one of `a`, `b`" into a cause and a suggestion.
fn with_suggestion(message: &str) -> (String, Option<String>) {
    let mut quoted = message.split('`').skip(1).step_by(2);
    let kind = [("unknown field", "key"), ("unknown variant", "value")]
        .into_iter()
        .find(|(start, _)| message.starts_with(start));
    match (kind, quoted.next()) {
        (Some((_, kind)), Some(typed)) => (
            format!("unknown {kind} `{typed}`"),
            Some(text::choices(typed, quoted)),
        ),
        _ => (message.replace("missing field", "missing key"), None),
    }
}
