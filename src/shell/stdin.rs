//! What a command finds on its standard input.
//!
//! Known text may be a script, a patch or a list of paths. A terminal matters too, since a shell
//! that reads from one runs commands that no hook sees.

use std::rc::Rc;

use super::value::Value;

#[derive(Clone)]
pub enum Stdin {
    /// Nothing redirects it, so it is whatever the agent's tool provides, which may be a terminal.
    Terminal,
    /// A file, or the output of a command that we can't predict.
    Unknown,
    /// Text that is known in whole or in part.
    Text(Rc<Value>),
}

impl Stdin {
    /// The input that a pipe makes of a command's output.
    pub fn piped(output: Option<Value>) -> Self {
        match output {
            Some(text) => Self::Text(Rc::new(text)),
            None => Self::Unknown,
        }
    }

    pub fn text(&self) -> Option<&Value> {
        match self {
            Self::Text(text) => Some(text),
            Self::Terminal | Self::Unknown => None,
        }
    }
}
