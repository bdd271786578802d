//! How much of a path a write touches, which decides what the write is judged against.

/// How much of a path a write touches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WriteScope {
    /// This one file.
    File,
    /// An empty folder is made.
    Folder,
    /// The path, and any file below it, may be created or changed.
    Tree,
    /// The path goes away, with everything below it.
    Removal,
}
