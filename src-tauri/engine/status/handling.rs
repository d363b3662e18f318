//! What the user has done with a session from a list, and how to take that back.

use serde::{Deserialize, Serialize};

use super::declared::Declarations;
use super::{Activity, Facts, Observed, Snooze, Stamp};

/// The session is set aside, and keeps its reason.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Parking {
    pub at: Stamp,
    /// It was parked with a dialog open, so answering that brings it back.
    pub is_on_dialog: bool,
}

/// Puts a session in the queue although nothing that it does now would.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reminder {
    pub kind: ReminderKind,
    /// What it last said or asked.
    #[serde(default)]
    pub line: String,
    /// With this it keeps its place in the queue.
    #[serde(default)]
    pub since_ms: Option<i64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ts_rs::TS)]
#[serde(rename_all = "snake_case")]
pub enum ReminderKind {
    Permission,
    Question,
    Error,
    CutOff,
    Unread,
}

impl ReminderKind {
    pub fn words(self) -> &'static str {
        match self {
            Self::Permission | Self::Question => "Was waiting",
            Self::Error => "Had stopped",
            Self::CutOff => "Cut off",
            Self::Unread => "Unread",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct HeldReminder {
    pub at: Stamp,
    /// The tab may go on to another conversation.
    session_id: String,
    pub reminder: Reminder,
}

/// The user has asked that a session which an incident stopped be told to go on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Continuation {
    pub asked_ms: i64,
    /// It is `None` once the prompt has been tried, which happens only once.
    pub due_ms: Option<i64>,
    pub failure: Option<String>,
}

/// All that an action on a row can change.
#[derive(Clone, Debug, PartialEq)]
pub struct Handling {
    declarations: Declarations,
    snooze: Option<Snooze>,
    parking: Option<Parking>,
    reminder: Option<HeldReminder>,
    visited_at: Option<Stamp>,
    name: String,
}

impl Facts {
    fn is_untouched_since(&self, at: Stamp) -> bool {
        self.hooks.prompt_at.max(self.declarations.last_at()) <= Some(at)
    }

    /// A later dialog shows while it is open.
    pub(super) fn is_parked(&self, observed: &Observed) -> bool {
        self.parking.is_some_and(|Parking { at, is_on_dialog }| {
            let in_dialog = observed.activity.is_dialog();
            self.is_untouched_since(at)
                && if is_on_dialog { in_dialog && observed.since_ms <= at.ms } else { !in_dialog }
        })
    }

    pub fn remind(&mut self, reminder: Reminder, session_id: &str, at: Stamp) {
        self.reminder = Some(HeldReminder { at, session_id: session_id.to_owned(), reminder });
    }

    pub fn forget_reminder(&mut self) {
        self.reminder = None;
    }

    /// It holds until the session does or is told something new.
    pub(super) fn standing_reminder(&self, observed: &Observed) -> Option<&HeldReminder> {
        self.reminder.as_ref().filter(|held| {
            let is_at_rest = match observed.activity {
                Activity::Idle | Activity::Unknown => true,
                Activity::Done | Activity::Error => observed.since_ms <= held.at.ms,
                _ => false,
            };
            is_at_rest
                && self.is_untouched_since(held.at)
                && self.hooks.turn_at <= Some(held.at)
                && ["", held.session_id.as_str()].contains(&self.session_id())
        })
    }

    /// It holds for the stop that the user saw, and for no later one.
    pub fn standing_continuation(&self, observed: &Observed) -> Option<&Continuation> {
        let is_same_stop = |asked_ms| observed.activity == Activity::Error && observed.since_ms <= asked_ms;
        self.continuation.as_ref().filter(|planned| is_same_stop(planned.asked_ms))
    }

    pub fn handling(&self) -> Handling {
        Handling {
            declarations: self.declarations.clone(),
            snooze: self.snooze,
            parking: self.parking,
            reminder: self.reminder.clone(),
            visited_at: self.visited_at,
            name: self.own_name().to_owned(),
        }
    }

    /// Takes back the change from `before` to `after`. A part that has changed again since stays as it is.
    pub fn take_back(&mut self, before: &Handling, after: &Handling) {
        fn revert<T: Clone + PartialEq>(part: &mut T, before: &T, after: &T) {
            if part == after {
                part.clone_from(before);
            }
        }
        revert(&mut self.declarations, &before.declarations, &after.declarations);
        revert(&mut self.snooze, &before.snooze, &after.snooze);
        revert(&mut self.parking, &before.parking, &after.parking);
        revert(&mut self.reminder, &before.reminder, &after.reminder);
        revert(&mut self.visited_at, &before.visited_at, &after.visited_at);
        if before.name != after.name && self.own_name() == after.name {
            self.rename(&before.name);
        }
    }
}
