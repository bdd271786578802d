//! One simple command: its assignments, its redirections and its program.
//!
//! They are taken in the shell's order. The words are expanded first, then the redirections are
//! made, and then the program runs with the assignments in its environment.

use std::rc::Rc;

use super::outcome::Outcome;
use super::reader::Reader;
use super::stdin::Stdin;
use super::syntax::{Piece, Redirect, Word};
use super::value::Value;
use super::variables::Assignment;
use crate::action::WriteScope;

impl Reader<'_> {
    pub fn simple_command(&mut self, words: &[Word], redirects: &[Redirect]) -> Outcome {
        let assignments: Vec<Assignment> = words.iter().map_while(Assignment::parse).collect();
        let words = &words[assignments.len()..];
        if let Some(outcome) = self.declaration(words) {
            return self.redirected(redirects, |_| outcome);
        }
        let argv = self.expand_all(words);
        if argv.is_empty() {
            for assignment in &assignments {
                self.assign(assignment);
            }
            return self.redirected(redirects, |_| Outcome::SUCCESS);
        }
        self.redirected(redirects, |reader| {
            let outcome = reader.run_with_assignments(&assignments, &argv);
            reader.set_last_argument(&argv);
            outcome
        })
    }

    /// Runs `A=1 program`, where the assignments hold for that command alone.
    fn run_with_assignments(&mut self, assignments: &[Assignment], argv: &[Value]) -> Outcome {
        let mut shadowed = Vec::new();
        for assignment in assignments {
            shadowed.push((assignment.name, self.scope.get(assignment.name).cloned()));
        }
        for assignment in assignments {
            self.assign(assignment);
            self.scope.export(assignment.name);
        }
        let outcome = match self.call_function(argv) {
            Some(outcome) => outcome,
            None => self.run_program(argv),
        };
        for (name, variable) in shadowed {
            self.scope.replace(name, variable);
        }
        outcome
    }

    /// Keeps `$_` only after `mkdir`, for `mkdir x && cd $_`. After anything else it is unknown.
    fn set_last_argument(&mut self, argv: &[Value]) {
        if let [program, .., folder] = argv
            && program.is("mkdir")
        {
            self.scope.set("_", vec![folder.without_glob()]);
        } else if self.scope.get("_").is_some() {
            self.scope.replace("_", None);
        }
    }

    /// Makes the redirections, and runs something under them.
    pub fn redirected(
        &mut self,
        redirects: &[Redirect],
        run: impl FnOnce(&mut Self) -> Outcome,
    ) -> Outcome {
        let outer_stdin = self.stdin.clone();
        for redirect in redirects {
            self.redirect(redirect);
        }
        let outcome = run(self);
        self.stdin = outer_stdin;
        outcome
    }

    fn redirect(&mut self, redirect: &Redirect) {
        match redirect {
            Redirect::Text(word) => self.stdin = Stdin::Text(Rc::new(self.expand_unsplit(word))),
            Redirect::Read(word) => self.stdin = self.read_from(word),
            Redirect::Write(word) => {
                for target in self.expand(word) {
                    self.write(">", &target, WriteScope::File);
                }
            }
            Redirect::Duplicate(word) => {
                for target in self.expand(word) {
                    if !is_descriptor(&target.text) {
                        self.write(">", &target, WriteScope::File);
                    }
                }
            }
        }
    }

    /// The input that `< word` gives.
    fn read_from(&mut self, word: &Word) -> Stdin {
        if let [Piece::Process(body)] = word.as_slice() {
            return Stdin::piped(self.subshell(body).output);
        }
        match self.expand(word).as_slice() {
            [file] if file.is("/dev/tty") => Stdin::Terminal,
            [file] if file.is("/dev/stdin") => self.stdin.clone(),
            _ => Stdin::Unknown,
        }
    }
}

/// Whether the target of `>&` copies, moves or closes a descriptor: `2`, `2-` or `-`.
fn is_descriptor(target: &str) -> bool {
    let number = target.trim_end_matches('-');
    number.bytes().all(|byte| byte.is_ascii_digit())
}
