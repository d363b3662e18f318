//! The supervisor's picture of every tab, and one pass of keeping it true.

mod tick;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::changes::{Files, SettingsFiles, Signature, signature};
use super::lookout::{Interest, Lookout};
use super::reporter::Reporter;
use super::slots::Slots;
use super::{SupervisorKind, Update, Work};
use crate::files::{self, Lock};
use crate::install;
use crate::owners::Tab;
use crate::process::{Process, ProcessId, Tty};
use crate::status::{Activity, Evidence, Group};
use crate::store::{APPLIED, DaemonRecord};
use crate::tabs::{
    APPROVAL_CHECK_MS, Board, Heartbeat, Memory, Offer, Session, Source, Tabless, Timeouts, Write,
    awaits_silent_approval, tell_apart,
};
use crate::{Engine, Result, clock};
use tick::{CALM_AFTER, CALM_TICK, TICK};

struct Followed {
    session: Session,
    state_file: Signature,
    /// When the same facts will give another answer.
    recheck_ms: Option<i64>,
    activity: Activity,
    is_unseen: bool,
    /// A lock or a terminal was busy, or the disk full, so the next tick tries again.
    is_behind: bool,
}

pub struct Desk {
    host: SupervisorKind,
    engine: Arc<Engine>,
    settings: SettingsFiles,
    hook_files: Files,
    job: Option<Lock>,
    /// Our agents on terminals, the suspended ones too.
    agents: Vec<Process>,
    tabs: BTreeMap<Tty, Followed>,
    memory: Memory,
    /// Tabs whose reset did not get through.
    unreleased: BTreeSet<Tty>,
    tabless: Vec<Tabless>,
    slots: Slots<String>,
    offer: Option<Offer>,
    /// Why hooks cannot save their events.
    unwritable: Option<String>,
    lookout: Lookout,
    /// As the last board had it.
    front: Option<Tty>,
    reporter: Reporter,
    next_tick: Instant,
    is_odd_tick: bool,
    calm_from: Instant,
    next_backfill: Instant,
    last_pass_ms: i64,
}

fn load_engine(host: SupervisorKind) -> Result<Arc<Engine>> {
    let engine = Engine::load()?;
    engine.keep_config();
    Ok(Arc::new(if host == SupervisorKind::App { engine.in_app() } else { engine }))
}

impl Desk {
    pub fn new(host: SupervisorKind, interest: Arc<Interest>) -> Result<Self> {
        let engine = load_engine(host)?;
        let now = Instant::now();
        let (settings, hook_files, agents, tabs, unreleased, tabless, slots) = Default::default();
        Ok(Self {
            host,
            engine,
            settings,
            job: None,
            agents,
            tabs,
            unreleased,
            slots,
            hook_files,
            tabless,
            offer: None,
            unwritable: None,
            lookout: Lookout::new(interest),
            front: None,
            reporter: Reporter::default(),
            next_tick: now,
            is_odd_tick: false,
            calm_from: now + CALM_AFTER,
            next_backfill: now,
            last_pass_ms: 0,
            memory: Memory::default(),
        })
    }

    /// Returns nothing if nothing can have changed.
    pub fn pass(&mut self, work: &Work) -> Option<Update> {
        let mut stale = BTreeSet::new();
        let (mut survey, mut guests_changed) = self.sort_changes(work, &mut stale);
        if work.survey || !work.changed_files.is_empty() {
            self.calm_from = Instant::now() + CALM_AFTER;
            self.next_tick = self.next_tick.min(Instant::now() + TICK);
        }
        if self.next_tick <= Instant::now() {
            guests_changed |= !self.tabless.is_empty();
            self.next_tick = Instant::now() + if self.is_calm() { CALM_TICK } else { TICK };
            survey |= self.tick(&mut stale);
        }
        let now_ms = clock::now().ms;
        // A clock that was set back has put off every recheck.
        survey |= now_ms < std::mem::replace(&mut self.last_pass_ms, now_ms);
        stale.extend(
            self.tabs
                .iter()
                .filter(|(_, tab)| tab.recheck_ms.is_some_and(|ms| ms <= now_ms))
                .map(|(tty, _)| tty.clone()),
        );
        let backfill = self.next_backfill <= Instant::now();
        if !(survey || backfill) {
            if stale.is_empty() && !guests_changed && self.front == self.lookout.front() {
                self.start_tinting(false);
                return None;
            }
            survey = !self.reread(&stale);
        }
        if survey || backfill {
            self.survey();
            stale = self.tabs.keys().cloned().collect();
        }
        if survey || backfill || guests_changed || !self.tabless.is_empty() {
            self.tabless = self.engine.tabless(self.tabs.values().map(|tab| &tab.session));
        }
        stale.extend(self.rename());
        let mut heartbeat = Heartbeat::default();
        for tty in &stale {
            heartbeat.count(self.reconcile(tty, if backfill { Write::Repaint } else { Write::Observation }));
        }
        if backfill {
            self.next_backfill = Instant::now() + self.engine.config.backfill.seconds.duration();
            if self.job.is_some() {
                self.engine.store.remove_ended_asides();
                self.engine.store.remove_ended_guests();
                self.engine.write_heartbeat(heartbeat);
            }
        }
        if backfill || self.unwritable.is_some() || self.tabs.values().any(|tab| tab.is_behind) {
            self.unwritable = self.engine.store.try_writing().err().map(|error| format!("Dots may be behind: {error}"));
        }
        self.start_tinting(backfill);
        self.seat();
        Some(self.update(&stale))
    }

    /// Marks the tabs whose files changed. Returns whether a survey is needed, and whether a guest has changed.
    fn sort_changes(&self, work: &Work, stale: &mut BTreeSet<Tty>) -> (bool, bool) {
        let (mut survey, mut guests_changed) = (work.survey, false);
        let is_called = |path: &Option<PathBuf>, name: &str| path.as_ref().is_some_and(|path| path.ends_with(name));
        let is_guest = |name: &str| {
            DaemonRecord::is_file_name(name) || self.tabless.iter().any(|tabless| is_called(&tabless.state_file, name))
        };
        for name in &work.changed_files {
            let is_its_file = |(tty, tab): &(&Tty, &Followed)| {
                *name == *tty.file_name("json") || is_called(&tab.session.state_file, name)
            };
            match self.tabs.iter().find(is_its_file) {
                Some((tty, _)) => drop(stale.insert(tty.clone())),
                None if is_guest(name) => guests_changed = true,
                // A record, or what an agent makes as it starts.
                None => survey |= name.ends_with(".json") || name.ends_with(".lock"),
            }
        }
        (survey, guests_changed)
    }

    fn read(&self, tab: &Tab) -> Followed {
        let known = self.tabs.get(&tab.tty).filter(|known| known.session.tab.owner.process.id == tab.owner.process.id);
        let state_file = known.and_then(|known| signature(known.session.state_file.as_ref()?));
        let mut session = self.engine.session(tab, "");
        self.memory.restore(&self.engine, &mut session);
        // With no record to remember it, a half-written file would otherwise blank the dot.
        if let Some(report) =
            known.and_then(|known| known.session.facts.report()).filter(|_| session.facts.report().is_none())
        {
            session.facts.read(report.clone());
        }
        Followed {
            session,
            state_file,
            recheck_ms: None,
            activity: Activity::Unknown,
            is_unseen: false,
            is_behind: false,
        }
    }

    /// Returns false if one of the tabs has changed hands.
    fn reread(&mut self, ttys: &BTreeSet<Tty>) -> bool {
        for tty in ttys {
            let Some(known) = self.tabs.get(tty) else { continue };
            let followed = self.read(&known.session.tab);
            if followed.session.usurper.is_some() || !followed.session.tab.is_still_owned() {
                return false;
            }
            self.tabs.insert(tty.clone(), followed);
        }
        true
    }

    fn survey(&mut self) {
        let engine = self.engine.clone();
        let agents = engine.owners().agents();
        self.agents = agents.iter().map(|running| running.process.clone()).collect();
        self.memory.forget_all_but(&self.agents);
        let tabs = engine.owners().settle(agents.clone());
        let owns_record = |tty: &Tty| {
            self.tabs.get(tty).is_some_and(|known| {
                known.session.record.is_some()
                    && tabs.iter().any(|tab| tab.owner.process.id == known.session.tab.owner.process.id)
            })
        };
        self.release(engine.store.ttys().into_iter().filter(|tty| !owns_record(tty)).collect());
        self.tabs = tabs.iter().map(|tab| (tab.tty.clone(), self.read(tab))).collect();
        self.unreleased.retain(|tty| self.tabs.get(tty).is_none_or(|tab| tab.session.record.is_none()));

        self.offer = install::offer(&engine, &agents);
    }

    fn seat(&mut self) {
        let mut owners: Vec<_> = self.sessions().map(|session| session.tab.owner.process.id).collect();
        // A suspended agent keeps its place for when it returns.
        owners.extend(
            self.agents
                .iter()
                .filter(|process| process.suspended && self.slots.of(&process.id.to_string()).is_some())
                .map(|process| process.id),
        );
        owners.sort();
        let keys: Vec<_> = owners
            .iter()
            .map(ProcessId::to_string)
            .chain(self.tabless.iter().map(|tabless| tabless.view().key()))
            .collect();
        self.slots.seat(&keys);
    }

    fn sessions(&self) -> impl Iterator<Item = &Session> + Clone {
        self.tabs.values().map(|tab| &tab.session).filter(|session| !session.facts.is_closed())
    }

    fn release(&mut self, ttys: BTreeSet<Tty>) {
        if self.job.is_some() {
            self.unreleased.extend(
                ttys.into_iter().filter(|tty| self.engine.release_if_vacant(tty, Timeouts::SUPERVISOR).is_err()),
            );
        }
    }

    /// Returns the tabs whose name changed.
    fn rename(&mut self) -> Vec<Tty> {
        let before: Vec<_> = self.tabs.values().map(|tab| tab.session.facts.name_suffix.clone()).collect();
        tell_apart(self.tabs.values_mut().map(|tab| &mut tab.session));
        self.tabs
            .iter()
            .zip(before)
            .filter(|((_, tab), before)| tab.session.facts.name_suffix != *before)
            .map(|((tty, _), _)| tty.clone())
            .collect()
    }

    /// Saves and paints the tab, where that is ours to do. Returns where its status came from if it did.
    fn reconcile(&mut self, tty: &Tty, write: Write) -> Option<Source> {
        let (engine, followed) = (&self.engine, self.tabs.get_mut(tty)?);
        let session = &followed.session;
        let is_invited = || {
            !engine.manifest.connections.is_empty()
                || (self.host == SupervisorKind::Watch && !install::was_uninstalled(engine))
        };
        // A tab of which nothing is known stays white until backfill.
        let has_news = session.record.is_some()
            || write == Write::Repaint
            || session.facts.observed(clock::now().ms).evidence != Evidence::Nothing;
        let mut painted = None;
        if self.job.is_some() && !session.is_ambiguous() && has_news && (session.has_called() || is_invited()) {
            followed.is_behind = true;
            if let Ok(mut open) = engine.open(&session.tab, Timeouts::SUPERVISOR) {
                self.memory.restore(engine, &mut open.session);
                let source = open.session.source;
                open.is_call = false;
                open.session.facts.name_suffix.clone_from(&session.facts.name_suffix);
                // Uninstalling may have given the tab back while we waited for its lock, or a later release written it.
                if !open.session.is_ambiguous() && (open.session.has_called() || !install::was_uninstalled(engine)) {
                    painted = open.commit(write, clock::now()).ok().map(|_| source);
                    followed.is_behind = painted.is_none()
                        || open.session.record.as_ref().is_none_or(|record| record.render_status != APPLIED);
                }
                followed.session = open.session;
            }
        }
        self.memory.keep(&followed.session);
        let now_ms = clock::now().ms;
        let shown = followed.session.shown(engine, now_ms);
        let observed = &shown.observed;
        followed.is_unseen = shown.group == Group::Finished && followed.session.record.is_some();
        // On a shared beat, so that one look at the process table serves every such dialog.
        let next_look = awaits_silent_approval(&followed.session.tab.owner, observed.activity)
            .then(|| (now_ms / APPROVAL_CHECK_MS + 1) * APPROVAL_CHECK_MS);
        (followed.recheck_ms, followed.activity) =
            (shown.recheck_ms().into_iter().chain(next_look).min(), observed.activity);
        painted
    }

    /// On a thread of its own, so that a hung tmux delays no dot.
    fn start_tinting(&self, heal: bool) {
        for server in self.engine.take_untinted() {
            let engine = self.engine.clone();
            std::thread::spawn(move || engine.tint_all(&[server], heal));
        }
    }

    pub fn update(&mut self, reread: &BTreeSet<Tty>) -> Update {
        self.front = self.lookout.front();
        let mut reporter = std::mem::take(&mut self.reporter);
        let views = || self.sessions().map(Session::view).chain(self.tabless.iter().map(Tabless::view));
        let seated = views().filter_map(|view| Some((self.slots.of(&view.key())?, view)));
        let front = self.front.as_ref().and_then(|tty| Some(self.tabs.get(tty)?.session.view().key()));
        let board = self.engine.board(seated, clock::now().ms);
        let board =
            Board { offer: self.offer.clone(), front, problem: self.unwritable.clone().or(board.problem), ..board };
        let changed = reporter.report(&self.engine, views(), reread, self.job.is_some());
        self.reporter = reporter;
        Update { engine: self.engine.clone(), board, changed }
    }

    pub fn processes(&self) -> BTreeSet<ProcessId> {
        let hosts = self
            .sessions()
            .filter_map(|session| session.host)
            .chain(self.tabless.iter().map(|tabless| tabless.host.process.id));
        self.agents.iter().map(|process| process.id).chain(hosts).collect()
    }

    /// The folders in which a change means that a dot may have changed.
    pub fn folders(&self) -> BTreeSet<PathBuf> {
        let launches = crate::agents::ALL.iter().flat_map(|&agent| {
            install::known_folders(&self.engine, agent).into_iter().filter_map(|folder| agent.launch_folder(&folder))
        });
        let states =
            self.tabs.values().filter_map(|tab| Some(files::folder_of(tab.session.state_file.as_ref()?).to_owned()));
        launches.chain(states).chain([self.engine.store.tabs_folder(), self.engine.store.guests_folder()]).collect()
    }

    /// How long the loop may sleep if nothing happens.
    pub fn rest(&self) -> Duration {
        let recheck = self
            .tabs
            .values()
            .filter_map(|tab| tab.recheck_ms)
            .min()
            .map(|ms| Duration::from_millis((ms - clock::now().ms).max(1) as u64));
        self.next_tick
            .min(self.next_backfill)
            .saturating_duration_since(Instant::now())
            .min(recheck.unwrap_or(CALM_TICK))
    }
}
