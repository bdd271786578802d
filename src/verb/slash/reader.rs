//! What a person typed after a slash. It is prose with a few flags in it, so a lone apostrophe is only an apostrophe.

use std::ops::Range;

use anyhow::{Context, Result, bail};

use crate::base::text;
use crate::game::GameDef;
use crate::verb::{Args, Kind, Param};

const PREFIX: &str = "phasegate:";
const QUOTES: [(char, char); 4] = [('"', '"'), ('\'', '\''), ('“', '”'), ('‘', '’')];

/// A prompt that is a slash command.
#[derive(Debug, PartialEq, Eq)]
pub struct Typed<'a> {
    pub prefix: &'static str,
    pub name: &'a str,
    pub rest: &'a str,
}

impl<'a> Typed<'a> {
    pub fn from_prompt(prompt: &'a str) -> Option<Self> {
        let command = prompt
            .trim_start_matches('\u{feff}')
            .trim()
            .strip_prefix('/')?;
        let (name, rest) = command
            .split_once(char::is_whitespace)
            .unwrap_or((command, ""));
        Self::new(name, rest)
    }

    pub fn new(name: &'a str, rest: &'a str) -> Option<Self> {
        let has_prefix = name
            .get(..PREFIX.len())
            .is_some_and(|start| start.eq_ignore_ascii_case(PREFIX));
        let (prefix, name) = if has_prefix {
            (PREFIX, &name[PREFIX.len()..])
        } else {
            ("", name)
        };
        text::is_name(name).then_some(Self {
            prefix,
            name,
            rest: rest.trim(),
        })
    }
}

struct Token {
    span: Range<usize>,
    /// Without its quotes.
    value: String,
}

/// A quote counts at the start of a word or after its `=`, and only if it is closed at the end of a word.
fn tokens(line: &str) -> Vec<Token> {
    let (mut tokens, mut unclosed, mut at) = (Vec::new(), Vec::new(), 0);
    while let Some(start) = line[at..]
        .find(|c: char| !c.is_whitespace())
        .map(|offset| at + offset)
    {
        let end = line[start..]
            .find(char::is_whitespace)
            .map_or(line.len(), |length| start + length);
        let mut quoted = |open: usize| {
            let (opener, closer) = QUOTES.into_iter().find(|(opener, _)| {
                line[open..].starts_with(*opener) && !unclosed.contains(opener)
            })?;
            let inside = open + opener.len_utf8();
            let ends_word = |close: &usize| {
                line[close + closer.len_utf8()..]
                    .chars()
                    .next()
                    .is_none_or(char::is_whitespace)
            };
            let close = line[inside..]
                .match_indices(closer)
                .map(|(offset, _)| inside + offset)
                .find(ends_word);
            unclosed.extend(close.is_none().then_some(opener));
            close.map(|close| Token {
                span: start..close + closer.len_utf8(),
                value: [&line[start..open], &line[inside..close]].concat(),
            })
        };
        let after_equals = line[start..end].find('=').map(|offset| start + offset + 1);
        let token = quoted(start).or_else(|| quoted(after_equals?));
        at = tokens
            .push_mut(token.unwrap_or_else(|| Token {
                span: start..end,
                value: line[start..end].to_owned(),
            }))
            .span
            .end;
    }
    tokens
}

pub fn words(line: &str) -> impl Iterator<Item = String> {
    tokens(line).into_iter().map(|token| token.value)
}

/// A flag, and the tokens that it takes up.
struct Flag {
    tokens: Range<usize>,
    param: &'static str,
    value: String,
    /// A var that takes any text. In the middle of a goal, `cargo --test x` is more likely prose.
    is_loose: bool,
}

/// Reads the arguments for `params`. Each of `game`'s vars is a flag too.
pub fn read(params: &[Param], game: Option<&GameDef>, line: &str) -> Result<Args> {
    let tokens = tokens(line);
    let end_of_flags = tokens
        .iter()
        .position(|token| &line[token.span.clone()] == "--");
    let mut flags = flags(
        params,
        game,
        line,
        &tokens[..end_of_flags.unwrap_or(tokens.len())],
    )?;
    let mut taken = vec![false; tokens.len()];
    flags
        .iter()
        .for_each(|flag| taken[flag.tokens.clone()].fill(true));
    let (first, last) = (
        taken.iter().position(|taken| !taken),
        taken.iter().rposition(|taken| !taken),
    );
    for flag in flags.extract_if(.., |flag| {
        flag.is_loose && first < Some(flag.tokens.start) && last > Some(flag.tokens.start)
    }) {
        taken[flag.tokens].fill(false);
    }
    if let Some(dashes) = end_of_flags.filter(|dashes| taken[..*dashes].iter().all(|taken| *taken))
    {
        taken[dashes] = true;
    }

    let mut args = Args::default();
    flags
        .into_iter()
        .for_each(|flag| args.add(flag.param, flag.value));
    let mut free = tokens
        .iter()
        .enumerate()
        .filter(|(index, _)| !taken[*index])
        .peekable();
    for param in params.iter().filter(|param| param.is_positional()) {
        anyhow::ensure!(
            free.peek().is_some() || !param.required,
            "{} is missing: {}",
            param.hint(),
            param.help.to_lowercase()
        );
        let rest: Vec<_> = free
            .by_ref()
            .take(if param.kind == Kind::Word {
                1
            } else {
                usize::MAX
            })
            .collect();
        match (param.kind, rest.as_slice()) {
            (_, []) => {}
            (_, [(_, only)]) => args.add(param.name, &only.value),
            // A quoted word that is no `var=value` is part of a command line, and keeps its quotes.
            (Kind::Words, _) => rest.iter().for_each(|(_, token)| {
                args.add(
                    param.name,
                    if token.value.contains('=') {
                        &token.value
                    } else {
                        &line[token.span.clone()]
                    },
                );
            }),
            _ => rest.chunk_by(|(a, _), (b, _)| a + 1 == *b).for_each(|run| {
                args.add(
                    param.name,
                    &line[run[0].1.span.start..run[run.len() - 1].1.span.end],
                );
            }),
        }
    }
    Ok(args)
}

fn flags(
    params: &[Param],
    game: Option<&GameDef>,
    line: &str,
    tokens: &[Token],
) -> Result<Vec<Flag>> {
    let vars = game.map(GameDef::var_names).unwrap_or_default();
    let named = || params.iter().filter(|param| !param.is_positional());
    let names = || named().map(|param| param.name).chain(vars.iter().copied());
    let takes_prose = params
        .iter()
        .any(|param| matches!(param.kind, Kind::Text | Kind::Words));
    let (mut flags, mut index) = (Vec::<Flag>::new(), 0);
    while let Some(token) = tokens.get(index) {
        let start = index;
        index += 1;
        let Some(flag) = token
            .value
            .strip_prefix("--")
            .filter(|_| line[token.span.clone()].starts_with("--"))
        else {
            continue;
        };
        let (name, attached) = flag
            .split_once('=')
            .map_or((flag, None), |(name, value)| (name, Some(value)));
        let param = named().find(|param| text::same_name(param.name, name));
        let var = vars.iter().find(|var| text::same_name(var, name));
        let is_loose = var.is_some_and(|var| {
            game.and_then(|game| game.vars.get(*var))
                .is_none_or(|var| var.one_of.is_empty())
        });
        let mut value = || {
            index += usize::from(attached.is_none());
            attached
                .or(tokens.get(start + 1).map(|next| next.value.as_str()))
                .with_context(|| format!("--{name} needs a value"))
        };
        let (param, value) = match (param, var) {
            (Some(param), _) if param.kind == Kind::Flag => (param.name, String::new()),
            (Some(param), _) => (param.name, value()?.to_owned()),
            (None, Some(var)) => ("set", format!("{var}={}", value()?)),
            (None, None) => {
                let is_slip = names().any(|known| {
                    known.len() > 4
                        && strsim::damerau_levenshtein(known, &text::clip(name, 50)) == 1
                });
                if takes_prose && !is_slip {
                    continue;
                }
                bail!(
                    "there is no flag `--{name}`; {}",
                    text::choices(name, names().collect::<Vec<_>>())
                );
            }
        };
        flags.push(Flag {
            tokens: start..index,
            param,
            value,
            is_loose,
        });
    }
    Ok(flags)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::game::Library;
    use crate::verb::VERBS;
    use crate::verb::table::START;

    fn start(line: &str) -> Result<(String, Vec<String>)> {
        let args = read(
            &START.params[1..],
            Library::bundled().find("ulysses")?.def(),
            line,
        )?;
        Ok((args.text("goal"), args.all("set").to_vec()))
    }

    #[test]
    fn a_goal_keeps_its_prose_and_gives_up_its_flags() {
        for (line, goal, set) in [
            (
                "it's Bob's \"cart\"  bug",
                "it's Bob's \"cart\"  bug",
                &[][..],
            ),
            (
                "\"the whole goal\" --stakes high",
                "the whole goal",
                &["stakes=high"],
            ),
            ("--STAKES=low fix it", "fix it", &["stakes=low"]),
            (
                "fix --stakes high the cart",
                "fix the cart",
                &["stakes=high"],
            ),
            (
                "--repro 'sh t.sh -x' can't pay",
                "can't pay",
                &["repro=sh t.sh -x"],
            ),
            ("pay --set test=“make check”", "pay", &["test=make check"]),
            (
                "cargo --test cart hangs with --verbose",
                "cargo --test cart hangs with --verbose",
                &[],
            ),
            ("-- --stakes is ignored", "--stakes is ignored", &[]),
        ] {
            assert_eq!(
                start(line).expect(line),
                (
                    goal.to_owned(),
                    set.iter().map(ToString::to_string).collect()
                ),
                "{line}"
            );
        }
    }

    #[test]
    fn a_slip_in_a_flag_is_an_error() {
        assert!(
            start("fix it --stake high")
                .expect_err("a slip")
                .to_string()
                .contains("stakes")
        );
        assert_eq!(
            start("fix it --stakes").expect_err("no value").to_string(),
            "--stakes needs a value"
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn any_line_is_read_or_refused(line in "(--|--to|--set|--json|=|'|\"|“|”|é|x| |\n|\\PC){0,24}") {
            for verb in VERBS {
                let is_explained = read(verb.params, None, &line).err().is_none_or(|error| !error.to_string().is_empty());
                prop_assert!(is_explained);
            }
        }

        #[test]
        fn prose_survives(goal in "[a-zé][a-zé'\"$`;( ]{0,30}[a-z] [a-z]") {
            prop_assert_eq!(read(&START.params[1..], None, &goal).expect("prose").text("goal"), goal);
        }
    }
}
