//! Compiling a regex takes far longer than a hook should, and most rules match nothing.
//! So a pattern is only parsed, and compiled once the text has the literal pieces that any match needs.

use std::cell::OnceCell;

use anyhow::{Result, anyhow};
use regex_syntax::ast::parse::Parser;
use regex_syntax::ast::{Ast, Flag, Flags, RepetitionKind, RepetitionRange};

/// False only where the pattern can't match anywhere in `text`. `folded` keeps its lower case between patterns.
pub fn could_match(pattern: &str, text: &str, folded: &OnceCell<String>) -> Result<bool> {
    let ast = Parser::new()
        .parse(pattern)
        .map_err(|error| anyhow!("its pattern is not a valid regex: {}", error.kind()))?;
    let has =
        |text: &str, piece: &str| memchr::memmem::find(text.as_bytes(), piece.as_bytes()).is_some();
    if !ignores_case(&ast) {
        return Ok(possible(&ast, &|piece| has(text, piece)));
    }
    // These are the only characters beyond ASCII that fold to ASCII letters.
    let folded = folded.get_or_init(|| {
        text.replace('ſ', "s")
            .replace('\u{212a}', "k")
            .to_ascii_lowercase()
    });
    Ok(possible(&ast, &|piece| {
        !piece.is_ascii() || has(folded, &piece.to_ascii_lowercase())
    }))
}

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

fn possible(ast: &Ast, has: &dyn Fn(&str) -> bool) -> bool {
    match ast {
        Ast::Literal(literal) => has(literal.c.encode_utf8(&mut [0; 4])),
        Ast::Group(group) => possible(&group.ast, has),
        Ast::Alternation(choices) => choices.asts.iter().any(|choice| possible(choice, has)),
        Ast::Repetition(repetition) => {
            use RepetitionRange::{AtLeast, Bounded, Exactly};
            let needed = matches!(
                repetition.op.kind,
                RepetitionKind::OneOrMore
                    | RepetitionKind::Range(Exactly(1..) | AtLeast(1..) | Bounded(1.., _))
            );
            !needed || possible(&repetition.ast, has)
        }
        Ast::Concat(parts) => {
            let letter = |ast: &Ast| {
                if let Ast::Literal(literal) = ast {
                    Some(literal.c)
                } else {
                    None
                }
            };
            parts
                .asts
                .chunk_by(|a, b| letter(a).is_some() && letter(b).is_some())
                .all(|run| match run {
                    [one] => possible(one, has),
                    letters => has(&letters.iter().filter_map(letter).collect::<String>()),
                })
        }
        _ => true,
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
        #![proptest_config(ProptestConfig { cases: 600, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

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
