//! When the supervisor writes a tab's title again, after the agent's own.

use std::time::Instant;

use crate::sessions::Session;
use crate::status::Report;
use crate::tabs::title::PAUSES;

/// When one tab's title is written again.
#[derive(Clone, Default)]
pub(super) struct Rewrites {
    /// The last paint, the session and the agent's own word. With any of these the agent's title may change.
    state: (Option<u32>, String, Option<Report>),
    made: usize,
    pub due: Option<Instant>,
}

impl Rewrites {
    /// Starts over if the session has changed since the last call.
    pub fn follow(&mut self, session: &Session) {
        let state =
            (session.last_paint(), session.in_sight().facts.session_id().to_owned(), session.facts.report().cloned());
        if state != self.state {
            *self = Self { due: state.0.map(|_| Instant::now() + PAUSES[0]), state, made: 0 };
        }
    }

    pub fn take_due(&mut self, now: Instant) -> bool {
        let is_due = self.due.is_some_and(|due| due <= now);
        if is_due {
            self.made += 1;
            self.due = PAUSES.get(self.made).map(|&pause| now + pause);
        }
        is_due
    }
}
