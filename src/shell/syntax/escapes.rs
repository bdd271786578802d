//! Decodes the backslash escapes of `$'…'`, `printf` and `echo -e`.
//!
//! They can spell a path or a command, as in `$'\x72m'`. An escape that we don't know stays as it
//! was written.

pub fn unescape(text: &str) -> String {
    let mut decoded = String::new();
    let mut rest = text;
    while let Some((before, after)) = rest.split_once('\\') {
        let (character, length) = decode(after).unwrap_or(('\\', 0));
        decoded.push_str(before);
        decoded.push(character);
        rest = &after[length..];
    }
    decoded + rest
}

/// The character that the text after a backslash stands for, and how many bytes spell it.
fn decode(text: &str) -> Option<(char, usize)> {
    match text.bytes().next()? {
        b'n' => Some(('\n', 1)),
        b't' => Some(('\t', 1)),
        b'r' => Some(('\r', 1)),
        literal @ (b'\\' | b'\'' | b'"') => Some((char::from(literal), 1)),
        b'0'..=b'7' => decode_number(text, 0, 8, 3),
        b'x' => decode_number(text, 1, 16, 2),
        b'u' => decode_number(text, 1, 16, 4),
        b'U' => decode_number(text, 1, 16, 8),
        _ => None,
    }
}

/// The character whose number starts at `start`, and where that number ends.
fn decode_number(text: &str, start: usize, radix: u32, max_digits: usize) -> Option<(char, usize)> {
    let candidates = text[start..].chars().take(max_digits);
    let end = start + candidates.take_while(|c| c.is_digit(radix)).count();
    let number = u32::from_str_radix(&text[start..end], radix).ok()?;
    Some((char::from_u32(number)?, end))
}
