//! Rules out a pattern without compiling it.
//!
//! Compiling a regex takes far longer than a hook should, and most rules match nothing. So a
//! pattern is first only parsed, and the text is searched for the literal pieces that any match
//! would need.

use std::cell::OnceCell;

use anyhow::{Result, anyhow};
use regex_syntax::ast::parse::Parser;
use regex_syntax::ast::{Ast, Flag, Flags, RepetitionKind, RepetitionRange};

/// False only when the pattern can't match anywhere in `text`. `lowercase` caches the text in lower
/// case from one pattern to the next.
pub fn could_match(pattern: &str, text: &str, lowercase: &OnceCell<String>) -> Result<bool> {
    let ast = Parser::new()
        .parse(pattern)
        .map_err(|error| anyhow!("its pattern is not a valid regex: {}", error.kind()))?;
    if !ignores_case(&ast) {
        return Ok(has_needed_pieces(&ast, &|piece| contains(text, piece)));
    }
    let lowercase = lowercase.get_or_init(|| fold_to_ascii_lowercase(text));
    // A piece beyond ASCII has other cases that this folding misses, so it is taken to be there.
    let has = |piece: &str| !piece.is_ascii() || contains(lowercase, &piece.to_ascii_lowercase());
    Ok(has_needed_pieces(&ast, &has))
}

fn contains(text: &str, piece: &str) -> bool {
    memchr::memmem::find(text.as_bytes(), piece.as_bytes()).is_some()
}

/// The long s and the Kelvin sign are the only characters beyond ASCII that fold to ASCII letters.
fn fold_to_ascii_lowercase(text: &str) -> String {
    let replaced = text.replace('ſ', "s").replace('\u{212a}', "k");
    replaced.to_ascii_lowercase()
}

/// Whether any part of the pattern touches the `i` flag.
fn ignores_case(ast: &Ast) -> bool {
    let sets = |flags: &Flags| flags.flag_state(Flag::CaseInsensitive).is_some();
    match ast {
        Ast::Flags(set) => sets(&set.flags),
        Ast::Group(group) => group.flags().is_some_and(sets) || ignores_case(&group.ast),
        Ast::Repetition(repetition) => ignores_case(&repetition.ast),
        Ast::Alternation(choices) => choices.asts.iter().any(ignores_case),
        Ast::Concat(parts) => parts.asts.iter().any(ignores_case),
        _ => false,
    }
}

/// Whether the text has every literal piece that a match needs. `has` looks for one piece.
fn has_needed_pieces(ast: &Ast, has: &dyn Fn(&str) -> bool) -> bool {
    match ast {
        Ast::Literal(literal) => has(literal.c.encode_utf8(&mut [0; 4])),
        Ast::Group(group) => has_needed_pieces(&group.ast, has),
        Ast::Alternation(choices) => choices
            .asts
            .iter()
            .any(|choice| has_needed_pieces(choice, has)),
        Ast::Repetition(repetition) => {
            use RepetitionRange::{AtLeast, Bounded, Exactly};
            let needed = matches!(
                repetition.op.kind,
                RepetitionKind::OneOrMore
                    | RepetitionKind::Range(Exactly(1..) | AtLeast(1..) | Bounded(1.., _))
            );
            !needed || has_needed_pieces(&repetition.ast, has)
        }
        Ast::Concat(parts) => {
            // Neighbouring literals are searched for as one piece.
            let mut runs = parts
                .asts
                .chunk_by(|a, b| literal(a).is_some() && literal(b).is_some());
            runs.all(|run| match run {
                [single] => has_needed_pieces(single, has),
                literals => has(&literals.iter().filter_map(literal).collect::<String>()),
            })
        }
        _ => true,
    }
}

fn literal(ast: &Ast) -> Option<char> {
    match ast {
        Ast::Literal(literal) => Some(literal.c),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    fn could_match(pattern: &str, text: &str) -> anyhow::Result<bool> {
        super::could_match(pattern, text, &Default::default())
    }

    fn pattern() -> impl Strategy<Value = String> {
        let atom = prop::sample::select(
            &[
                "a", "ab", "K", "s", "é", r"\b", r"\w", ".", "[ab]", "^", "(?i)", " ", r"\x41",
            ][..],
        );
        atom.prop_map(str::to_owned)
            .prop_recursive(3, 12, 3, |inner| {
                let after = prop::sample::select(&["?", "*", "+", "{2}", "{0,2}", ""][..]);
                let flags = prop::sample::select(&["", "?:", "?i:", "?x:"][..]);
                prop_oneof![
                    prop::collection::vec(inner.clone(), 2..4).prop_map(|parts| parts.concat()),
                    prop::collection::vec(inner.clone(), 2..4).prop_map(|parts| parts.join("|")),
                    (flags, inner, after)
                        .prop_map(|(flags, inner, after)| format!("({flags}{inner}){after}")),
                ]
            })
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 600,
            rng_seed: RngSeed::Fixed(1),
            ..ProptestConfig::default()
        })]

        #[test]
        fn never_hides_a_match(pattern in pattern(), text in "[abAB ksSéÉſ\u{212a}]{0,8}") {
            if regex::Regex::new(&pattern).unwrap().is_match(&text) {
                prop_assert!(could_match(&pattern, &text).unwrap());
            }
        }
    }

    #[test]
    fn rules_out_text_that_lacks_a_needed_piece() {
        assert!(!could_match(r"\bconsole\.(log|debug)\(", "console.error(x)").unwrap());
        assert!(!could_match(r"(?i)password\s*=", "user = 1").unwrap());
    }
}
