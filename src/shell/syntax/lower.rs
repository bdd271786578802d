//! Turns brush-parser's tree into ours.
//!
//! The grammar saw a placeholder for each word, and here the words are put back. A method returns
//! `None` for a form that our lexer never produces, and the line then counts as not parsed.

use std::rc::Rc;

use brush_parser::ast::{
    self, CommandPrefixOrSuffixItem, CompoundCommand, IoFileRedirectKind, IoFileRedirectTarget,
    IoRedirect,
};

use super::tree::{Link, Node, Redirect, Word, bare_text};

pub struct Lowering {
    /// The words that the placeholders stand for. Each is taken out when it is used.
    pub words: Vec<Word>,
}

impl Lowering {
    pub fn program(&mut self, program: &ast::Program) -> Option<Node> {
        self.sequence(program.complete_commands.iter().flat_map(|list| &list.0))
    }

    fn list(&mut self, list: &ast::CompoundList) -> Option<Node> {
        self.sequence(list.0.iter())
    }

    fn sequence<'a>(
        &mut self,
        items: impl Iterator<Item = &'a ast::CompoundListItem>,
    ) -> Option<Node> {
        let mut nodes = Vec::new();
        for ast::CompoundListItem(chain, separator) in items {
            let node = self.chain(chain)?;
            nodes.push(match separator {
                ast::SeparatorOperator::Async => Node::Background(Box::new(node)),
                ast::SeparatorOperator::Sequence => node,
            });
        }
        Some(combine(nodes, Node::Sequence))
    }

    fn chain(&mut self, chain: &ast::AndOrList) -> Option<Node> {
        let first = self.pipeline(&chain.first)?;
        if chain.additional.is_empty() {
            return Some(first);
        }
        let mut rest = Vec::new();
        for next in &chain.additional {
            rest.push(match next {
                ast::AndOr::And(pipeline) => (Link::And, self.pipeline(pipeline)?),
                ast::AndOr::Or(pipeline) => (Link::Or, self.pipeline(pipeline)?),
            });
        }
        Some(Node::Chain(Box::new(first), rest))
    }

    fn pipeline(&mut self, pipeline: &ast::Pipeline) -> Option<Node> {
        let mut stages = Vec::new();
        for stage in &pipeline.seq {
            stages.push(self.command(stage)?);
        }
        let node = combine(stages, Node::Pipeline);
        if pipeline.bang {
            return Some(Node::Not(Box::new(node)));
        }
        Some(node)
    }

    fn command(&mut self, command: &ast::Command) -> Option<Node> {
        match command {
            ast::Command::Simple(simple) => self.simple(simple),
            ast::Command::Compound(body, redirects) => self.redirected(body, redirects.as_ref()),
            ast::Command::Function(function) => {
                let name = self.name(&function.fname.value)?;
                let ast::FunctionBody(body, redirects) = &function.body;
                let body = self.redirected(body, redirects.as_ref())?;
                Some(Node::Function(name, Rc::new(body)))
            }
            ast::Command::ExtendedTest(..) => None,
        }
    }

    fn simple(&mut self, simple: &ast::SimpleCommand) -> Option<Node> {
        let mut words = Vec::new();
        let mut redirects = Vec::new();
        if let Some(name) = &simple.word_or_name {
            words.push(self.word(&name.value)?);
        }
        let prefix = simple.prefix.iter().flat_map(|prefix| &prefix.0);
        let suffix = simple.suffix.iter().flat_map(|suffix| &suffix.0);
        for item in prefix.chain(suffix) {
            match item {
                CommandPrefixOrSuffixItem::Word(word) => words.push(self.word(&word.value)?),
                CommandPrefixOrSuffixItem::IoRedirect(redirect) => {
                    if let Some(redirect) = self.redirect(redirect) {
                        redirects.push(redirect);
                    }
                }
                _ => return None,
            }
        }
        Some(Node::Simple(words, redirects))
    }

    fn redirected(
        &mut self,
        body: &CompoundCommand,
        redirects: Option<&ast::RedirectList>,
    ) -> Option<Node> {
        let body = self.compound(body)?;
        let Some(ast::RedirectList(redirects)) = redirects else {
            return Some(body);
        };
        let redirects = redirects.iter().filter_map(|each| self.redirect(each));
        Some(Node::Redirected(Box::new(body), redirects.collect()))
    }

    fn compound(&mut self, compound: &CompoundCommand) -> Option<Node> {
        match compound {
            CompoundCommand::BraceGroup(group) => {
                Some(Node::Group(Box::new(self.list(&group.list)?)))
            }
            CompoundCommand::Subshell(group) => {
                Some(Node::Subshell(Box::new(self.list(&group.list)?)))
            }
            CompoundCommand::ForClause(clause) => self.for_loop(clause),
            CompoundCommand::WhileClause(clause) | CompoundCommand::UntilClause(clause) => {
                let condition = self.list(&clause.0)?;
                let body = self.list(&clause.1.list)?;
                Some(Node::Loop(Box::new(Node::Sequence(vec![condition, body]))))
            }
            CompoundCommand::IfClause(clause) => self.if_clause(clause),
            CompoundCommand::CaseClause(clause) => self.case_clause(clause),
            _ => None,
        }
    }

    fn for_loop(&mut self, clause: &ast::ForClauseCommand) -> Option<Node> {
        let name = self.name(&clause.variable_name)?;
        let values = clause.values.as_ref().and_then(|values| self.words(values));
        let body = self.list(&clause.body.list)?;
        Some(Node::For(name, values, Box::new(body)))
    }

    fn if_clause(&mut self, clause: &ast::IfClauseCommand) -> Option<Node> {
        let test = self.list(&clause.condition)?;
        let mut arms = vec![(Some(test), self.list(&clause.then)?)];
        for arm in clause.elses.iter().flatten() {
            let test = match &arm.condition {
                Some(test) => Some(self.list(test)?),
                None => None,
            };
            arms.push((test, self.list(&arm.body)?));
        }
        Some(Node::Choice(arms))
    }

    fn case_clause(&mut self, clause: &ast::CaseClauseCommand) -> Option<Node> {
        let subject = Node::Words(vec![self.word(&clause.value.value)?]);
        let mut arms = Vec::new();
        for arm in &clause.cases {
            let patterns = Node::Words(self.words(&arm.patterns)?);
            let body = self.sequence(arm.cmd.iter().flat_map(|list| &list.0))?;
            arms.push((Some(patterns), body));
        }
        Some(Node::Sequence(vec![subject, Node::Choice(arms)]))
    }

    /// Returns `None` for the `2>&1` that `|&` implies, which has no word and changes no file.
    fn redirect(&mut self, redirect: &IoRedirect) -> Option<Redirect> {
        use IoFileRedirectTarget::{Duplicate, Filename};
        match redirect {
            IoRedirect::File(_, kind, Filename(target) | Duplicate(target)) => {
                let target = self.word(&target.value)?;
                Some(match kind {
                    IoFileRedirectKind::Read | IoFileRedirectKind::DuplicateInput => {
                        Redirect::Read(target)
                    }
                    IoFileRedirectKind::DuplicateOutput => Redirect::Duplicate(target),
                    _ => Redirect::Write(target),
                })
            }
            IoRedirect::OutputAndError(word, _) => self.word(&word.value).map(Redirect::Write),
            IoRedirect::HereString(_, word) => self.word(&word.value).map(Redirect::Text),
            _ => None,
        }
    }

    /// The name of a function or of a loop's variable, which must be plain text.
    fn name(&mut self, placeholder: &str) -> Option<String> {
        let word = self.word(placeholder)?;
        bare_text(&word).map(str::to_owned)
    }

    fn words(&mut self, words: &[ast::Word]) -> Option<Vec<Word>> {
        words.iter().map(|word| self.word(&word.value)).collect()
    }

    fn word(&mut self, placeholder: &str) -> Option<Word> {
        let index: usize = placeholder.strip_prefix('#')?.parse().ok()?;
        self.words.get_mut(index).map(std::mem::take)
    }
}

/// A single node stays as it is. Any other number of them is wrapped by `several`.
fn combine(mut nodes: Vec<Node>, several: fn(Vec<Node>) -> Node) -> Node {
    if nodes.len() == 1 {
        nodes.remove(0)
    } else {
        several(nodes)
    }
}
