//! Where the user's attention is, and where it should go next.

mod actions;
mod front;
mod notifier;
mod queue;
mod visit;

pub use actions::{Action, act, parse_duration};
pub use front::{front_obstacle, in_front};
pub use notifier::{Notice, Notifier};
pub use queue::next;
pub(crate) use visit::visit;
pub use visit::{back, jump, mark_seen};
