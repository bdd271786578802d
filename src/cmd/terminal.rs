//! All that is printed.
//!
//! anstream drops the colour for a pipe or for NO_COLOR, and a pipe that has been closed is no error.

use std::cell::RefCell;
use std::io::{IsTerminal, Write};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use anstyle::{AnsiColor, Style};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::base::text;
use crate::engine::Answer;

const FIRST_PROGRESS_LINE: Duration = Duration::from_secs(5);

const GOOD: Style = AnsiColor::Green.on_default();
const DOUBT: Style = AnsiColor::Yellow.on_default();
const BAD: Style = AnsiColor::Red.on_default().bold();
const LEAD: Style = Style::new().bold();

/// The words that are coloured where a line starts with them.
const MARKS: [(&str, Style); 16] = [
    ("[met]", GOOD),
    ("[ok]", GOOD),
    ("[stale]", DOUBT),
    ("[not run]", DOUBT),
    ("[warn]", DOUBT),
    ("[report]", DOUBT),
    ("[unmet]", BAD),
    ("[breach]", BAD),
    ("[fail]", BAD),
    ("[failure]", BAD),
    ("[finding]", BAD),
    ("[accepted]", DOUBT),
    ("error:", BAD),
    ("Missing:", BAD),
    ("Next:", LEAD),
    ("Verdict:", LEAD),
];

pub fn print(answer: &Answer) {
    if !answer.is_data {
        say(&answer.text);
    } else if !answer.text.is_empty() {
        let data = format!("{}\n", answer.text.trim_end_matches('\n'));
        std::io::stdout().write_all(data.as_bytes()).ok();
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
    text::printable(text)
        .lines()
        .map(|line| paint_line(line) + "\n")
        .collect()
}

fn paint_line(line: &str) -> String {
    match MARKS
        .iter()
        .find(|(mark, _)| line.trim_start().starts_with(mark))
    {
        Some((mark, style)) => line.replacen(mark, &format!("{style}{mark}{style:#}"), 1),
        None if line.starts_with("> ") => format!("{LEAD}{line}{LEAD:#}"),
        None => line.to_owned(),
    }
}

/// Shows that slow work is going on: as a spinner on a terminal, and elsewhere as a line now and
/// then, so that a log or an agent's tool doesn't take a long check for a hung one.
#[derive(Default)]
pub struct Spinner {
    bar: RefCell<Option<ProgressBar>>,
    /// Dropping this ends the thread that prints the lines.
    lines: RefCell<Option<mpsc::Sender<()>>>,
}

impl Spinner {
    /// `None` takes it off the screen.
    pub fn show(&self, message: Option<String>) {
        self.bar.take();
        self.lines.take();
        let Some(message) = message else { return };
        let message = text::printable(&message).into_owned();
        if !std::io::stderr().is_terminal() {
            self.lines.replace(Some(print_now_and_then(message)));
            return;
        }
        let style = ProgressStyle::with_template("{spinner} {wide_msg} {elapsed}");
        let spinner = ProgressBar::new_spinner()
            .with_style(style.unwrap_or_else(|_| ProgressStyle::default_spinner()))
            .with_message(message)
            .with_finish(ProgressFinish::AndClear);
        spinner.tick();
        spinner.enable_steady_tick(Duration::from_millis(100));
        self.bar.replace(Some(spinner));
    }
}

/// The pauses grow, since a model may have to read every line.
fn print_now_and_then(message: String) -> mpsc::Sender<()> {
    let (stop, stopped) = mpsc::channel();
    std::thread::spawn(move || {
        let started = Instant::now();
        let mut pause = FIRST_PROGRESS_LINE;
        while stopped.recv_timeout(pause) == Err(mpsc::RecvTimeoutError::Timeout) {
            let elapsed = text::duration(started.elapsed());
            writeln!(std::io::stderr(), "{message} ({elapsed} so far)").ok();
            pause *= 3;
        }
    });
    stop
}
