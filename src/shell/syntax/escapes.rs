/// Decodes the backslash escapes of `$'…'`, `printf` and `echo -e`.
pub fn unescape(text: &str) -> String {
    let (mut plain, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once('\\') {
        plain.push_str(before);
        let (letter, length) = match after.as_bytes().first() {
            Some(b'n') => ('\n', 1),
            Some(b't') => ('\t', 1),
            Some(b'r') => ('\r', 1),
            Some(mark @ (b'\\' | b'\'' | b'"')) => (char::from(*mark), 1),
            Some(b'0'..=b'7') => code(after, 0, 8, 3),
            Some(b'x') => code(after, 1, 16, 2),
            Some(b'u') => code(after, 1, 16, 4),
            Some(b'U') => code(after, 1, 16, 8),
            _ => ('\\', 0),
        };
        plain.push(letter);
        rest = &after[length..];
    }
    plain + rest
}

/// The character whose number starts at `start`, and where that number ends.
fn code(text: &str, start: usize, radix: u32, most: usize) -> (char, usize) {
    let end = start
        + text[start..]
            .chars()
            .take(most)
            .take_while(|digit| digit.is_digit(radix))
            .count();
    let letter = u32::from_str_radix(&text[start..end], radix)
        .ok()
        .and_then(char::from_u32);
    letter.map_or(('\\', 0), |letter| (letter, end))
}
