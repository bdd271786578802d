//! All that is printed. anstream drops the colour for a pipe or NO_COLOR, and a closed pipe is no error.

use std::io::Write;

use anstyle::{AnsiColor, Style};

use crate::base::text;

const GOOD: Style = AnsiColor::Green.on_default();
const DOUBT: Style = AnsiColor::Yellow.on_default();
const BAD: Style = AnsiColor::Red.on_default().bold();
const LEAD: Style = Style::new().bold();

/// The words that are coloured where a line starts with them.
const MARKS: [(&str, Style); 12] = [
    ("[met]", GOOD),
    ("[ok]", GOOD),
    ("[stale]", DOUBT),
    ("[not run]", DOUBT),
    ("[warn]", DOUBT),
    ("[unmet]", BAD),
    ("[breach]", BAD),
    ("[fail]", BAD),
    ("error:", BAD),
    ("Missing:", BAD),
    ("Next:", LEAD),
    ("Verdict:", LEAD),
];

pub fn data(text: &str) {
    if !text.is_empty() {
        std::io::stdout()
            .write_all(format!("{}\n", text.trim_end_matches('\n')).as_bytes())
            .ok();
    }
}

pub fn say(text: &str) {
    anstream::stdout().write_all(paint(text).as_bytes()).ok();
}

pub fn error(text: &str) {
    let lead = if text.starts_with("error") {
        ""
    } else {
        "error: "
    };
    anstream::stderr()
        .write_all(paint(&format!("{lead}{text}")).as_bytes())
        .ok();
}

fn paint(text: &str) -> String {
    let line = |line: &str| match MARKS
        .iter()
        .find(|(mark, _)| line.trim_start().starts_with(mark))
    {
        Some((mark, style)) => line.replacen(mark, &format!("{style}{mark}{style:#}"), 1) + "\n",
        None if line.starts_with("> ") => format!("{LEAD}{line}{LEAD:#}\n"),
        None => format!("{line}\n"),
    };
    text::printable(text).lines().map(line).collect()
}
