//! Collects a command's output in bounded memory.
//!
//! The start and the end are kept, since that is where a runner says what it does and how it went.

use std::collections::VecDeque;
use std::io::{PipeReader, Read};
use std::sync::mpsc;

/// How much is kept of each end of a command's output.
const KEPT_BYTES: usize = 2 << 20;

/// The start and the end of a stream of any length.
#[derive(Default)]
pub struct Capture {
    head: Vec<u8>,
    tail: VecDeque<u8>,
    total: u64,
}

impl Capture {
    pub fn push(&mut self, chunk: &[u8]) {
        self.total += chunk.len() as u64;
        let room_in_head = KEPT_BYTES - self.head.len();
        let (first, rest) = chunk.split_at(chunk.len().min(room_in_head));
        self.head.extend(first);
        self.tail.extend(rest);
        let excess = self.tail.len().saturating_sub(KEPT_BYTES);
        self.tail.drain(..excess);
    }

    pub fn total(&self) -> u64 {
        self.total
    }

    pub fn into_text(mut self) -> String {
        let dropped = self.total - (self.head.len() + self.tail.len()) as u64;
        if dropped > 0 {
            let notice = format!("\n[{dropped} bytes of output left out]\n");
            self.head.extend(notice.bytes());
        }
        self.head.extend(self.tail);
        let text = String::from_utf8_lossy(&self.head);
        let without_colour = anstream::adapter::strip_str(&text).to_string();
        without_colour.replace("\r\n", "\n")
    }
}

/// Reads the pipe on a thread of its own, so that the caller can wait for output with a time limit.
pub fn read_in_chunks(mut pipe: PipeReader) -> mpsc::Receiver<Vec<u8>> {
    let (sender, receiver) = mpsc::sync_channel(4);
    std::thread::spawn(move || {
        let mut buffer = vec![0; 1 << 16];
        while let Ok(length @ 1..) = pipe.read(&mut buffer) {
            if sender.send(buffer[..length].to_vec()).is_err() {
                break;
            }
        }
    });
    receiver
}
