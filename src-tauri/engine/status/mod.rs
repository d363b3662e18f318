//! The status model: pure, with no I/O and no clock.
//!
//! [`Facts`] keep the newest thing that each source said, so the order in which events are
//! delivered does not matter. [`Shown`] is computed from them.

mod change;
mod color;
mod command;
mod declared;
mod destination;
mod dialogs;
mod event;
mod evidence;
mod facts;
mod far_state;
mod front;
mod given;
mod handling;
mod hooks;
mod last_words;
mod limits;
mod name;
mod observed;
mod remote;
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
pub use destination::Destination;
pub use event::{
    About, CallId, Dialog, Ending, Event, EventKind, Need, Queue, Report, Reported, SessionPlace, Tasks, Trace,
};
pub use evidence::Evidence;
pub use facts::{Facts, LinkedTree, Snooze, Ticket};
pub use far_state::{FarReport, FarState};
pub use given::Given;
pub use handling::{Continuation, Handling, Parking, Reminder, ReminderKind};
pub use hooks::Hooks;
pub use last_words::{CLOSING_BYTES, last_words};
pub use limits::{AccountLimits, Accounts, LimitWindow, Limits};
pub use name::*;
pub use observed::{Activity, FINISH_CONFIRMED_MS, Observed};
pub use remote::{FAR_SESSION_LIMIT, Remote};
pub use shown::{Face, Group, Shown, Wording};
pub use stamp::{Latest, Stamp};
pub use start::*;
pub use stop_cause::StopCause;
pub use usage::{ContextUse, Gauge, ToldUsage, WrittenUsage};
