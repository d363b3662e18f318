//! Looking for what no event announces.

use std::time::{Duration, Instant};

use super::changes::signature;
use super::pass::Stale;
use super::state::{Followed, Supervisor, load_engine};
use super::{LOCK_NAME, SupervisorKind};
use crate::files::Lock;
use crate::process::Process;
use crate::{inbox, install};

/// A tick notices Ctrl-Z and `fg`, a changed config, and a supervisor's lock that has come free.
const TICK: Duration = Duration::from_secs(1);
/// Waking is most of what a supervisor costs, so when nothing has happened for a while it ticks less often.
const CALM_TICK: Duration = Duration::from_secs(3);
const CALM_AFTER: Duration = Duration::from_secs(5);

/// When the supervisor next acts of its own accord.
pub(super) struct Schedule {
    pub tick: Instant,
    pub backfill: Instant,
    pub last_pass_ms: i64,
    /// There may be a folder or a process that is not watched yet.
    pub is_watching_due: bool,
    calm_from: Instant,
    is_odd_tick: bool,
}

impl Schedule {
    pub fn starting_now() -> Self {
        let now = Instant::now();
        Self {
            tick: now,
            backfill: now,
            last_pass_ms: 0,
            is_watching_due: false,
            calm_from: now + CALM_AFTER,
            is_odd_tick: false,
        }
    }
}

impl Supervisor {
    pub(super) fn tick_if_due(&mut self, was_woken: bool, stale: &mut Stale) {
        let now = Instant::now();
        if was_woken {
            self.schedule.calm_from = now + CALM_AFTER;
            self.schedule.tick = self.schedule.tick.min(now + TICK);
        }
        if self.schedule.tick <= now {
            self.tick(stale);
            self.schedule.tick = now + if self.is_calm() { CALM_TICK } else { TICK };
        }
    }

    fn is_calm(&self) -> bool {
        let needs_ticks = |tab: &Followed| {
            let is_polled = cfg!(target_os = "macos") && tab.activity.is_in_turn() && tab.session.state_file.is_some();
            tab.is_unseen || tab.is_behind || is_polled
        };
        self.schedule.calm_from <= Instant::now()
            && self.job.is_some()
            && !self.poller.follows_front()
            && !self.tabs.values().any(needs_ticks)
    }

    fn tick(&mut self, stale: &mut Stale) {
        self.schedule.is_watching_due = true;
        stale.tabless |= !self.tabless.is_empty();
        if self.settings.have_changed(&self.engine.paths)
            && let Ok(engine) = load_engine(self.kind)
        {
            let wired =
                engine.manifest.connections.iter().flat_map(|connected| install::wired_files(&engine, connected));
            self.hook_files = wired.map(|path| (path, None)).collect();
            self.engine = engine;
            self.schedule.backfill = Instant::now();
        }
        for (path, known) in &mut self.hook_files {
            stale.owners |= std::mem::replace(known, signature(path)) != *known;
        }
        let lock_path = match self.kind {
            SupervisorKind::Uplink => self.engine.store.uplink_folder().join("supervisor.lock"),
            _ => self.engine.store.lock_path(LOCK_NAME),
        };
        if !self.job.as_ref().is_some_and(|job| job.guards(&lock_path)) {
            self.inbox = None;
            self.job = Lock::take(&lock_path, Duration::ZERO).ok().flatten();
            if self.job.is_some() {
                self.schedule.backfill = Instant::now();
            }
        }
        if self.is_in_charge() && !self.inbox.as_ref().is_some_and(inbox::Server::is_reachable) {
            self.inbox = inbox::Server::start(&self.engine).ok();
        }
        // macOS does not report appends to a file that is held open, and any watch can be lost.
        let has_changed =
            |tab: &Followed| tab.session.state_file.as_deref().is_some_and(|path| signature(path) != tab.state_file);
        let is_stale = |tab: &&Followed| tab.is_behind || (tab.activity.is_in_turn() && has_changed(tab));
        stale.tabs.extend(self.tabs.values().filter(is_stale).map(|followed| followed.tab.tty.clone()));
        let is_ours = self.job.is_some();
        self.poller.poll(&self.engine, self.tabs.values().map(|tab| (&tab.tab, is_ours && tab.is_unseen)));
        let unreleased = std::mem::take(&mut self.unreleased);
        self.release(unreleased);
        let is_as_it_was = |then: &Process| {
            then.id.alive().is_some_and(|now| {
                (now.suspended, now.foreground, &now.tty) == (then.suspended, then.foreground, &then.tty)
            })
        };
        // Reading a process is not free, so each is read at every other tick.
        self.schedule.is_odd_tick ^= true;
        stale.owners |= !self.agents.iter().skip(self.schedule.is_odd_tick.into()).step_by(2).all(is_as_it_was);
    }
}
