//! Where the user's attention is, and where it should go next.

mod actions;
mod attach;
mod close;
mod continuing;
mod front;
mod notifier;
mod queue;
mod visit;

pub use actions::{Action, Undo, act, parse_duration};
pub use attach::{attach, openers};
pub use close::{close, reason_to_ask};
pub use continuing::{Continuing, plan_continuing};
pub(crate) use continuing::{continue_now, is_due};
pub use front::{ask_for_consent, front_obstacle, in_front};
pub use notifier::{Notice, Notifier};
pub use queue::next;
pub(crate) use visit::visit;
pub use visit::{back, jump, mark_seen};
