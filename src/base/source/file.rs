//! Reads and parses a game, scenario, manifest or settings file.
//!
//! A [`Source`] keeps the text as it was saved, so that errors can quote it and an edit can keep
//! its line endings. A name that ends in `.json` means JSON, and any other means TOML.

use std::borrow::Cow;
use std::path::Path;

use serde::de::DeserializeOwned;

use super::fault::{Fault, LoadError};
use super::{hints, snippet, span};
use crate::base::{disk, text};

const MAX_SOURCE_BYTES: usize = 4 << 20;
const MAX_SHOWN_FAULTS: usize = 20;

/// The version of the game and manifest formats that this release reads.
const FORMAT_VERSION: u32 = 1;

#[derive(Clone, Debug)]
pub struct Source {
    /// What messages call the file.
    pub name: String,
    pub text: String,
}

impl Source {
    /// Reads `path`, which messages call `name`. `None` when there is no such file.
    pub fn read(path: &Path, name: &str) -> Result<Option<Self>, LoadError> {
        let read = disk::optional(disk::read_exact_text(path));
        let Some(text) = read.map_err(|error| LoadError(error.to_string()))? else {
            return Ok(None);
        };
        if text.len() > MAX_SOURCE_BYTES {
            let limit = MAX_SOURCE_BYTES >> 20;
            let message = format!("{name} is larger than the limit of {limit} MB");
            return Err(LoadError(message));
        }
        let name = name.to_owned();
        Ok(Some(Self { name, text }))
    }

    fn is_json(&self) -> bool {
        let extension = Path::new(&self.name).extension().unwrap_or_default();
        extension.eq_ignore_ascii_case("json")
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, LoadError> {
        if self.is_json() {
            self.parse_json()
        } else {
            self.parse_toml()
        }
    }

    fn parse_json<T: DeserializeOwned>(&self) -> Result<T, LoadError> {
        serde_json::from_str(&self.text).map_err(|error| {
            let span = span::of_json_error(&self.text, &error);
            let full = error.to_string();
            let (cause, _position) = full.rsplit_once(" at line ").unwrap_or((&full, ""));
            let (message, help) = reword(cause);
            let help = help.or_else(|| hints::for_json(&self.text, span.start));
            LoadError(snippet::render(
                &self.name,
                &self.text,
                span,
                &message,
                help.as_deref(),
            ))
        })
    }

    fn parse_toml<T: DeserializeOwned>(&self) -> Result<T, LoadError> {
        // The parser keeps the CRLF in a multi-line string, and a shell would take the CR as a
        // word.
        let text = with_lf_endings(&self.text);
        toml::from_str(&text).map_err(|error| {
            let span = error.span().unwrap_or(0..0);
            let (message, help) = reword(error.message().trim());
            let help = help.or_else(|| hints::for_pasted_text(&text, span.start));
            LoadError(snippet::render(
                &self.name,
                &text,
                span,
                &message,
                help.as_deref(),
            ))
        })
    }

    /// Like [`Self::parse`], for a format with a `version`. A file of another version is refused
    /// for that reason, whatever else is wrong with it.
    pub fn parse_versioned<T: DeserializeOwned>(
        &self,
        version_of: impl Fn(&T) -> Option<u32>,
    ) -> Result<T, LoadError> {
        let parsed = self.parse();
        let version = match &parsed {
            Ok(value) => version_of(value),
            Err(_) => self.parse_only_version(),
        };
        let version = version.unwrap_or(FORMAT_VERSION);
        if version == FORMAT_VERSION {
            return parsed;
        }
        let message = format!("version {version} is not one that this phasegate reads");
        let help =
            format!("it reads version {FORMAT_VERSION}; for a newer file, upgrade phasegate");
        Err(self.error(&[Fault::new("version", message).help(help)]))
    }

    fn parse_only_version(&self) -> Option<u32> {
        #[derive(serde::Deserialize)]
        struct Versioned {
            version: Option<u32>,
        }
        self.parse::<Versioned>().ok()?.version
    }

    /// An error that shows each fault at its line.
    pub fn error(&self, faults: &[Fault]) -> LoadError {
        let shown = faults.iter().take(MAX_SHOWN_FAULTS);
        let mut parts: Vec<_> = shown.map(|fault| self.render(fault)).collect();
        if faults.len() > MAX_SHOWN_FAULTS {
            parts.push(format!("and {} more", faults.len() - MAX_SHOWN_FAULTS));
        }
        LoadError(parts.join("\n\n"))
    }

    fn render(&self, fault: &Fault) -> String {
        let span = if self.is_json() {
            span::in_json(&self.text, &fault.at)
        } else {
            span::in_toml(&self.text, &fault.at)
        };
        let span = span.unwrap_or(0..0);
        let help = fault.help.as_deref();
        snippet::render(&self.name, &self.text, span, &fault.message, help)
    }
}

fn with_lf_endings(text: &str) -> Cow<'_, str> {
    if text.contains('\r') {
        text.replace("\r\n", "\n").into()
    } else {
        text.into()
    }
}

/// Puts serde's message in the manual's words. "unknown field `x`, expected one of `a`, `b`"
/// becomes a cause and a suggestion.
fn reword(message: &str) -> (String, Option<String>) {
    let kind = if message.starts_with("unknown field") {
        "key"
    } else if message.starts_with("unknown variant") {
        "value"
    } else {
        return (message.replace("missing field", "missing key"), None);
    };
    let mut quoted = message.split('`').skip(1).step_by(2);
    let typed = quoted.next().unwrap_or_default();
    let help = text::choices(typed, quoted);
    (format!("unknown {kind} `{typed}`"), Some(help))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<toml::Table, LoadError> {
        let name = "a.toml".to_owned();
        let text = text.to_owned();
        Source { name, text }.parse()
    }

    #[test]
    fn crlf_in_a_string_of_several_lines_reads_as_lf() {
        for quotes in ["'''", "\"\"\""] {
            let text = format!("test = {quotes}\r\nfalse &&\r\ntrue\r\n{quotes}\r\n");
            let table = parse(&text).unwrap();
            assert_eq!(table["test"].as_str(), Some("false &&\ntrue\n"));
        }
    }

    #[test]
    fn an_error_in_pasted_text_names_its_cause() {
        for (text, hint) in [
            (
                "```toml\na = 1\n```\n",
                "help: remove the lines of the Markdown fence",
            ),
            ("a = 1\nb =\u{a0}'x'\n", "help: this line has a no-break"),
            ("a = “x”\n", "help: this line has curly quotes"),
        ] {
            let error = parse(text).unwrap_err().0;
            assert!(error.contains(hint), "{error}");
        }
        let elsewhere = parse("a = '“x”'\nb = ?\n").unwrap_err().0;
        assert!(!elsewhere.contains("help"), "{elsewhere}");
    }

    #[test]
    fn an_escaped_carriage_return_stays() {
        let table = parse("ending = \"\\r\\n\"\r\n").unwrap();
        assert_eq!(table["ending"].as_str(), Some("\r\n"));
    }

    #[test]
    fn an_error_is_the_same_with_either_line_ending() {
        let text = "a = 1\nb = 2\nc = 3\nd = ?\n";
        let error = parse(&text.replace('\n', "\r\n")).unwrap_err().0;
        assert!(error.starts_with("a.toml, line 4, column 5:"), "{error}");
        assert_eq!(error, parse(text).unwrap_err().0);
    }
}
