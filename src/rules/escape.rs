//! The comment that excuses a line from a rule: `allow: <id> <reason>`.
//!
//! It is found by its words alone, so it works in the comments of any language. The reason is
//! required, since it is what a reviewer reads.

const KEYWORD: &str = "allow:";

/// How many times the keyword is tried in one line. This bounds the work on a very long line.
const MAX_TRIES: usize = 20;

/// The byte at which an escape of the rule `id` starts in the line.
pub fn find(line: &str, id: &str) -> Option<usize> {
    let lower = line.to_ascii_lowercase();
    for (start, _) in lower.match_indices(KEYWORD).take(MAX_TRIES) {
        let is_own_word = !line[..start].ends_with(char::is_alphanumeric);
        let rest = line[start + KEYWORD.len()..].trim_start();
        if is_own_word && has_id_and_reason(rest, id) {
            return Some(start);
        }
    }
    None
}

fn has_id_and_reason(text: &str, id: &str) -> bool {
    let Some((named, mut reason)) = text.split_at_checked(id.len()) else {
        return false;
    };
    let is_separator = |c: char| c.is_whitespace() || matches!(c, ':' | ',');
    if !named.eq_ignore_ascii_case(id) || !reason.starts_with(is_separator) {
        return false;
    }
    // What follows the end of the comment is code, and no reason.
    for comment_end in ["*/", "-->"] {
        if let Some((inside, _)) = reason.split_once(comment_end) {
            reason = inside;
        }
    }
    reason.contains(char::is_alphanumeric)
}
