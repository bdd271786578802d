//! What the shell is known to hold at one point of the line: its folder, variables and functions.
//!
//! Each branch and each subshell is read in a copy of the scope, so the parts are shared until one
//! is changed. Where two branches meet, [`Scope::merge`] keeps what is true after both.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::syntax::Node;
use super::value::Value;

// Past these, further variables and folders are unknown, which is always safe.
const MAX_VARIABLES: usize = 128;
const MAX_FOLDERS: usize = 8;

/// These are stored even past the limit, since their default values would otherwise apply.
const VARIABLES_WITH_DEFAULTS: [&str; 6] = ["HOME", "TMPDIR", "TEMP", "TMP", "PWD", "IFS"];

/// The folders that the shell may be in. An empty list means that it could be anywhere.
pub type Folders = Rc<[PathBuf]>;

#[derive(Clone, Default)]
pub struct Scope {
    pub cwd: Folders,
    /// Where `cd -` leads.
    pub previous_cwd: Folders,
    /// What `pushd` has saved.
    pub folder_stack: Rc<Vec<Folders>>,
    /// `$1` and on, if they are known.
    pub arguments: Option<Rc<[Value]>>,
    /// Names and bodies. A name has several bodies if the line defines it more than once.
    pub functions: Rc<Vec<(Rc<str>, Rc<Node>)>>,
    /// Whether `set -e` is on.
    pub stops_on_error: bool,
    /// Whether `set -o pipefail` is on.
    pub has_pipefail: bool,
    /// The number of a `phasegate check` that must have passed for the line to get here.
    pub passed_check: Option<usize>,
    variables: Rc<BTreeMap<Rc<str>, Variable>>,
}

#[derive(Clone)]
pub struct Variable {
    /// There is one value, except in an array.
    pub values: Rc<[Value]>,
    pub exported: bool,
}

impl Variable {
    fn is_absolute_path(&self) -> bool {
        matches!(&*self.values, [only] if only.is_known() && only.text.starts_with('/'))
    }
}

/// Branches share most values, so comparing addresses first saves comparing long texts.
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

    pub fn get(&self, name: &str) -> Option<&Variable> {
        self.variables.get(name)
    }

    /// Gives a variable new values. It stays exported if it was.
    pub fn set(&mut self, name: &str, values: Vec<Value>) {
        let variable = Variable {
            values: values.into(),
            exported: self.get(name).is_some_and(|old| old.exported),
        };
        self.replace(name, Some(variable));
    }

    /// Makes a variable's value unknown.
    pub fn forget(&mut self, name: &str) {
        self.set(name, vec![Value::unknown(format!("${name}"))]);
    }

    pub fn export(&mut self, name: &str) {
        let mut variable = self.get(name).cloned();
        if let Some(variable) = &mut variable {
            variable.exported = true;
        }
        self.replace(name, variable);
    }

    /// Stores a variable as it is given, or removes it.
    pub fn replace(&mut self, name: &str, variable: Option<Variable>) {
        let variables = Rc::make_mut(&mut self.variables);
        variables.remove(name);
        let has_room = variables.len() < MAX_VARIABLES || VARIABLES_WITH_DEFAULTS.contains(&name);
        if has_room && let Some(variable) = variable {
            variables.insert(name.into(), variable);
        }
    }

    /// Keeps only the variables that a new shell inherits.
    pub fn keep_exported(&mut self) {
        Rc::make_mut(&mut self.variables).retain(|_, variable| variable.exported);
    }

    pub fn remove_functions(&mut self, is_removed: impl Fn(&str) -> bool) {
        Rc::make_mut(&mut self.functions).retain(|(name, _)| !is_removed(name));
    }

    /// How many items a copy or a merge has to go through.
    pub fn size(&self) -> usize {
        self.variables.len() + self.functions.len() + self.folder_stack.len()
    }

    /// Whether words expand to the same paths in both scopes.
    pub fn expands_like(&self, other: &Self) -> bool {
        self.cwd == other.cwd
            && self.variables == other.variables
            && self.arguments == other.arguments
    }

    /// Keeps what holds whichever of the two ways the line went.
    pub fn merge(&mut self, other: &Self) {
        self.cwd = merge_folders(&self.cwd, &other.cwd);
        self.previous_cwd = merge_folders(&self.previous_cwd, &other.previous_cwd);
        self.stops_on_error &= other.stops_on_error;
        self.has_pipefail &= other.has_pipefail;
        if self.passed_check != other.passed_check {
            self.passed_check = None;
        }
        if self.folder_stack != other.folder_stack {
            self.folder_stack = Rc::default();
        }
        self.merge_arguments(other);
        self.merge_functions(other);
        self.merge_variables(other);
    }

    fn merge_arguments(&mut self, other: &Self) {
        let are_same = match (&self.arguments, &other.arguments) {
            (Some(ours), Some(theirs)) => Rc::ptr_eq(ours, theirs) || ours == theirs,
            _ => false,
        };
        if !are_same {
            self.arguments = None;
        }
    }

    fn merge_functions(&mut self, other: &Self) {
        if Rc::ptr_eq(&self.functions, &other.functions) {
            return;
        }
        let mut functions = [self.functions.as_slice(), &other.functions].concat();
        functions.sort_by_key(|(_, body)| Rc::as_ptr(body));
        functions.dedup_by_key(|(_, body)| Rc::as_ptr(body));
        self.functions = Rc::new(functions);
    }

    fn merge_variables(&mut self, other: &Self) {
        if Rc::ptr_eq(&self.variables, &other.variables) {
            return;
        }
        let names = self.variables.keys().chain(other.variables.keys());
        let differing = names.filter(|name| self.get(name) != other.get(name));
        let differing: Vec<Rc<str>> = differing.cloned().collect();
        for name in differing {
            match (self.get(&name), other.get(&name)) {
                // After `a && d=/tmp/x`, `$d` is that path or empty. Either way it is absolute.
                (Some(only), None) | (None, Some(only))
                    if only.is_absolute_path() && !VARIABLES_WITH_DEFAULTS.contains(&&*name) =>
                {
                    self.replace(&name, Some(only.clone()));
                }
                _ => self.forget(&name),
            }
        }
    }
}

/// Where the shell may be, if it is in one of `first` or in one of `second`.
pub fn merge_folders(first: &Folders, second: &Folders) -> Folders {
    if first == second {
        return first.clone();
    }
    if first.is_empty() || second.is_empty() {
        return Folders::default();
    }
    let others = second.iter().filter(|folder| !first.contains(folder));
    let both: Folders = first.iter().chain(others).cloned().collect();
    if both.len() > MAX_FOLDERS {
        return Folders::default();
    }
    both
}
