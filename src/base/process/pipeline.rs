//! Keeps a pipe from hiding the failure of a gate's command.
//!
//! A pipeline ends with the status of its last program, so `pytest | tail` would succeed for a red
//! suite. Where that program only trims or formats the output, the line is run with `pipefail`.
//! Where it is the judge, as in `./app | grep -q ready`, the line is left as it was written.

use std::process::Command;

use crate::base::platform;

const FILTERS: &str = "tail head tee cat sed cut sort uniq tr wc less more ts nl tac rev fold fmt \
                       column paste expand strings col bat pv sponge ansi2txt xcpretty xcbeautify \
                       go-junit-report gotestfmt tparse cargo2junit tap-spec tap-dot tap-junit \
                       faucet pino-pretty";
/// These are filters too, unless they are told to give a verdict.
const INTERPRETERS: [&str; 5] = ["awk", "gawk", "mawk", "perl", "jq"];
const SEARCHES: [&str; 3] = ["grep", "egrep", "rg"];

/// Under `pipefail` three harmless things would fail a green suite. `head` stops reading early,
/// which kills the program before it, so much more is read after it. `yes` always ends that way.
/// And a search in the middle of a pipeline may find nothing.
const PRELUDE: &str = r#"set -o pipefail; \
head() { command head "$@" && command head -c 100000000 >/dev/null; }; \
yes() { command yes "$@" || true; }; \
may_find_nothing() { env "$@" || [ $? = 1 ]; }; "#;

/// A program that reads from a pipe, with its arguments.
struct Stage<'a> {
    offset: usize,
    text: &'a str,
    is_last: bool,
}

/// A shell that runs `line`, and whose status is that of the work and not of a filter.
pub fn judged_shell(line: &str) -> Command {
    let stages = piped_stages(line);
    let ends_in_filter = |stage: &Stage| stage.is_last && stage.is_filter();
    if has_negation(line) || !stages.iter().any(ends_in_filter) {
        return platform::shell(line);
    }
    let mut line = line.to_owned();
    for stage in stages.iter().rev() {
        if !stage.is_last && stage.is_search() {
            line.insert_str(stage.offset, "may_find_nothing ");
        }
    }
    line.insert_str(0, PRELUDE);
    platform::shell_with_pipefail(&line)
}

/// A negated pipeline means what it says. The `!` of `[ ! -d a ]` or of `find` negates none.
fn has_negation(line: &str) -> bool {
    let mut commands = line.split([';', '&', '|', '(', '{', '\n']);
    commands.any(|command| {
        let is_keyword = |word: &&str| ["if", "then", "else", "do"].contains(word);
        command.split_whitespace().find(|word| !is_keyword(word)) == Some("!")
    })
}

/// What follows each `|` of the line. What is in quotes doesn't count.
fn piped_stages(line: &str) -> Vec<Stage<'_>> {
    let mut stages = Vec::new();
    let mut end_stage = |start: Option<usize>, end: usize, is_last: bool| {
        if let Some(start) = start {
            let text = line[start..end].trim_start_matches([' ', '\t', '\n', '\\', '&']);
            stages.push(Stage {
                offset: end - text.len(),
                text,
                is_last,
            });
        }
    };
    let mut stage_start = None;
    let mut open_quote = None;
    let mut characters = line.char_indices();
    while let Some((offset, character)) = characters.next() {
        let rest = &line[offset..];
        let is_continued = || line[..offset].trim_end_matches(' ').ends_with('|');
        let ends_pipeline = character == ';'
            || character == '\n' && !is_continued()
            || rest.starts_with("&&")
            || rest.starts_with("||");
        match (open_quote, character) {
            (Some(quote), _) if quote == character => open_quote = None,
            (None | Some('"'), '\\') => {
                characters.next();
            }
            (Some(_), _) => {}
            (None, '"' | '\'') => open_quote = Some(character),
            _ if ends_pipeline => end_stage(stage_start.take(), offset, true),
            (None, '|') if !line[..offset].ends_with('|') => {
                end_stage(stage_start.replace(offset + 1), offset, false);
            }
            _ => {}
        }
    }
    end_stage(stage_start, line.len(), true);
    stages
}

impl Stage<'_> {
    fn is_filter(&self) -> bool {
        let program = self.program();
        let gives_verdict = self.text.contains("exit")
            || program == "jq" && self.text.split_whitespace().any(|word| word == "-e");
        FILTERS.split_whitespace().any(|name| name == program)
            || INTERPRETERS.contains(&program) && !gives_verdict
            || self.is_search()
    }

    /// A quiet search is no filter, since its status is all that it gives.
    fn is_search(&self) -> bool {
        let is_quiet = |word: &str| match word.strip_prefix("--") {
            Some(long) => long == "quiet",
            None => word.starts_with('-') && word.contains('q'),
        };
        SEARCHES.contains(&self.program()) && !self.text.split_whitespace().any(is_quiet)
    }

    fn program(&self) -> &str {
        let is_prefix = |word: &&str| {
            word.contains('=') || word.starts_with('-') || ["", "env", "stdbuf"].contains(word)
        };
        let mut words = self.text.split([' ', '\t', '\n', ')', '>']);
        let first_word = words.find(|word| !is_prefix(word));
        let name = first_word.and_then(|word| word.rsplit('/').next());
        name.unwrap_or_default()
    }
}
