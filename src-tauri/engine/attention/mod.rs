//! Where the user's attention is, and where it should go next.

mod actions;
mod front;
mod notifier;
mod queue;

pub use actions::{Action, parse_duration};
pub use notifier::{Notice, Notifier};
