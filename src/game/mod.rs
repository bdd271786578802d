//! Games: as they are written ([`GameDef`]), and as they are played once their vars are known ([`Game`]).

mod criterion;
mod criterion_def;
mod deadlock;
mod def;
mod library;
mod lint;
mod phase;
mod resolve;
mod resolve_criterion;
mod template;
mod threshold;
mod vars;

pub use criterion::{Check, Command, Criterion, Expect, FileTest, SchemaSource, Since, compile};
pub use def::{GameDef, Shortcut};
pub use library::{GAMES_FOLDER, GameFile, Library, Origin};
pub use lint::lint;
pub use phase::{Game, Next, Phase, UnknownCallPolicy};
pub use resolve::{Unresolved, outline, resolve};
pub use vars::{Vars, assign, choose, detect_test_command};
