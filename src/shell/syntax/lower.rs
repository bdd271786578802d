//! brush-parser's tree → ours, with the words put back.

use std::rc::Rc;

use brush_parser::ast::{
    self, CompoundCommand, IoFileRedirectKind, IoFileRedirectTarget, IoRedirect,
};

use super::{Link, Node, Redirect, Word, bare};

pub struct Lowering {
    pub words: Vec<Word>,
}

impl Lowering {
    pub fn program(&mut self, program: &ast::Program) -> Option<Node> {
        self.items(program.complete_commands.iter().flat_map(|list| &list.0))
    }

    fn list(&mut self, list: &ast::CompoundList) -> Option<Node> {
        self.items(list.0.iter())
    }

    fn items<'a>(
        &mut self,
        items: impl Iterator<Item = &'a ast::CompoundListItem>,
    ) -> Option<Node> {
        let nodes = items.map(|ast::CompoundListItem(chain, separator)| {
            let node = self.chain(chain)?;
            Some(if matches!(separator, ast::SeparatorOperator::Async) {
                Node::Background(node.into())
            } else {
                node
            })
        });
        Some(one_or(nodes.collect::<Option<_>>()?, Node::Sequence))
    }

    fn chain(&mut self, chain: &ast::AndOrList) -> Option<Node> {
        let first = self.pipeline(&chain.first)?;
        if chain.additional.is_empty() {
            return Some(first);
        }
        let rest = chain.additional.iter().map(|next| match next {
            ast::AndOr::And(pipeline) => Some((Link::And, self.pipeline(pipeline)?)),
            ast::AndOr::Or(pipeline) => Some((Link::Or, self.pipeline(pipeline)?)),
        });
        Some(Node::Chain(first.into(), rest.collect::<Option<_>>()?))
    }

    fn pipeline(&mut self, pipeline: &ast::Pipeline) -> Option<Node> {
        let node = one_or(
            pipeline
                .seq
                .iter()
                .map(|stage| self.command(stage))
                .collect::<Option<_>>()?,
            Node::Pipeline,
        );
        Some(if pipeline.bang {
            Node::Not(node.into())
        } else {
            node
        })
    }

    fn command(&mut self, command: &ast::Command) -> Option<Node> {
        match command {
            ast::Command::Simple(simple) => self.simple(simple),
            ast::Command::Compound(body, redirects) => self.redirected(body, redirects.as_ref()),
            ast::Command::Function(ast::FunctionDefinition { fname, body }) => {
                let name = bare(&self.word(&fname.value)?)?.to_owned();
                Some(Node::Function(
                    name,
                    Rc::new(self.redirected(&body.0, body.1.as_ref())?),
                ))
            }
            ast::Command::ExtendedTest(..) => None,
        }
    }

    fn simple(&mut self, simple: &ast::SimpleCommand) -> Option<Node> {
        let (mut words, mut redirects) = (Vec::new(), Vec::new());
        if let Some(name) = &simple.word_or_name {
            words.push(self.word(&name.value)?);
        }
        let prefix = simple.prefix.iter().flat_map(|prefix| &prefix.0);
        for item in prefix.chain(simple.suffix.iter().flat_map(|suffix| &suffix.0)) {
            match item {
                ast::CommandPrefixOrSuffixItem::Word(word) => words.push(self.word(&word.value)?),
                ast::CommandPrefixOrSuffixItem::IoRedirect(redirect) => {
                    redirects.extend(self.redirect(redirect))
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
        let Some(redirects) = redirects else {
            return Some(body);
        };
        Some(Node::Redirected(
            body.into(),
            redirects
                .0
                .iter()
                .filter_map(|each| self.redirect(each))
                .collect(),
        ))
    }

    fn compound(&mut self, compound: &CompoundCommand) -> Option<Node> {
        Some(match compound {
            CompoundCommand::BraceGroup(group) => Node::Group(self.list(&group.list)?.into()),
            CompoundCommand::Subshell(group) => Node::Subshell(self.list(&group.list)?.into()),
            CompoundCommand::ForClause(each) => {
                let name = bare(&self.word(&each.variable_name)?)?.to_owned();
                let values = each.values.as_ref().and_then(|values| self.all(values));
                Node::For(name, values, self.list(&each.body.list)?.into())
            }
            CompoundCommand::WhileClause(repeat) | CompoundCommand::UntilClause(repeat) => {
                Node::Loop(
                    Node::Sequence(vec![self.list(&repeat.0)?, self.list(&repeat.1.list)?]).into(),
                )
            }
            CompoundCommand::IfClause(choice) => {
                let mut arms = vec![(
                    Some(self.list(&choice.condition)?),
                    self.list(&choice.then)?,
                )];
                for arm in choice.elses.iter().flatten() {
                    let test = if let Some(test) = &arm.condition {
                        Some(self.list(test)?)
                    } else {
                        None
                    };
                    arms.push((test, self.list(&arm.body)?));
                }
                Node::Choice(arms)
            }
            CompoundCommand::CaseClause(choice) => {
                let mut arms = Vec::new();
                for arm in &choice.cases {
                    let body = self.items(arm.cmd.iter().flat_map(|list| &list.0))?;
                    arms.push((Some(Node::Words(self.all(&arm.patterns)?)), body));
                }
                Node::Sequence(vec![
                    Node::Words(vec![self.word(&choice.value.value)?]),
                    Node::Choice(arms),
                ])
            }
            // The lexer has rewritten the other forms.
            _ => return None,
        })
    }

    /// `None` for the `2>&1` that `|&` implies.
    fn redirect(&mut self, redirect: &IoRedirect) -> Option<Redirect> {
        match redirect {
            IoRedirect::File(
                _,
                kind,
                IoFileRedirectTarget::Filename(word) | IoFileRedirectTarget::Duplicate(word),
            ) => self.word(&word.value).map(match kind {
                IoFileRedirectKind::Read | IoFileRedirectKind::DuplicateInput => Redirect::Read,
                IoFileRedirectKind::DuplicateOutput => Redirect::Duplicate,
                _ => Redirect::Write,
            }),
            IoRedirect::OutputAndError(word, _) => self.word(&word.value).map(Redirect::Write),
            IoRedirect::HereString(_, word) => self.word(&word.value).map(Redirect::Text),
            _ => None,
        }
    }

    fn all(&mut self, words: &[ast::Word]) -> Option<Vec<Word>> {
        words.iter().map(|word| self.word(&word.value)).collect()
    }

    fn word(&mut self, token: &str) -> Option<Word> {
        self.words
            .get_mut(token.strip_prefix('#')?.parse::<usize>().ok()?)
            .map(std::mem::take)
    }
}

fn one_or(nodes: Vec<Node>, many: fn(Vec<Node>) -> Node) -> Node {
    <[Node; 1]>::try_from(nodes).map_or_else(many, |[node]| node)
}
