//! Runs a command with a time-out and bounded output.

mod capture;
mod signals;

use std::io::{self, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use crate::base::{platform, text};
use capture::Capture;

/// A command that prints more than this is ended.
const MAX_OUTPUT_BYTES: u64 = 2 << 30;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Code(i32),
    Signal,
    TimedOut(Duration),
    Flooded,
}

impl Exit {
    pub fn is_success(self) -> bool {
        self == Self::Code(0)
    }

    /// The command ran and itself said no. A shell reports a missing program as 126 or 127, and a signal as 128 + n.
    pub fn is_failure(self) -> bool {
        matches!(self, Self::Code(code) if code != 0 && !(126..=192).contains(&code))
    }
}

impl std::fmt::Display for Exit {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Code(0) => write!(f, "passed"),
            Self::Code(126) => write!(f, "could not be run: not executable (exit 126)"),
            Self::Code(127) => write!(f, "could not be run: command not found (exit 127)"),
            Self::Code(code @ 128..=192) => write!(f, "was ended by a signal (exit {code})"),
            Self::Code(code) => write!(f, "failed with exit {code}"),
            Self::Signal => write!(f, "was ended by a signal"),
            Self::TimedOut(limit) => write!(f, "timed out after {}", text::duration(*limit)),
            Self::Flooded => write!(
                f,
                "timed out early: its output passed the limit of {} GB",
                MAX_OUTPUT_BYTES >> 30
            ),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Finished {
    pub exit: Exit,
    /// Both streams as they interleaved, without colour, and with the middle left out if very long.
    pub output: String,
}

impl Finished {
    /// The end of the output, short enough for a message.
    pub fn tail(&self) -> String {
        let lines: Vec<_> = self
            .output
            .trim_end()
            .lines()
            .rev()
            .take(30)
            .map(|line| text::clip(line, 200))
            .collect();
        text::join(lines.iter().rev(), "\n")
    }
}

/// Runs `command` to its end. Whatever it leaves running is ended with it.
pub fn run(
    mut command: Command,
    stdin: Option<Vec<u8>>,
    timeout: Duration,
) -> io::Result<Finished> {
    let (reader, writer) = io::pipe()?;
    command
        .stdin(if stdin.is_some() {
            Stdio::piped()
        } else {
            Stdio::null()
        })
        .stdout(writer.try_clone()?)
        .stderr(writer);
    platform::lead_group(&mut command);
    let _deferred = signals::Deferred::begin();
    let mut child = command.spawn()?;
    // The command holds our copies of the pipe's writing end.
    drop(command);
    if let (Some(bytes), Some(mut pipe)) = (stdin, child.stdin.take()) {
        // It may well exit without reading.
        std::thread::spawn(move || pipe.write_all(&bytes).ok());
    }
    let chunks = capture::read_in_chunks(reader);
    let mut capture = Capture::default();
    let exit = supervise(&mut child, &chunks, &mut capture, timeout);
    platform::kill_group(&child);
    child.wait()?;
    // A daemon that left the group may hold the pipe open for ever.
    let grace = Instant::now() + Duration::from_millis(300);
    while let Some(Ok(chunk)) = grace
        .checked_duration_since(Instant::now())
        .map(|left| chunks.recv_timeout(left))
    {
        capture.push(&chunk);
    }
    Ok(Finished {
        exit: exit?,
        output: capture.into_text(),
    })
}

fn supervise(
    child: &mut Child,
    chunks: &mpsc::Receiver<Vec<u8>>,
    capture: &mut Capture,
    timeout: Duration,
) -> io::Result<Exit> {
    let start = Instant::now();
    loop {
        let pause =
            (start.elapsed() / 10).clamp(Duration::from_micros(100), Duration::from_millis(20));
        match chunks.recv_timeout(pause) {
            Ok(chunk) => capture.push(&chunk),
            Err(mpsc::RecvTimeoutError::Disconnected) => std::thread::sleep(pause),
            Err(mpsc::RecvTimeoutError::Timeout) => {}
        }
        if let Some(status) = child.try_wait()? {
            return Ok(status.code().map_or(Exit::Signal, Exit::Code));
        } else if signals::arrived() {
            return Ok(Exit::Signal);
        } else if start.elapsed() > timeout {
            return Ok(Exit::TimedOut(timeout));
        } else if capture.total() > MAX_OUTPUT_BYTES {
            return Ok(Exit::Flooded);
        }
    }
}
