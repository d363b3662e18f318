//! The status model: pure, with no I/O and no clock.
//!
//! [`Facts`] keep the newest thing that each source said, so the order in which events are
//! delivered does not matter. [`Shown`] is computed from them.

mod change;
mod color;
mod command;
mod declared;
mod dialogs;
mod event;
mod evidence;
mod facts;
mod front;
mod given;
mod handling;
mod hooks;
mod last_words;
mod limits;
mod name;
mod observed;
mod rewind;
mod screen;
mod shown;
mod stamp;
mod start;
mod stop_cause;
mod tasks;
#[cfg(test)]
mod tests;
mod usage;

pub use change::Change;
pub use color::{Color, Rgb, Variant};
pub use command::{Caller, Fingerprint};
pub use declared::{Declaration, Declared, LABEL_LIMIT, fit_label};
pub use event::{
    About, CallId, Dialog, Ending, Event, EventKind, Need, Queue, Report, Reported, SessionPlace, Tasks, Trace,
};
pub use evidence::Evidence;
pub use facts::{Facts, LinkedTree, Remote, Snooze, Ticket};
pub use given::Given;
pub use handling::{Continuation, Handling, Parking, Reminder, ReminderKind};
pub use hooks::Hooks;
pub use last_words::{CLOSING_BYTES, last_words};
pub use limits::{AccountLimits, Accounts, LimitWindow, Limits};
pub use name::*;
pub use observed::{Activity, FINISH_CONFIRMED_MS, Observed};
pub use shown::{Face, Group, Shown, Wording};
pub use stamp::{Latest, Stamp};
pub use start::*;
pub use stop_cause::StopCause;
pub use usage::{ContextUse, Gauge, ToldUsage, WrittenUsage};
