//! Looking for what no event announces.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use super::{Desk, Followed, load_engine};
use crate::files::Lock;
use crate::process::{Process, Tty};
use crate::supervisor::LOCK_NAME;
use crate::supervisor::changes::{Files, signature};

/// For Ctrl-Z and `fg`, a changed config, a free supervisor's lock.
pub const TICK: Duration = Duration::from_secs(1);
/// Waking is most of what a supervisor costs, so on a desk where nothing has happened for a while it ticks less often.
pub const CALM_TICK: Duration = Duration::from_secs(3);
pub const CALM_AFTER: Duration = Duration::from_secs(5);

impl Desk {
    pub(super) fn is_calm(&self) -> bool {
        let needs_ticks = |tab: &Followed| {
            let is_polled = cfg!(target_os = "macos") && tab.activity.is_in_turn() && tab.session.state_file.is_some();
            tab.is_unseen || tab.is_behind || is_polled
        };
        self.calm_from <= Instant::now()
            && self.job.is_some()
            && !self.lookout.follows_front()
            && !self.tabs.values().any(needs_ticks)
    }

    /// Returns whether a survey is needed.
    pub(super) fn tick(&mut self, stale: &mut BTreeSet<Tty>) -> bool {
        let reconfigured = self.settings.have_changed(&self.engine.paths);
        if reconfigured && let Ok(engine) = load_engine(self.host) {
            self.hook_files =
                Files::new(engine.manifest.connections.iter().flat_map(|connected| connected.files(&engine)));
            self.engine = engine;
            self.next_backfill = Instant::now();
        }
        let are_hooks_changed = self.hook_files.have_changed();
        let lock_path = self.engine.store.lock_path(LOCK_NAME);
        if !self.job.as_ref().is_some_and(|job| job.guards(&lock_path)) {
            self.job = Lock::take(&lock_path, Duration::ZERO).ok().flatten();
            if self.job.is_some() {
                self.next_backfill = Instant::now();
            }
        }
        // macOS does not report appends to a file that is held open, and any watch can be lost.
        let has_changed =
            |tab: &Followed| tab.session.state_file.as_deref().is_some_and(|path| signature(path) != tab.state_file);
        stale.extend(
            self.tabs
                .iter()
                .filter(|(_, tab)| tab.is_behind || (tab.activity.is_in_turn() && has_changed(tab)))
                .map(|(tty, _)| tty.clone()),
        );
        let is_ours = self.job.is_some();
        self.lookout.look(&self.engine, self.tabs.values().map(|tab| (&tab.session.tab, is_ours && tab.is_unseen)));
        let unreleased = std::mem::take(&mut self.unreleased);
        self.release(unreleased);
        let is_as_it_was = |then: &Process| {
            then.id.alive().is_some_and(|now| {
                (now.suspended, now.foreground, &now.tty) == (then.suspended, then.foreground, &then.tty)
            })
        };
        // Reading a process is not free, so each is read at every other tick.
        self.is_odd_tick ^= true;
        are_hooks_changed || !self.agents.iter().skip(self.is_odd_tick.into()).step_by(2).all(is_as_it_was)
    }
}
