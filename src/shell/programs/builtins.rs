//! The shell's own commands that change its folder or its variables.

use std::rc::Rc;

use crate::shell::dispatch::Call;
use crate::shell::options::{Options, contains_word};
use crate::shell::reader::{Outcome, Reader, Status};
use crate::shell::scope::{self, Folders};
use crate::shell::simple_command::Assignment;
use crate::shell::syntax::{self, Word};
use crate::shell::value::Value;

pub const DECLARATIONS: &str = "export declare typeset local readonly";

pub fn cd(reader: &mut Reader, call: &Call) -> Outcome {
    let target = Options::leading(call.args, "")
        .operands
        .first()
        .map(|target| (*target).clone());
    let target = target.unwrap_or_else(|| reader.home());
    let before = reader.scope.cwd.clone();
    let after: Folders = match reader.glob_matches(&target, 1).as_slice() {
        [target] if target.is("-") => reader.scope.previous.clone(),
        [target] if !target.text.starts_with('+') => reader.resolve_all(target, true).into(),
        _ => Folders::default(),
    };
    if call.name == "pushd" {
        Rc::make_mut(&mut reader.scope.pushed).push(before.clone());
    }
    let is_there = after
        .iter()
        .all(|folder| reader.file_system.is_folder(folder));
    // A failed `cd` leaves the shell where it was, and a `;` carries on from there.
    reader.scope.cwd = if is_there {
        after.clone()
    } else {
        scope::either(&after, &before)
    };
    reader.scope.previous = before;
    if is_there {
        Outcome::SUCCESS
    } else {
        Status::Moves(after).into()
    }
}

pub fn popd(reader: &mut Reader, call: &Call) -> Outcome {
    let top = Rc::make_mut(&mut reader.scope.pushed)
        .pop()
        .filter(|_| call.args.is_empty());
    reader.scope.previous = std::mem::replace(&mut reader.scope.cwd, top.unwrap_or_default());
    Outcome::SUCCESS
}

pub fn unset(reader: &mut Reader, call: &Call) -> Outcome {
    let options = Options::leading(call.args, "");
    for name in &options.operands {
        // The name may be a variable's or a function's.
        if options.has("-f") || reader.scope.get(&name.text).is_none() {
            Rc::make_mut(&mut reader.scope.functions)
                .retain(|(function, _)| **function != name.text);
        }
        reader.scope.set(&name.text, vec![Value::default()]);
    }
    Outcome::SUCCESS
}

/// `read`, `mapfile` and `getopts`.
pub fn read(reader: &mut Reader, call: &Call) -> Outcome {
    let options = Options::leading(
        call.args,
        if call.name == "read" {
            "-a -d -i -n -N -p -t -u"
        } else {
            "-d -n"
        },
    );
    options
        .operands
        .iter()
        .copied()
        .chain(options.values("-a"))
        .for_each(|name| reader.scope.forget(&name.text));
    // Each line of `find x` is a path below x.
    let paths = reader.input().filter(|input| {
        input
            .unknown_part
            .is_some_and(|unknown_part| unknown_part.bounded)
    });
    if let (Some(path), [name]) = (paths, options.operands.as_slice()) {
        reader.scope.set(&name.text, vec![path]);
    }
    Outcome::EITHER
}

pub fn set(reader: &mut Reader, call: &Call) -> Outcome {
    let options = Options::leading(call.args, "-o");
    reader.scope.stops_on_error |= options.has("-e -o=errexit");
    if options.first().starts_with('+') {
        reader.scope.stops_on_error = false;
    } else if options.before_dashes.is_some() || !options.rest.is_empty() {
        reader.scope.arguments = Some(options.rest.into());
    }
    Outcome::SUCCESS
}

pub fn shift(reader: &mut Reader, call: &Call) -> Outcome {
    let count = call
        .args
        .first()
        .map_or(Some(1), |count| count.literal()?.parse().ok());
    reader.scope.arguments = reader
        .lookup("@")
        .and_then(|all| all.get(count?..).map(Rc::from));
    Outcome::SUCCESS
}

pub fn eval(reader: &mut Reader, call: &Call) -> Outcome {
    // A glob among the arguments is read again as a glob.
    let words: Vec<Value> = call
        .args
        .iter()
        .map(|arg| Value {
            glob: None,
            ..arg.clone()
        })
        .collect();
    reader.evaluate(&Value::join(&words, " "), "eval")
}

/// The handler is read where it is set, though it runs later.
pub fn trap(reader: &mut Reader, call: &Call) -> Outcome {
    if let [handler, _, ..] = Options::leading(call.args, "").rest
        && !handler.is("-")
    {
        reader.in_child_process(|reader| reader.evaluate(handler, "trap"));
    }
    Outcome::SUCCESS
}

/// `command` and `builtin`, which stay in this shell.
pub fn command(reader: &mut Reader, call: &Call) -> Outcome {
    let options = Options::leading(call.args, "");
    if options.has("-v -V") {
        Outcome::EITHER
    } else {
        reader.nested(|reader| reader.call(options.rest))
    }
}

/// A declaration whose words were expanded first, as in `export "$pair"`.
pub fn declare(reader: &mut Reader, call: &Call) -> Outcome {
    call.args
        .iter()
        .for_each(|arg| reader.declare(call.name, "", arg));
    Outcome::SUCCESS
}

impl Reader<'_> {
    /// `export a=$b` and its like, whose assignments are not split into words. `None` for any other command.
    pub fn declaration(&mut self, words: &[Word]) -> Option<Outcome> {
        let (first, words) = words.split_first()?;
        let verb = syntax::bare_text(first).filter(|verb| contains_word(DECLARATIONS, verb))?;
        let (mut flags, mut shown) = (String::new(), Vec::new());
        for word in words {
            if let Some(assignment) = Assignment::of(word) {
                self.hide(verb, assignment.name);
                self.assign(&assignment);
                self.mark(verb, &flags, assignment.name);
                shown.push(Value::known(format!("{}=…", assignment.name)));
                continue;
            }
            for arg in self.expand(word) {
                // Each name looks through the flags, so they are kept few.
                if arg.text.starts_with(['-', '+']) && flags.len() + arg.text.len() <= 64 {
                    flags.push_str(&arg.text)
                } else {
                    self.declare(verb, &flags, &arg)
                }
                shown.push(arg);
            }
        }
        self.command(verb, &shown);
        Some(Outcome::SUCCESS)
    }

    fn declare(&mut self, verb: &str, flags: &str, arg: &Value) {
        let name = arg.text.split('=').next().unwrap_or_default();
        self.hide(verb, name);
        if name.len() < arg.text.len() {
            self.set_variable(name, vec![arg.after(name.len() + 1)]);
        } else if verb == "export" && flags.contains('n') || flags.contains("+x") {
            // Programs no longer see it, which for them is the same as emptying it.
            self.set_variable(name, vec![Value::unknown(format!("${name}"))]);
        }
        self.mark(verb, flags, name);
    }

    fn hide(&mut self, verb: &str, name: &str) {
        if let Some(frame) = self
            .frames
            .last_mut()
            .filter(|_| !contains_word("export readonly", verb))
        {
            frame
                .hidden
                .push((name.to_owned(), self.scope.get(name).cloned()));
        }
    }

    fn mark(&mut self, verb: &str, flags: &str, name: &str) {
        // References, numbers, maps and case changes aren't followed.
        if flags.contains(['n', 'i', 'A', 'l', 'u']) {
            self.scope.forget(name);
        } else if verb == "export" || flags.contains('x') {
            self.scope.export(name);
        }
    }
}
