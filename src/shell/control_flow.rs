//! Control flow: lists, branches, loops and functions. Every branch is read, since any may run.

use std::rc::Rc;

use super::reader::{Frame, Outcome, Reader, Status};
use super::scope::Scope;
use super::stdin::Stdin;
use super::syntax::{Link, Node, Word};
use super::value::Value;

/// A longer `for` list is read once, with its variable unknown.
const MAX_ROUNDS: usize = 64;

impl Reader<'_> {
    pub fn run(&mut self, node: &Node) -> Outcome {
        if !self.budget.spend(1 + self.scope.size() / 8) {
            return Outcome::EITHER;
        }
        match node {
            Node::Simple(words, redirects) => self.simple(words, redirects),
            Node::Sequence(nodes) => self.sequence(nodes),
            Node::Chain(first, rest) => self.chain(first, rest),
            Node::Pipeline(stages) => self.pipeline(stages),
            Node::Not(inner) => {
                self.run(inner);
                Outcome::EITHER
            }
            Node::Background(inner) => {
                self.in_child_process(|reader| reader.run(inner));
                self.detach()
            }
            Node::Subshell(inner) => self.subshell(inner),
            Node::Group(inner) => self.nested(|reader| reader.run(inner)),
            Node::Choice(arms) => self.nested(|reader| reader.choice(arms)),
            Node::For(name, list, body) => {
                self.nested(|reader| reader.each(name, list.as_deref(), body))
            }
            Node::Loop(body) => self.nested(|reader| reader.repeat(body)),
            Node::Words(words) => {
                self.expand_all(words);
                Outcome::EITHER
            }
            Node::Function(name, body) => {
                Rc::make_mut(&mut self.scope.functions).push((name.as_str().into(), body.clone()));
                Outcome::SUCCESS
            }
            Node::Redirected(inner, redirects) => {
                self.redirected(redirects, |reader| reader.run(inner))
            }
        }
    }

    pub fn subshell(&mut self, node: &Node) -> Outcome {
        self.in_child_process(|reader| reader.nested(|reader| reader.run(node)))
    }

    fn sequence(&mut self, nodes: &[Node]) -> Outcome {
        let mut status = Status::Success;
        for node in nodes {
            let next = self.run(node).status;
            if let (Status::Moves(cwd), true) = (&next, self.scope.stops_on_error) {
                self.scope.cwd = cwd.clone();
            }
            status = if status == Status::Leaves {
                status
            } else {
                next
            };
        }
        status.into()
    }

    /// Runs `node`, and gives the scopes in which it can succeed and fail.
    fn fork(&mut self, node: &Node) -> (Option<Scope>, Option<Scope>, Option<Value>) {
        let Outcome { status, output } = self.run(node);
        let mut passed = self.scope.clone();
        let failed = matches!(status, Status::Either | Status::Moves(_)).then(|| passed.clone());
        if let Status::Moves(cwd) = &status {
            passed.cwd = cwd.clone();
        }
        ((status != Status::Leaves).then_some(passed), failed, output)
    }

    fn chain(&mut self, first: &Node, rest: &[(Link, Node)]) -> Outcome {
        let (mut passed, mut failed, mut output) = self.fork(first);
        // Only `cd x && pwd` has an output that is worth knowing.
        let mut is_quiet = output.is_none() && failed.is_none();
        for (link, node) in rest {
            let entry = if *link == Link::And {
                passed.take()
            } else {
                failed.take()
            };
            let is_reached = entry.map(|scope| self.scope = scope).is_some();
            let (next_passed, next_failed, next_output) = self.fork(node);
            if is_reached {
                (passed, failed) = (merged(passed, next_passed), merged(failed, next_failed));
                output = next_output.filter(|_| is_quiet);
                is_quiet = false;
            }
        }
        let status = match (&passed, &failed) {
            (None, None) => Status::Leaves,
            (_, None) => Status::Success,
            (Some(passed), Some(failed)) if passed.cwd != failed.cwd => {
                Status::Moves(passed.cwd.clone())
            }
            _ => Status::Either,
        };
        if let Some(scope) = merged(passed, failed) {
            self.scope = scope;
        }
        Outcome { status, output }
    }

    fn pipeline(&mut self, stages: &[Node]) -> Outcome {
        let mut output = None;
        for (index, stage) in stages.iter().enumerate() {
            let outcome = self.in_child_process(|reader| {
                if index > 0 {
                    reader.stdin = Stdin::piped(output.take());
                }
                reader.run(stage)
            });
            output = outcome.output;
        }
        Outcome {
            status: Status::Either,
            output,
        }
    }

    fn choice(&mut self, arms: &[(Option<Node>, Node)]) -> Outcome {
        let mut after = None;
        for (test, body) in arms {
            let passed = test.as_ref().and_then(|test| self.fork(test).0);
            let otherwise = self.scope.clone();
            self.scope = passed.unwrap_or_else(|| otherwise.clone());
            let leaves = self.run(body).status == Status::Leaves;
            let end = std::mem::replace(&mut self.scope, otherwise);
            after = merged(after, (!leaves).then_some(end));
        }
        let may_skip = arms.last().is_none_or(|(test, _)| test.is_some());
        if let Some(scope) = merged(after, may_skip.then(|| self.scope.clone())) {
            self.scope = scope;
        }
        Outcome::EITHER
    }

    fn each(&mut self, name: &str, list: Option<&[Word]>, body: &Node) -> Outcome {
        let items = match list {
            Some(words) => self.expand_all(words),
            None => self
                .lookup("@")
                .unwrap_or_else(|| vec![Value::unknown("$@")]),
        };
        let items: Vec<Value> = items
            .iter()
            .flat_map(|item| self.glob_matches(item, MAX_ROUNDS))
            .collect();
        if items.is_empty() || items.len() > MAX_ROUNDS || !self.budget.is_ample() {
            let are_names = items.iter().all(|item| {
                item.literal()
                    .is_some_and(|text| !text.contains(['/', '.']))
            });
            let written = format!("${name}");
            self.scope.set(
                name,
                vec![if are_names {
                    Value::unknown_name(written)
                } else {
                    Value::unknown(written)
                }],
            );
            return self.repeat(body);
        }
        for item in items {
            let is_one = item.unknown_part.is_none();
            self.scope.set(name, vec![item]);
            if is_one {
                self.jumping(body)
            } else {
                self.repeat(body)
            };
        }
        Outcome::EITHER
    }

    /// A body that runs any number of times. A second reading sees what the first one changed.
    fn repeat(&mut self, body: &Node) -> Outcome {
        for _ in 0..2 {
            let before = self.scope.clone();
            self.jumping(body);
            self.scope.merge(&before);
            if self.scope.is_like(&before) {
                break;
            }
        }
        Outcome::EITHER
    }

    /// Runs a body that `break`, `continue` or `return` may cut short.
    fn jumping(&mut self, body: &Node) -> Outcome {
        let outcome = self.run(body);
        let Some(early_exits) = &self.early_exits else {
            return outcome;
        };
        self.scope.merge(early_exits);
        Outcome::EITHER
    }

    pub fn jump(&mut self) -> Outcome {
        self.early_exits = merged(self.early_exits.take(), Some(self.scope.clone()));
        Status::Leaves.into()
    }

    /// `None` if the line defines no such function.
    pub fn call_function(&mut self, name: &str, arguments: &[Value]) -> Option<Outcome> {
        let bodies = self.scope.functions.clone();
        let bodies = bodies.iter().filter(|(defined, _)| **defined == *name);
        // By its body and not its name, which a function may give to another while it runs.
        let function = bodies
            .clone()
            .next_back()
            .map(|(_, body)| std::rc::Rc::as_ptr(body).addr())?;
        if self.frames.iter().any(|frame| frame.function == function) {
            return Some(self.unknown(&format!("the recursive function {name}")));
        }
        self.frames.push(Frame {
            function,
            hidden: Vec::new(),
        });
        let (outer, early_exits) = (self.scope.arguments.clone(), self.early_exits.take());
        let mut outcome = Outcome::EITHER;
        for (_, body) in bodies {
            self.scope.arguments = self
                .budget
                .spend_on_values(arguments)
                .then(|| arguments.into());
            outcome = self.jumping(body);
        }
        (self.scope.arguments, self.early_exits) = (outer, early_exits);
        for (name, variable) in self.frames.pop()?.hidden.into_iter().rev() {
            self.scope.put(&name, variable);
        }
        Some(outcome)
    }
}

fn merged(one: Option<Scope>, other: Option<Scope>) -> Option<Scope> {
    match (one, other) {
        (Some(mut one), Some(other)) => {
            one.merge(&other);
            Some(one)
        }
        (one, other) => one.or(other),
    }
}
