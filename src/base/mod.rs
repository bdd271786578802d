//! What every layer needs, and that knows nothing of games: text, files, globs, located errors, the platform.

pub mod disk;
pub mod globs;
pub mod names;
pub mod paths;
pub mod platform;
pub mod process;
pub mod scalar;
pub mod source;
pub mod text;
