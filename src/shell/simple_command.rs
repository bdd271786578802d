//! One simple command: its assignments, its redirections and its program.

use std::rc::Rc;

use super::reader::{Outcome, Reader};
use super::stdin::Stdin;
use super::syntax::{self, Piece, Redirect, Word};
use super::value::Value;
use crate::action::{Action, WriteScope};

/// `name=value`, `name+=value` or `name[index]=value`, not yet expanded.
pub struct Assignment<'a> {
    pub name: &'a str,
    appends: bool,
    is_element: bool,
    start: &'a str,
    rest: &'a [Piece],
}

impl<'a> Assignment<'a> {
    pub fn of(word: &'a Word) -> Option<Self> {
        let [Piece::Bare(first), rest @ ..] = word.as_slice() else {
            return None;
        };
        if let Some((name, _)) = first
            .split_once('[')
            .filter(|(name, _)| syntax::is_name(name))
        {
            let is_element = word
                .iter()
                .any(|piece| matches!(piece, Piece::Bare(text) if text.contains("]=")));
            return is_element.then_some(Self {
                name,
                appends: false,
                is_element,
                start: "",
                rest,
            });
        }
        let (target, start) = first.split_once('=')?;
        let name = target.strip_suffix('+').unwrap_or(target);
        syntax::is_name(name).then_some(Self {
            name,
            appends: name != target,
            is_element: false,
            start,
            rest,
        })
    }
}

impl Reader<'_> {
    pub fn simple(&mut self, words: &[Word], redirects: &[Redirect]) -> Outcome {
        let assignments: Vec<Assignment> = words.iter().map_while(Assignment::of).collect();
        let words = &words[assignments.len()..];
        if let Some(outcome) = self.declaration(words) {
            return self.redirected(redirects, |_| outcome);
        }
        let argv = self.expand_all(words);
        let Some((program, arguments)) = argv.split_first() else {
            assignments
                .iter()
                .for_each(|assignment| self.assign(assignment));
            return self.redirected(redirects, |_| Outcome::SUCCESS);
        };
        self.redirected(redirects, |reader| {
            let hidden: Vec<_> = assignments
                .iter()
                .map(|each| reader.scope.get(each.name).cloned())
                .collect();
            for assignment in &assignments {
                reader.assign(assignment);
                reader.scope.export(assignment.name);
            }
            let called = program
                .literal()
                .and_then(|name| reader.call_function(name, arguments));
            let outcome = called.unwrap_or_else(|| reader.call(&argv));
            for (assignment, variable) in assignments.iter().zip(hidden) {
                reader.scope.put(assignment.name, variable);
            }
            // `$_` is followed only for `mkdir x && cd $_`.
            if let Some(folder) = arguments.last().filter(|_| program.is("mkdir")) {
                reader.scope.set("_", vec![folder.without_glob()]);
            } else if reader.scope.get("_").is_some() {
                reader.scope.put("_", None);
            }
            outcome
        })
    }

    pub fn assign(&mut self, assignment: &Assignment) {
        let old = self
            .scope
            .get(assignment.name)
            .filter(|_| assignment.appends)
            .map(|old| old.values.to_vec());
        let is_lost = assignment.is_element || assignment.appends && old.is_none();
        let mut values = old.unwrap_or_default();
        if let [Piece::Array(items)] = assignment.rest {
            values.extend(self.expand_all(items));
        } else {
            let value = self.expand_whole(assignment.start, assignment.rest);
            match values.first_mut() {
                Some(first) => first.push(&value),
                None => values.push(value),
            }
        }
        if is_lost {
            values = vec![Value::unknown(format!("${}", assignment.name))];
        }
        self.set_variable(assignment.name, values);
    }

    pub fn set_variable(&mut self, name: &str, values: Vec<Value>) {
        self.budget.spend_on_values(&values);
        if self.context.marker_variables.contains(&name) {
            let text = values.first().map_or("", |value| &value.text);
            self.command("env", &[Value::known(format!("{name}={text}"))]);
        }
        self.scope.set(name, values);
    }

    pub fn redirected(
        &mut self,
        redirects: &[Redirect],
        run: impl FnOnce(&mut Self) -> Outcome,
    ) -> Outcome {
        let stdin = self.stdin.clone();
        for redirect in redirects {
            match redirect {
                Redirect::Text(word) => {
                    self.stdin = Stdin::Text(Rc::new(self.expand_whole("", word)))
                }
                Redirect::Read(word) => self.stdin = self.read_from(word),
                Redirect::Write(word) => self
                    .expand(word)
                    .iter()
                    .for_each(|target| self.write_to(target)),
                Redirect::Duplicate(word) => {
                    for target in self.expand(word) {
                        if !target
                            .text
                            .trim_end_matches('-')
                            .bytes()
                            .all(|byte| byte.is_ascii_digit())
                        {
                            self.write_to(&target);
                        }
                    }
                }
            }
        }
        let outcome = run(self);
        self.stdin = stdin;
        outcome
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

    fn write_to(&mut self, target: &Value) {
        self.write(">", target, WriteScope::File);
    }

    pub fn detach(&mut self) -> Outcome {
        self.actions.push(Action::Detach);
        Outcome::SUCCESS
    }
}
