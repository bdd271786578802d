//! What the shell is known to hold at one point of the line.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::syntax::Node;
use super::value::Value;

/// Past these, further variables and folders are unknown, which is always safe.
const MAX_VARIABLES: usize = 128;
const MAX_FOLDERS: usize = 8;

/// The folders that the shell may be in. None at all means that it could be anywhere.
pub type Folders = Rc<[PathBuf]>;

/// Cheap to clone: each branch and subshell takes a copy.
#[derive(Clone, Default)]
pub struct Scope {
    pub cwd: Folders,
    pub previous: Folders,
    pub pushed: Rc<Vec<Folders>>,
    /// `$1` and on, where they are known.
    pub arguments: Option<Rc<[Value]>>,
    /// Several bodies, where branches defined the name differently.
    pub functions: Rc<Vec<(Rc<str>, Rc<Node>)>>,
    /// `set -e`
    pub stops_on_error: bool,
    variables: Rc<BTreeMap<Rc<str>, Variable>>,
}

#[derive(Clone)]
pub struct Variable {
    /// One, except in an array.
    pub values: Rc<[Value]>,
    pub exported: bool,
}

/// Branches share most values, and a long one isn't compared again at each merge.
impl PartialEq for Variable {
    fn eq(&self, other: &Self) -> bool {
        self.exported == other.exported
            && (Rc::ptr_eq(&self.values, &other.values) || self.values == other.values)
    }
}

impl Scope {
    pub fn new(cwd: &Path) -> Self {
        Self {
            cwd: Rc::new([cwd.to_owned()]),
            ..Self::default()
        }
    }

    pub fn only_cwd(&self) -> Option<&Path> {
        if let [cwd] = &*self.cwd {
            Some(cwd)
        } else {
            None
        }
    }

    pub fn get(&self, name: &str) -> Option<&Variable> {
        self.variables.get(name)
    }

    pub fn set(&mut self, name: &str, values: Vec<Value>) {
        let exported = self.get(name).is_some_and(|variable| variable.exported);
        self.put(
            name,
            Some(Variable {
                values: values.into(),
                exported,
            }),
        );
    }

    pub fn forget(&mut self, name: &str) {
        self.set(name, vec![Value::unknown(format!("${name}"))]);
    }

    pub fn export(&mut self, name: &str) {
        let variable = self.get(name).cloned();
        self.put(
            name,
            variable.map(|variable| Variable {
                exported: true,
                ..variable
            }),
        );
    }

    pub fn put(&mut self, name: &str, variable: Option<Variable>) {
        let variables = Rc::make_mut(&mut self.variables);
        variables.remove(name);
        // `HOME` and its like have a default, which must not show through.
        let has_room =
            variables.len() < MAX_VARIABLES || ["HOME", "TMPDIR", "PWD", "IFS"].contains(&name);
        if let Some(variable) = variable.filter(|_| has_room) {
            variables.insert(name.into(), variable);
        }
    }

    /// Keeps what a new shell inherits.
    pub fn keep_exported(&mut self) {
        Rc::make_mut(&mut self.variables).retain(|_, variable| variable.exported);
    }

    pub fn size(&self) -> usize {
        self.variables.len() + self.functions.len() + self.pushed.len()
    }

    pub fn is_like(&self, other: &Self) -> bool {
        self.cwd == other.cwd
            && self.variables == other.variables
            && self.arguments == other.arguments
    }

    /// Keeps what holds whichever of the two ways the line went.
    pub fn merge(&mut self, other: &Self) {
        self.cwd = either(&self.cwd, &other.cwd);
        self.previous = either(&self.previous, &other.previous);
        self.stops_on_error &= other.stops_on_error;
        if self.pushed != other.pushed {
            self.pushed = Rc::default();
        }
        let is_shared = matches!((&self.arguments, &other.arguments), (Some(one), Some(other)) if Rc::ptr_eq(one, other));
        if !is_shared && self.arguments != other.arguments {
            self.arguments = None;
        }
        if !Rc::ptr_eq(&self.functions, &other.functions) {
            let mut functions = [self.functions.as_slice(), &other.functions].concat();
            functions.sort_by_key(|(_, body)| Rc::as_ptr(body));
            functions.dedup_by_key(|(_, body)| Rc::as_ptr(body));
            self.functions = Rc::new(functions);
        }
        if !Rc::ptr_eq(&self.variables, &other.variables) {
            let names = self.variables.keys().chain(other.variables.keys());
            for name in names
                .filter(|name| self.get(name) != other.get(name))
                .cloned()
                .collect::<Vec<_>>()
            {
                self.forget(&name);
            }
        }
    }
}

pub fn either(one: &Folders, other: &Folders) -> Folders {
    if one == other {
        return one.clone();
    }
    let both: Folders = one
        .iter()
        .chain(other.iter().filter(|folder| !one.contains(folder)))
        .cloned()
        .collect();
    if one.is_empty() || other.is_empty() || both.len() > MAX_FOLDERS {
        Folders::default()
    } else {
        both
    }
}
