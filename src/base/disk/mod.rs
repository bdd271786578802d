//! Access to files: bounded reads, atomic writes and locks.
//!
//! Every error names the path that it is about, so callers can show it as it is.

mod lock;
mod read;
mod write;

pub use lock::Lock;
pub use read::{
    MAX_FILE_BYTES, as_text, decode, list, optional, read, read_exact_text, read_own, read_text,
    tail,
};
pub use write::{Staged, create_private_folder, rewrite, saved_like, sweep, write};
