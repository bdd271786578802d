//! Turns what a person typed after a command into a verb's arguments.
//!
//! The flags are picked out first, wherever they stand. The words that are left fill the positional
//! arguments in order, and free text keeps its spaces and quotes as they were typed.

use std::ops::Range;

use anyhow::{Context, Result, bail, ensure};

use super::tokens::{self, Token};
use crate::base::text;
use crate::cmd::slash_param::{Param, Shape};
use crate::game::GameDef;

/// Beside one of these words, a flag is part of a sentence, as in "document the --repro flag".
const WORDS_BEFORE_A_MENTION: &str = "the a an my our its of for with without when if and or pass \
                                      passing use using rename document";
const WORDS_AFTER_A_MENTION: &str = "flag option argument switch is isn't was does doesn't should \
                                     can't won't fails crashes hangs breaks works and or in on with \
                                     when for to";

#[derive(Debug, Default)]
pub struct Arguments {
    /// Each as `--name` or `--name=value`.
    pub options: Vec<String>,
    pub positional: Vec<String>,
}

struct Flag {
    /// The positions of the tokens that it takes up.
    tokens: Range<usize>,
    option: String,
    /// It sets a var that takes any text. In the middle of a goal, `--test x` is more likely prose.
    may_be_prose: bool,
}

/// Reads the arguments for `params`. Each of `game`'s vars is a flag too.
pub fn read(params: &[Param], game: Option<&GameDef>, line: &str) -> Result<Arguments> {
    let tokens = tokens::split(line);
    let dashes = tokens
        .iter()
        .position(|token| &line[token.span.clone()] == "--");
    let mut flags = find_flags(
        params,
        game,
        line,
        &tokens[..dashes.unwrap_or(tokens.len())],
    )?;
    let mut is_taken = vec![false; tokens.len()];
    for flag in &flags {
        is_taken[flag.tokens.clone()].fill(true);
    }

    let first_word = is_taken.iter().position(|is_taken| !is_taken);
    let last_word = is_taken.iter().rposition(|is_taken| !is_taken);
    let is_amid_words =
        |flag: &Flag| first_word < Some(flag.tokens.start) && last_word > Some(flag.tokens.start);
    for flag in flags.extract_if(.., |flag| flag.may_be_prose && is_amid_words(flag)) {
        is_taken[flag.tokens].fill(false);
    }
    // After a word, `--` is only a dash in the prose.
    if let Some(dashes) = dashes.filter(|dashes| !is_taken[..*dashes].contains(&false)) {
        is_taken[dashes] = true;
    }

    let words: Vec<_> = tokens
        .iter()
        .enumerate()
        .filter(|(index, _)| !is_taken[*index])
        .collect();
    Ok(Arguments {
        options: flags.into_iter().map(|flag| flag.option).collect(),
        positional: fill_positional(params, line, &words)?,
    })
}

/// `words` are the tokens that are no flags, each with its position among all the tokens.
fn fill_positional(
    params: &[Param],
    line: &str,
    mut words: &[(usize, &Token)],
) -> Result<Vec<String>> {
    let mut values = Vec::new();
    for param in params.iter().filter(|param| param.is_positional()) {
        ensure!(
            !words.is_empty() || !param.is_required,
            "{} is missing: {}",
            param.hint(),
            param.help.to_lowercase()
        );
        let count = if param.shape == Shape::Word {
            words.len().min(1)
        } else {
            words.len()
        };
        let (taken, rest) = words.split_at(count);
        words = rest;
        match (&param.shape, taken) {
            (_, [(_, only)]) => values.push(only.value.clone()),
            (Shape::Words, _) => {
                // A quoted word that is no `var=value` is part of a shell line, and keeps its quotes.
                let word = |token: &Token| {
                    if token.value.contains('=') {
                        token.value.clone()
                    } else {
                        line[token.span.clone()].to_owned()
                    }
                };
                values.extend(taken.iter().map(|(_, token)| word(token)));
            }
            _ => {
                for stretch in taken.chunk_by(|(a, _), (b, _)| a + 1 == *b) {
                    let start = stretch[0].1.span.start;
                    let end = stretch[stretch.len() - 1].1.span.end;
                    values.push(line[start..end].to_owned());
                }
            }
        }
    }
    Ok(values)
}

fn find_flags(
    params: &[Param],
    game: Option<&GameDef>,
    line: &str,
    tokens: &[Token],
) -> Result<Vec<Flag>> {
    let vars = game.map(GameDef::var_names).unwrap_or_default();
    let options: Vec<_> = params
        .iter()
        .filter(|param| !param.is_positional())
        .collect();
    let takes_prose = params
        .iter()
        .any(|param| matches!(param.shape, Shape::Prose | Shape::Words));
    let takes_any_text = |var: &str| {
        game.and_then(|game| game.vars.get(var))
            .is_none_or(|var| var.one_of.is_empty())
    };

    let mut flags = Vec::new();
    let mut next = 0;
    while let Some(token) = tokens.get(next) {
        let start = next;
        next += 1;
        let is_quoted = !line[token.span.clone()].starts_with("--");
        let Some(flag) = token.value.strip_prefix("--").filter(|_| !is_quoted) else {
            continue;
        };
        let (name, attached) = flag
            .split_once('=')
            .map_or((flag, None), |(name, value)| (name, Some(value)));
        // A var with a list of values is given if one of those follows, whatever the sentence.
        let var = vars.iter().find(|var| text::same_name(var, name));
        let is_listed_value = |token: &Token| {
            let values = var
                .and_then(|var| game?.vars.get(*var))
                .map(|var| &var.one_of);
            values.is_some_and(|values| values.contains(&token.value))
        };
        let may_be_mention = takes_prose && var.is_some() && attached.is_none();
        if may_be_mention
            && is_mentioned(line, tokens, start)
            && !tokens.get(next).is_some_and(is_listed_value)
        {
            continue;
        }
        let mut take_value = || {
            next += usize::from(attached.is_none());
            let following = tokens.get(start + 1).map(|token| token.value.as_str());
            attached
                .or(following)
                .with_context(|| format!("--{name} needs a value"))
        };

        let param = options
            .iter()
            .find(|param| text::same_name(&param.name, name));
        let option = match (param, var) {
            (Some(param), _) if param.shape == Shape::Flag => format!("--{}", param.name),
            (Some(param), _) if param.shape == Shape::ValuedProse => {
                let first = take_value()?;
                let is_quoted = line[..tokens[next - 1].span.end].ends_with(['"', '\'', '”']);
                let end_of_first = tokens[next - 1].span.end;
                if !is_quoted {
                    next = tokens.len();
                }
                let rest = &line[end_of_first..tokens[next - 1].span.end];
                format!("--{}={first}{rest}", param.name)
            }
            (Some(param), _) => format!("--{}={}", param.name, take_value()?),
            (None, Some(var)) => format!("--set={var}={}", take_value()?),
            (None, None) => {
                let known = options
                    .iter()
                    .map(|param| param.name.as_str())
                    .chain(vars.iter().copied());
                let known: Vec<_> = known.collect();
                if takes_prose && !known.iter().any(|known| is_typo_of(name, known)) {
                    continue;
                }
                bail!(
                    "there is no flag `--{name}`; {}",
                    text::choices(name, known)
                );
            }
        };
        flags.push(Flag {
            tokens: start..next,
            option,
            may_be_prose: var.is_some_and(|var| takes_any_text(var)),
        });
    }
    Ok(flags)
}

/// Whether the flag at `index` is spoken of, and not given. A value that is quoted, or that is more
/// than a plain word, shows that it is given.
fn is_mentioned(line: &str, tokens: &[Token], index: usize) -> bool {
    let word_at = |index: usize| tokens.get(index).map(|token| &line[token.span.clone()]);
    let is_one_of = |list: &str, word: Option<&str>| {
        let word = word.unwrap_or_default().trim_end_matches([',', '.']);
        list.split(' ')
            .any(|listed| listed.eq_ignore_ascii_case(word))
    };
    let next = word_at(index + 1);
    let is_plain = |word: &str| {
        word.trim_end_matches([',', '.'])
            .chars()
            .all(char::is_alphabetic)
    };
    let follows_lead_in = is_one_of(
        WORDS_BEFORE_A_MENTION,
        index.checked_sub(1).and_then(word_at),
    );
    is_one_of(WORDS_AFTER_A_MENTION, next) || follows_lead_in && next.is_none_or(is_plain)
}

fn is_typo_of(typed: &str, known: &str) -> bool {
    known.len() > 4 && strsim::damerau_levenshtein(known, &text::clip(typed, 50)) == 1
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::cmd::cli;
    use crate::engine::verbs::VERBS;
    use crate::game::Library;

    fn params(verb: &str) -> Vec<Param> {
        Param::all_of(Param::find_verb(&cli::command(), verb))
    }

    fn read_start(line: &str) -> Result<Arguments> {
        read(
            &params("start")[1..],
            Library::bundled().find("ulysses")?.def(),
            line,
        )
    }

    #[test]
    fn a_goal_keeps_its_prose_and_gives_up_its_flags() {
        for (line, goal, set) in [
            ("it's Bob's \"cart\"  bug", "it's Bob's \"cart\"  bug", ""),
            (
                "\"the whole goal\" --stakes high",
                "the whole goal",
                "--set=stakes=high",
            ),
            ("--STAKES=low fix it", "fix it", "--set=stakes=low"),
            (
                "fix --stakes high the cart",
                "fix the cart",
                "--set=stakes=high",
            ),
            (
                "--repro 'sh t.sh -x' can't pay",
                "can't pay",
                "--set=repro=sh t.sh -x",
            ),
            (
                "pay --set test=“make check”",
                "pay",
                "--set=test=make check",
            ),
            (
                "cargo --test cart hangs with --verbose",
                "cargo --test cart hangs with --verbose",
                "",
            ),
            ("document the --repro flag", "document the --repro flag", ""),
            ("it crashes with --repro", "it crashes with --repro", ""),
            ("--repro is ignored", "--repro is ignored", ""),
            (
                "the --stakes option is lost",
                "the --stakes option is lost",
                "",
            ),
            (
                "can't log in --stakes high",
                "can't log in",
                "--set=stakes=high",
            ),
            (
                "can't log in --repro ./t.sh",
                "can't log in",
                "--set=repro=./t.sh",
            ),
            (
                "can't log in --test pytest",
                "can't log in",
                "--set=test=pytest",
            ),
            ("-- --stakes is ignored", "--stakes is ignored", ""),
        ] {
            let arguments = read_start(line).expect(line);
            assert_eq!(arguments.positional.join(" "), goal, "{line}");
            assert_eq!(arguments.options.concat(), set, "{line}");
        }
    }

    #[test]
    fn a_typo_in_a_flag_is_an_error() {
        let error = |line| read_start(line).expect_err(line).to_string();
        assert!(
            error("fix it --stake high")
                .starts_with("there is no flag `--stake`; did you mean `stakes`?")
        );
        assert_eq!(error("fix it --stakes"), "--stakes needs a value");
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 100,
            rng_seed: RngSeed::Fixed(7),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn what_is_read_suits_the_verbs_parser(
            line in "(--|--to|--set|--json|=|'|\"|“|”|é|x| |\n|\\PC){0,24}"
        ) {
            let mut command_line = cli::command();
            for verb in VERBS {
                let params = Param::all_of(Param::find_verb(&cli::command(), verb.name));
                let Ok(arguments) = read(&params, None, &line) else { continue };
                let mut argv: Vec<_> = format!("phasegate {}", verb.name).split(' ').map(str::to_owned).collect();
                argv.extend([arguments.options, vec!["--".to_owned()], arguments.positional].concat());
                let parsed = command_line.try_get_matches_from_mut(&argv);
                prop_assert!(parsed.is_ok(), "{argv:?}");
            }
        }

        #[test]
        fn prose_survives(goal in "[a-zé][a-zé'\"$`;( ]{0,30}[a-z] [a-z]") {
            let arguments = read(&params("start")[1..], None, &goal).expect("prose");
            prop_assert_eq!(arguments.positional.join(" "), goal);
        }
    }
}
