//! An audit, in each of its formats. The verdict always comes first, where the format has an order.

mod github;
mod page;
mod phrases;
mod sarif;

pub use github::annotations;
pub use page::{json, markdown, text};
pub use sarif::sarif;
