//! One pass of keeping the picture true: find what may have changed, read it again, then save and paint it.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::time::Instant;

use super::changes::signature;
use super::state::{Followed, Supervisor};
use super::{SupervisorKind, Update, Wake};
use crate::owners::Tab;
use crate::process::Tty;
use crate::sessions::{self, APPROVAL_CHECK_MS, Session, awaits_silent_approval, tell_apart};
use crate::status::{Activity, Evidence, Group};
use crate::store::{APPLIED, DaemonRecord, LIMITS_FILE, RecordSource};
use crate::tabs::{self, LockedTab, Timeouts, Write};
use crate::terminal_status::Heartbeat;
use crate::{agents, clock, install};

/// What a pass has to read again.
#[derive(Default)]
pub(super) struct Stale {
    /// Who owns which tab, and with that every tab.
    pub owners: bool,
    pub tabs: BTreeSet<Tty>,
    pub tabless: bool,
    pub limits: bool,
}

impl Supervisor {
    /// Returns nothing if nothing can have changed.
    pub fn pass(&mut self, wakes: &BTreeSet<Wake>) -> Option<Update> {
        let mut stale = self.stale_by(wakes);
        if wakes.contains(&Wake::Urged) {
            self.schedule.tick = Instant::now();
            self.poller.forget_asking();
        }
        self.tick_if_due(wakes.iter().any(|wake| *wake != Wake::Front), &mut stale);
        self.rewrite_titles();
        if self.inbox.is_some() {
            self.continuer.step(&self.engine, self.tabs.values());
        }
        let now_ms = clock::now().ms;
        let is_due = |tab: &&Followed| tab.recheck_ms.is_some_and(|ms| ms <= now_ms);
        stale.tabs.extend(self.tabs.values().filter(is_due).map(|due| due.tab.tty.clone()));
        let is_backfill = self.schedule.backfill <= Instant::now();
        // A clock that was set back has put off every recheck.
        stale.owners |= is_backfill | (now_ms < std::mem::replace(&mut self.schedule.last_pass_ms, now_ms));
        stale.limits |= stale.owners || self.meters.recheck_ms.is_some_and(|ms| ms <= now_ms);
        if stale.limits {
            self.meters.load_limits(&self.engine);
        } else if stale.tabs.is_empty() && !stale.tabless && self.front == self.poller.front() {
            return None;
        }

        let outlines = self.outlines(&stale.tabs);
        self.reread(&mut stale);
        let reread = stale.tabs;
        let mut heartbeat = Heartbeat::default();
        for tty in &reread {
            heartbeat.count(self.reconcile(tty, if is_backfill { Write::Repaint } else { Write::Observation }));
        }
        if is_backfill {
            self.finish_backfill(heartbeat);
        }
        if is_backfill || self.unwritable.is_some() || self.tabs.values().any(|tab| tab.is_behind) {
            self.unwritable = self.engine.store.try_writing().err().map(|error| format!("Dots may be behind: {error}"));
        }
        let sessions = self.tabs.values_mut().map(|tab| &mut tab.session).chain(&mut self.tabless);
        self.meters.measure(&self.engine, sessions, self.job.is_some());
        let is_rearranged = stale.owners || self.outlines(&reread) != outlines;
        if is_rearranged {
            self.take_stock();
        }
        // A file that is replaced loses its watch.
        self.schedule.is_watching_due |=
            reread.iter().any(|tty| self.tabs.get(tty).is_some_and(|tab| tab.title_file.is_some()));
        self.inbox.as_ref().inspect(|inbox| inbox.sweep(self.tabs.values().map(|tab| &tab.session)));
        Some(self.update(&reread, is_rearranged))
    }

    fn rewrite_titles(&mut self) {
        let now = Instant::now();
        for followed in self.tabs.values_mut() {
            if followed.rewrites.take_due(now) {
                // A tab that is busy or has changed hands is about to be painted anyway.
                tabs::title::rewrite(&self.engine, &followed.tab).ok();
            }
        }
    }

    /// Tells from each changed file's name whose it is.
    fn stale_by(&self, wakes: &BTreeSet<Wake>) -> Stale {
        let mut stale = Stale { owners: wakes.contains(&Wake::Owners), ..Stale::default() };
        for wake in wakes {
            let Wake::Changed(name) = wake else { continue };
            let is_state_file =
                |session: &Session| session.state_file.as_ref().is_some_and(|path| path.ends_with(name));
            let ttys = self.roster.by_file.get(OsStr::new(name)).cloned().unwrap_or_default();
            let is_daemons = DaemonRecord::is_file_name(name) || self.tabless.iter().any(is_state_file);
            stale.tabless |= is_daemons;
            stale.limits |= name == LIMITS_FILE;
            // Any other file may be a new tab's record, or what an agent makes as it starts.
            let mut marks = agents::ALL.iter().filter_map(|agent| agent.spec().launch_mark);
            let is_news = name.ends_with(".json") || name.ends_with(".lock") || marks.any(|mark| name.contains(mark));
            stale.owners |= ttys.is_empty() && !is_daemons && is_news;
            stale.tabs.extend(ttys);
        }
        stale
    }

    /// Afterwards `stale` says what was read again, and its tabs include those that have a new name.
    fn reread(&mut self, stale: &mut Stale) {
        let names = |tabs: &BTreeMap<Tty, Followed>, ttys: &BTreeSet<Tty>| {
            let facts = ttys.iter().filter_map(|tty| Some(&tabs.get(tty)?.session.facts));
            Vec::from_iter(facts.map(|facts| (facts.name(), facts.is_told_apart())))
        };
        let before = names(&self.tabs, &stale.tabs);
        stale.owners = stale.owners || !self.reread_tabs(&stale.tabs);
        if stale.owners {
            self.reread_owners();
            stale.tabs = self.tabs.keys().cloned().collect();
        }
        if stale.owners || stale.tabless || !self.tabless.is_empty() {
            self.tabless = sessions::tabless(&self.engine, self.tabs.values().map(|tab| &tab.session));
        }
        // Telling sessions apart reads the name of every one.
        let has_old_branch = |tty| self.tabs.get(tty).is_some_and(|tab| tab.session.facts.names_another_branch());
        let are_settled = self.are_told_apart && !stale.tabs.iter().any(has_old_branch);
        if !stale.owners && are_settled && before == names(&self.tabs, &stale.tabs) {
            return;
        }
        let names: Vec<_> = self.tabs.values().map(|tab| tab.session.facts.name()).collect();
        tell_apart(&self.engine, self.tabs.values_mut().map(|tab| &mut tab.session));
        let are_told_apart = self.sessions().all(|session| session.tty.is_none() || session.facts.is_told_apart());
        self.are_told_apart = are_told_apart;
        let renamed = self.tabs.values().zip(names).filter(|(tab, before)| tab.session.facts.name() != *before);
        stale.tabs.extend(renamed.map(|(renamed, _)| renamed.tab.tty.clone()));
    }

    fn read(&self, tab: &Tab) -> Followed {
        let known = self.tabs.get(&tab.tty).filter(|known| known.tab.owner.process.id == tab.owner.process.id);
        let state_file = known.and_then(|known| signature(known.session.state_file.as_ref()?));
        let mut session = sessions::of_tab(&self.engine, tab);
        self.copies.restore(&self.engine, &mut session);
        // With no record to remember it, a half-written file would otherwise blank the dot.
        if let Some(report) =
            known.and_then(|known| known.session.facts.report()).filter(|_| session.facts.report().is_none())
        {
            session.facts.apply_report(report.clone());
        }
        let title_file = tab.owner.agent.title_file(&tab.owner.folder(&self.engine.paths.home), &session.facts);
        let rewrites = known.map(|known| known.rewrites.clone()).unwrap_or_default();
        let (tab, activity) = (tab.clone(), Activity::Unknown);
        Followed {
            tab,
            session,
            tiles: Vec::new(),
            state_file,
            title_file,
            rewrites,
            recheck_ms: None,
            activity,
            is_unseen: false,
            is_behind: false,
        }
    }

    /// Returns false if one of the tabs has changed hands.
    fn reread_tabs(&mut self, ttys: &BTreeSet<Tty>) -> bool {
        for tty in ttys {
            let Some(known) = self.tabs.get(tty) else { continue };
            let followed = self.read(&known.tab);
            if followed.session.other_owners_record.is_some() || !followed.tab.is_still_owned() {
                return false;
            }
            self.tabs.insert(tty.clone(), followed);
        }
        true
    }

    fn reread_owners(&mut self) {
        let engine = self.engine.clone();
        let agents = engine.owners().agents();
        self.agents = agents.iter().map(|running| running.process.clone()).collect();
        self.copies.forget_all_but(&self.agents);
        let tabs = engine.owners().settle(agents.clone());
        let owns_record = |tty: &Tty| {
            self.tabs.get(tty).is_some_and(|known| {
                known.session.record.is_some()
                    && tabs.iter().any(|tab| tab.owner.process.id == known.tab.owner.process.id)
            })
        };
        self.release(engine.store.ttys().into_iter().filter(|tty| !owns_record(tty)).collect());
        self.tabs = tabs.iter().map(|tab| (tab.tty.clone(), self.read(tab))).collect();
        self.unreleased.retain(|tty| self.tabs.get(tty).is_none_or(|tab| tab.session.record.is_none()));
        self.offer = install::offer(&engine, &agents);
    }

    pub(super) fn release(&mut self, ttys: BTreeSet<Tty>) {
        if self.job.is_some() {
            let fails = |tty: &Tty| tabs::release_if_vacant(&self.engine, tty, Timeouts::SUPERVISOR).is_err();
            self.unreleased.extend(ttys.into_iter().filter(fails));
        }
    }

    /// Saves and paints the tab, where that is ours to do. Returns where its status came from if it did.
    fn reconcile(&mut self, tty: &Tty, write: Write) -> Option<RecordSource> {
        let (engine, followed) = (&self.engine, self.tabs.get_mut(tty)?);
        let session = &followed.session;
        let is_invited = || {
            !engine.manifest.connections.is_empty()
                || (self.kind == SupervisorKind::Watch && !engine.store.was_uninstalled())
        };
        // A tab of which nothing is known stays white until backfill.
        let has_news = session.record.is_some()
            || write == Write::Repaint
            || session.facts.observed(clock::now().ms).evidence != Evidence::Nothing;
        let mut painted = None;
        if self.job.is_some() && !session.is_ambiguous() && has_news && (session.has_called() || is_invited()) {
            followed.is_behind = true;
            if let Ok(mut locked) = LockedTab::open(engine, &followed.tab, Timeouts::SUPERVISOR) {
                self.copies.restore(engine, &mut locked.session);
                let source = locked.session.source;
                locked.is_call = false;
                locked.session.facts.take_suffix(&session.facts);
                // Uninstalling may have given the tab back while we waited for its lock, or a later release written it.
                if !locked.session.is_ambiguous() && (locked.session.has_called() || !engine.store.was_uninstalled()) {
                    painted = locked.commit(write, clock::now()).ok().map(|_| source);
                    followed.is_behind = painted.is_none()
                        || locked.session.record.as_ref().is_none_or(|record| record.render_status != APPLIED);
                }
                followed.session = locked.session;
                followed.rewrites.follow(&followed.session);
            }
        }
        self.copies.keep(&followed.session);
        let now_ms = clock::now().ms;
        let listed = followed.session.listed().iter();
        let all: Vec<_> = listed.map(|its| (its.shown(engine, now_ms), its.facts.is_in_sight())).collect();
        let observed = &all[0].0.observed;
        followed.is_unseen = followed.session.record.is_some()
            && all.iter().any(|(shown, is_in_sight)| shown.group == Group::Finished && *is_in_sight);
        // All such dialogs are checked on one beat, so that one look at the process table serves them all.
        let next_look = awaits_silent_approval(&followed.tab.owner, observed.activity)
            .then(|| (now_ms / APPROVAL_CHECK_MS + 1) * APPROVAL_CHECK_MS);
        (followed.recheck_ms, followed.activity) =
            (all.iter().filter_map(|(shown, _)| shown.recheck_ms()).chain(next_look).min(), observed.activity);
        painted
    }

    fn finish_backfill(&mut self, heartbeat: Heartbeat) {
        self.schedule.backfill = Instant::now() + self.engine.config.backfill.seconds.duration();
        if self.job.is_some() {
            self.engine.store.remove_ended_asides();
            self.engine.store.remove_ended_daemon_records();
        }
        if self.is_in_charge() {
            heartbeat.write(&self.engine);
        }
    }
}
