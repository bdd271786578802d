//! Files with one JSON record to a line, in which a crash may have left half a line.

use std::io::{BufRead, BufReader, Read};

use anyhow::Result;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// The text that appends these records to a file whose last bytes are `tail`.
pub fn encode<T: Serialize>(tail: &[u8], records: &[T]) -> Result<String> {
    let mut text = String::new();
    if tail.last().is_some_and(|last| *last != b'\n') {
        text.push('\n');
    }
    for record in records {
        text.push_str(&serde_json::to_string(record)?);
        text.push('\n');
    }
    Ok(text)
}

/// The records, less any line that doesn't parse.
pub fn decode<T: DeserializeOwned>(input: impl Read) -> impl Iterator<Item = T> {
    let lines = BufReader::new(input).split(b'\n').map_while(Result::ok);
    lines.filter_map(|line| serde_json::from_slice(&line).ok())
}
