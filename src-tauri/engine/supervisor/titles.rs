//! Keeps our title on a tab whose agent writes its own.
//!
//! Such an agent writes when its state changes, which is just after the hook that told us. So ours is written again.

use std::time::{Duration, Instant};

use crate::owners::Tab;
use crate::sessions::Session;
use crate::status::Report;
use crate::tabs::{LockedTab, Timeouts};
use crate::terminals::{self, Identity, Look};
use crate::{Engine, Result, clock};

/// The pauses before each writing. An agent takes some 50 ms, and far longer on a busy machine.
const PAUSES: [Duration; 3] = [Duration::from_millis(150), Duration::from_millis(450), Duration::from_millis(1400)];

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
        let state = (painted(session), session.facts.session_id().to_owned(), session.facts.report().cloned());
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

fn painted(session: &Session) -> Option<u32> {
    session.record.as_ref()?.dotbar.as_ref()?.painted
}

/// Writes the title alone, since the colour is still there and may take a program to set.
pub(super) fn rewrite(engine: &Engine, tab: &Tab) -> Result<()> {
    let locked = LockedTab::open(engine, tab, Timeouts::SUPERVISOR)?;
    let session = &locked.session;
    let revision = session.record.as_ref().map_or(0, |record| record.revision);
    let shown = session.shown(engine, clock::now().ms);
    let title = shown.face.title_with(shown.mark(revision, &engine.config));
    if painted(session).is_none() || session.facts.is_closed() || title.is_empty() {
        return Ok(());
    }
    let codes = Identity::of(&tab.owner.environment).terminal().codes(&Look { title, ..Look::default() });
    terminals::write(&tab.tty, &codes, Timeouts::SUPERVISOR.terminal)
}
