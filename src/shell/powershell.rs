//! Finds the commands in a line of PowerShell.
//!
//! The line is rewritten as Bash, closely enough to tell which programs it starts, where, and in
//! what order. So a push or a person's verb is refused beforehand, as no watch could take it back.
//! Which files the line writes is not predicted, and is left for the watch to find.

use super::context::Context;
use super::limits::{MAX_LENGTH, TooComplex};
use super::options::contains_word;
use super::reader;
use crate::action::Action;

const KEYWORDS: &str = "if elseif else foreach for while do try catch finally exit";
const CHANGES_FOLDER: &str = "cd chdir sl set-location pushd push-location";
/// Cmdlets with these verbs change no file.
const READING_VERBS: &str = "get select test where sort measure format compare resolve write";
const READING_COMMANDS: &str = "out-null out-string out-host gc gci sls select where";

pub fn read_powershell(line: &str, context: &Context) -> Result<Vec<Action>, TooComplex> {
    if line.len() > MAX_LENGTH {
        return Err(TooComplex::Length);
    }
    let unknown = || Action::Unknown {
        what: "PowerShell".to_owned(),
    };
    let mut actions = reader::read(&as_bash(line), context)?;
    actions.retain(|action| !matches!(action, Action::Patch { .. }));
    // A write keeps its place, since a gated command may not follow one.
    for action in &mut actions {
        if action.written().is_some() || action.has_unknown_effect() {
            *action = unknown();
        }
    }
    actions.push(unknown());
    actions.dedup();
    Ok(actions)
}

fn as_bash(line: &str) -> String {
    let mut scanner = Scanner { rest: line };
    let mut bash = String::new();
    let mut operator = "";
    while !scanner.rest.is_empty() {
        let (statement, next_operator) = scanner.statement();
        if !statement.words.is_empty() {
            bash += operator;
            bash += &statement.as_bash();
        }
        if !bash.is_empty() {
            operator = next_operator;
        }
    }
    bash
}

#[derive(Default)]
struct Statement {
    words: Vec<Word>,
    redirected_to: Vec<Word>,
}

#[derive(Default)]
struct Word {
    /// Without its quotes, and with forward slashes.
    text: String,
    /// Whether it starts as an expression does, with a quote or a variable.
    is_expression: bool,
    has_variable: bool,
}

impl Statement {
    fn as_bash(&self) -> String {
        let mut bash = self.command().unwrap_or_else(|| "true".to_owned());
        for file in &self.redirected_to {
            if !file.text.eq_ignore_ascii_case("$null") {
                bash += " > ";
                bash += &file.as_bash();
            }
        }
        bash
    }

    /// `None` if the statement starts no program and changes nothing.
    fn command(&self) -> Option<String> {
        let words = match self.words.as_slice() {
            [variable, sign, value @ ..] if variable.has_variable && sign.text == "=" => value,
            all => all,
        };
        let (program, args) = match words {
            [call, program, args @ ..] if call.text == "&" => (program, args),
            [program, args @ ..] if !program.is_expression => (program, args),
            _ => return None,
        };
        let name = program.text.to_lowercase();
        let verb = name.split_once('-').map(|(verb, _)| verb);
        let only_reads = contains_word(READING_COMMANDS, &name)
            || verb.is_some_and(|verb| verb.is_empty() || contains_word(READING_VERBS, verb));
        if only_reads || contains_word(KEYWORDS, &name) {
            return None;
        }
        if contains_word(CHANGES_FOLDER, &name) {
            return Some(format!("cd {}", args.last()?.as_bash()));
        }
        let mut bash = quoted(&name, program.has_variable);
        for arg in args {
            bash.push(' ');
            bash += &arg.as_bash();
        }
        Some(bash)
    }
}

impl Word {
    fn as_bash(&self) -> String {
        quoted(&self.text, self.has_variable)
    }
}

/// One word of Bash. Between double quotes its variables stay unknown, as they are to us.
fn quoted(text: &str, has_variable: bool) -> String {
    if !has_variable {
        return format!("'{}'", text.replace('\'', r"'\''"));
    }
    let plain = text.replace("$env:", "$env_");
    format!("\"{}\"", plain.replace(['"', '`', '(', '{', '['], "_"))
}

struct Scanner<'a> {
    rest: &'a str,
}

impl Scanner<'_> {
    /// The next statement, and the operator of Bash that follows it. A block or a parenthesis just
    /// starts another statement, so every branch counts as taken.
    fn statement(&mut self) -> (Statement, &'static str) {
        let mut statement = Statement::default();
        loop {
            self.skip_blanks();
            if let Some(operator) = ["&&", "||", "|"].into_iter().find(|it| self.eat(it)) {
                return (statement, operator);
            }
            let ends = [";", "\n", "(", ")", "{", "}", "$(", "@(", "@{"];
            if self.rest.is_empty() || ends.into_iter().any(|it| self.eat(it)) {
                return (statement, ";");
            }
            if self.eat("&") {
                let text = "&".to_owned();
                statement.words.push(Word {
                    text,
                    ..Word::default()
                });
            } else if !self.eat_redirection() {
                statement.words.push(self.word());
            } else if !self.eat("&1") {
                self.skip_blanks();
                statement.redirected_to.push(self.word());
            }
        }
    }

    fn skip_blanks(&mut self) {
        loop {
            self.rest = self.rest.trim_start_matches([' ', '\t', '\r']);
            if self.eat("<#") {
                self.take_until("#>");
            } else if self.rest.starts_with('#') {
                let end = self.rest.find('\n').unwrap_or(self.rest.len());
                self.rest = &self.rest[end..];
            } else if !self.eat("`\n") && !self.eat("`\r\n") {
                return;
            }
        }
    }

    /// `>`, `>>`, `2>`, `*>>` and the like.
    fn eat_redirection(&mut self) -> bool {
        let is_stream = |first: char| first.is_ascii_digit() || first == '*';
        let after_stream = self.rest.strip_prefix(is_stream).unwrap_or(self.rest);
        if !after_stream.starts_with('>') {
            return false;
        }
        self.rest = after_stream.trim_start_matches('>');
        true
    }

    fn word(&mut self) -> Word {
        let mut word = Word {
            is_expression: self.rest.starts_with(['$', '\'', '"', '@']),
            ..Word::default()
        };
        for (start, end) in [("@'", "\n'@"), ("@\"", "\n\"@")] {
            if self.eat(start) {
                word.text = self.take_until(end).trim().replace('\\', "/");
                return word;
            }
        }
        let mut open_quote = None;
        let mut characters = self.rest.chars();
        while let Some(character) = characters.next() {
            match (open_quote, character) {
                (None, _) if " \t\r\n;|&(){}>".contains(character) => break,
                (None, '\'' | '"') => open_quote = Some(character),
                // A quote that is doubled stands for itself.
                (Some(quote), _) if quote == character => {
                    if characters.as_str().starts_with(quote) {
                        word.text.extend(characters.next());
                    } else {
                        open_quote = None;
                    }
                }
                (None | Some('"'), '`') => word.text.extend(characters.next()),
                _ => {
                    word.has_variable |= character == '$' && open_quote != Some('\'');
                    word.text.push(character);
                }
            }
            self.rest = characters.as_str();
        }
        word.text = word.text.replace('\\', "/");
        word
    }

    fn eat(&mut self, start: &str) -> bool {
        let after = self.rest.strip_prefix(start);
        self.rest = after.unwrap_or(self.rest);
        after.is_some()
    }

    /// The text before `end`, which is passed over too.
    fn take_until(&mut self, end: &str) -> &str {
        let (taken, rest) = self.rest.split_once(end).unwrap_or((self.rest, ""));
        self.rest = rest;
        taken
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn a_line_keeps_its_programs_and_their_order() {
        let cases = [
            ("Git Push 2>&1 | Out-Null", "'git' 'Push'|true"),
            ("a; if ($?) { b }", "'a';true;true;'b'"),
            (r"& 'C:\My Git\git.exe' push", "'c:/my git/git.exe' 'push'"),
            (r"Set-Location -Path ..\x && b", "cd '../x'&&'b'"),
            ("$out = git `\r\n push # b", "'git' 'push'"),
            ("'git push' > a.txt 2>$null", "true > 'a.txt'"),
            ("a 'it''s; b' \"x`\"; b\"", r#"'a' 'it'\''s; b' 'x"; b'"#),
            ("a @'\ngit push\n'@; <# b #> c", "'a' 'git push';'c'"),
            (r#"a "$env:TEMP\x""#, r#"'a' "$env_TEMP/x""#),
        ];
        for (powershell, bash) in cases {
            assert_eq!(as_bash(powershell), bash, "{powershell}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn any_line_has_its_quotes_balanced(line in "[a1é \n'\"`$@#<>&|;(){}\\\\*=-]{0,24}") {
            let bash = as_bash(&line);
            prop_assert!(shlex::split(&bash).is_some(), "{bash}");
        }
    }
}
