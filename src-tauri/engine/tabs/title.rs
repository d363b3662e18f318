//! Keeps our title on a tab whose agent writes its own.
//!
//! Such an agent writes when its state changes, which is just after the hook that told us. So ours is written again.

use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::time::Duration;

use super::commit::{LockedTab, Timeouts};
use crate::files::Lock;
use crate::owners::Tab;
use crate::status::Variant;
use crate::store::Record;
use crate::terminals::{self, Identity, Look};
use crate::{Doing, Engine, Result, clock, process};

/// The supervisor that holds this lock writes and paints.
pub(crate) const SUPERVISOR_LOCK: &str = "supervisor.lock";
/// The pauses before each writing. An agent takes some 50 ms, and far longer on a busy machine.
pub(crate) const PAUSES: [Duration; 3] =
    [Duration::from_millis(150), Duration::from_millis(450), Duration::from_millis(1400)];

/// Starts `status keep-title` if this new record has the tab at rest, and no supervisor is there to follow it.
pub(crate) fn keep_if_unsupervised(engine: &Engine, record: &Record) -> Result<()> {
    let is_at_rest = record.state.needs_user() || record.variant != Variant::Plain;
    if !is_at_rest
        || engine.manifest.connections.is_empty()
        || Lock::take(&engine.store.lock_path(SUPERVISOR_LOCK), Duration::ZERO)?.is_none()
    {
        return Ok(());
    }
    let program = process::status_program()?;
    let mut command = Command::new(&program);
    // A tty would cost it a scan of all processes.
    command.args(["keep-title", &record.owner.pid.to_string()]);
    // The child shares no pipe and no process group with us, so the agent has nothing to wait for.
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).process_group(0);
    let mut child = command.spawn().doing("run", &program)?;
    // A broker lives on, so a child that nobody waited for would stay as a zombie.
    std::thread::Builder::new().spawn(move || child.wait()).map(drop).doing("wait for", &program)
}

/// Does for one tab what a supervisor would do in the seconds after a change.
pub fn keep(engine: &Engine, tab: &Tab) {
    for pause in PAUSES {
        std::thread::sleep(pause);
        // An agent that has quit has given the tab back, and the store may be gone too.
        if !tab.is_still_owned() {
            return;
        }
        rewrite(engine, tab).ok();
    }
}

/// Writes the title alone, since the colour is still there and may take a program to set.
pub(crate) fn rewrite(engine: &Engine, tab: &Tab) -> Result<()> {
    let locked = LockedTab::open(engine, tab, Timeouts::SUPERVISOR)?;
    let session = &locked.session;
    let revision = session.record.as_ref().map_or(0, |record| record.revision);
    let now_ms = clock::now().ms;
    let shown = session.leading(engine, now_ms).shown(engine, now_ms);
    let title = shown.face.title_with(shown.mark(revision, &engine.config));
    if session.last_paint().is_none() || session.facts.is_closed() || title.is_empty() {
        return Ok(());
    }
    let codes = Identity::of(&tab.owner.environment).terminal().codes(&Look { title, ..Look::default() });
    terminals::write(&tab.tty, &codes, Timeouts::SUPERVISOR.terminal)
}
