//! Keeps our title on a tab whose agent writes its own.
//!
//! Such an agent writes when its state changes, which is just after the hook that told us. So ours is written again.

use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use super::LOCK_NAME;
use crate::files::Lock;
use crate::owners::Tab;
use crate::sessions::Session;
use crate::status::{Report, Stamp, Variant};
use crate::store::Record;
use crate::tabs::{LockedTab, Timeouts};
use crate::terminals::{self, Identity, Look};
use crate::{Doing, Engine, Result, clock, process};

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

/// Starts `status keep-title` if the event of this time left the tab at rest, and no supervisor is there to follow it.
pub fn keep_title_if_unsupervised(engine: &Engine, tab: &Tab, at: Stamp) -> Result<()> {
    let has_come_to_rest = |record: Record| {
        (record.state.needs_user() || record.variant != Variant::Plain)
            && clock::parse_iso(&record.updated_at) >= Some(at.ms)
    };
    if engine.manifest.connections.is_empty()
        || Lock::take(&engine.store.lock_path(LOCK_NAME), Duration::ZERO)?.is_none()
        || !engine.store.read(&tab.tty).record().is_some_and(has_come_to_rest)
    {
        return Ok(());
    }
    let program = process::status_program()?;
    let mut command = Command::new(&program);
    // The child shares no pipe and no process group with us, so the agent has nothing to wait for.
    command.args(["keep-title", tab.tty.as_str()]).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    let mut child = command.process_group(0).spawn().doing("run", &program)?;
    // A broker lives on, and would collect ended children.
    std::thread::Builder::new().spawn(move || child.wait()).map(drop).doing("wait for", &program)
}

/// Does for one tab what a supervisor would do in the seconds after a change.
pub fn keep_title(engine: &Engine, tab: &Tab) {
    for pause in PAUSES {
        std::thread::sleep(pause);
        rewrite(engine, tab).ok();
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
