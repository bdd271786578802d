//! One command of a shell line, and the patterns that describe it.

use std::path::PathBuf;

/// A program and its arguments, as `deny_commands` and `commands` rules see them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Invocation {
    /// The program's bare name: `git` for `/usr/bin/git`.
    pub program: String,
    /// The arguments, unquoted, less any global options before the subcommand.
    /// One whose value isn't known stands as it was written.
    pub args: Vec<String>,
    /// The folder that it runs in, if the line determines that.
    pub folder: Option<PathBuf>,
}

impl Invocation {
    pub fn new(program: &str, args: &[&str]) -> Self {
        Self {
            program: program.to_owned(),
            args: args.iter().map(|arg| (*arg).to_owned()).collect(),
            folder: None,
        }
    }

    /// Whether `pattern`, such as `git push -f`, describes this command.
    ///
    /// The pattern's plain words are a prefix of the plain arguments. Its options may stand anywhere.
    pub fn matches(&self, pattern: &str) -> bool {
        let mut words = pattern.split_whitespace();
        let program = words.next().and_then(|word| word.rsplit('/').next());
        if program != Some(self.program.as_str()) {
            return false;
        }
        let mut plain = self.args.iter().filter(|arg| !arg.starts_with('-'));
        words.all(|word| {
            if word.starts_with('-') {
                self.has_option(word)
            } else {
                plain.next().is_some_and(|arg| arg == word)
            }
        })
    }

    pub fn has_option(&self, option: &str) -> bool {
        let options = || self.args.iter().take_while(|arg| *arg != "--");
        let whole = options().any(|arg| {
            arg == option || arg.split_once('=').is_some_and(|(name, _)| name == option)
        });
        whole
            || short_letters(option).is_some_and(|wanted| {
                wanted.chars().all(|letter| {
                    options()
                        .filter_map(|arg| short_letters(arg))
                        .any(|given| given.contains(letter))
                })
            })
    }
}

/// The letters of `-rf`.
fn short_letters(word: &str) -> Option<&str> {
    word.strip_prefix('-').filter(|letters| {
        !letters.is_empty() && letters.bytes().all(|byte| byte.is_ascii_alphabetic())
    })
}
