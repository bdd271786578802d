//! Parses the text of a command line into a tree of commands.
//!
//! brush-parser supplies the grammar, but not the tokens. Its tokenizer and word parser recurse
//! without bound, and backtrack exponentially on nested substitutions. Our own lexer reads each
//! byte once and counts the depth.
//!
//! `script` splits the text into tokens, with `word`, `substitution` and `heredoc` for the inside
//! of words. `tokens` hands them to the grammar, and `lower` turns its result into our `tree`.
//! `salvage` picks the commands out of a text that doesn't parse.

mod escapes;
mod heredoc;
mod lexer;
mod lower;
mod salvage;
mod script;
mod substitution;
mod text;
mod tokens;
mod tree;
mod word;

pub use escapes::unescape;
pub use salvage::salvage;
pub use script::parse;
pub use text::{abbreviate, is_name};
pub use tree::{Link, Node, Piece, Redirect, Variable, Word, bare_text};
