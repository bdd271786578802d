//! Commands that are typed in an agent's session, such as `/game-skip the cause is known`.
//!
//! What follows the command's name is prose with a few flags in it, and no shell line. `tokens.rs`
//! splits it, `reader.rs` turns it into the arguments that a shell would have passed, and `call.rs`
//! gives those to the same parser and the same verb as the command line.

mod call;
mod reader;
mod tokens;

pub use call::run;
