//! Small questions about the text of a line, which both the parser and the reader ask.

/// How many characters of a command a message shows.
const MAX_SHOWN: usize = 60;

/// Whether `text` can be the name of a variable.
pub fn is_name(text: &str) -> bool {
    text.starts_with(|first: char| !first.is_ascii_digit()) && text.bytes().all(is_name_byte)
}

pub fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// Cuts text to its first line, and to a length that suits a message.
pub fn abbreviate(text: &str) -> String {
    for (count, (offset, character)) in text.char_indices().enumerate() {
        if count == MAX_SHOWN || character == '\n' {
            return format!("{}…", &text[..offset]);
        }
    }
    text.to_owned()
}
