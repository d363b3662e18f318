//! The supervisor's picture of every tab, and one pass of keeping it true.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use super::slots::Slots;
use super::{Host, Work};
use crate::files::{self, Lock};
use crate::install::{self, Manifest};
use crate::process::{Process, ProcessId, Tab, Tty};
use crate::status::{Activity, Evidence};
use crate::store::APPLIED;
use crate::tabs::{Board, Heartbeat, Patience, Session, Source, Write, tell_apart};
use crate::{Engine, Result, clock};

/// For what no event announces: Ctrl-Z and `fg`, a changed config, a free supervisor's lock.
const TICK: Duration = Duration::from_secs(1);
const LOCK_NAME: &str = "supervisor.lock";

/// Enough of a file to notice that it changed.
type Signature = Option<(SystemTime, u64)>;

fn signature(path: &Path) -> Signature {
    path.metadata().ok().and_then(|about| Some((about.modified().ok()?, about.len())))
}

struct Followed {
    session: Session,
    state_file: Signature,
    /// When the same facts will give another answer.
    recheck_ms: Option<i64>,
    activity: Activity,
    /// A lock or a terminal was busy, so the next tick tries again.
    is_behind: bool,
}

pub struct Desk {
    host: Host,
    engine: Arc<Engine>,
    settings: [Signature; 2],
    job: Option<Lock>,
    /// Our agents on terminals, the suspended ones too.
    agents: Vec<Process>,
    tabs: BTreeMap<Tty, Followed>,
    /// Tabs whose reset did not get through.
    unreleased: BTreeSet<Tty>,
    slots: Slots<ProcessId>,
    unconnected: Option<Vec<String>>,
    next_tick: Instant,
    next_backfill: Instant,
}

fn load_engine(host: Host) -> Result<Arc<Engine>> {
    let engine = Engine::load()?;
    Ok(Arc::new(if host == Host::App { engine.in_app() } else { engine }))
}

impl Desk {
    pub fn new(host: Host) -> Result<Self> {
        let engine = load_engine(host)?;
        let now = Instant::now();
        let (settings, agents, tabs, unreleased, slots) = Default::default();
        Ok(Self {
            host,
            engine,
            settings,
            job: None,
            agents,
            tabs,
            unreleased,
            slots,
            unconnected: None,
            next_tick: now,
            next_backfill: now,
        })
    }

    /// Returns the board, unless it cannot have changed.
    pub fn pass(&mut self, work: &Work) -> Option<Board> {
        let mut stale = BTreeSet::new();
        let mut survey = work.survey | self.sort_changes(work, &mut stale);
        if self.next_tick <= Instant::now() {
            self.next_tick = Instant::now() + TICK;
            survey |= self.tick(&mut stale);
        }
        let now_ms = clock::now().ms;
        stale.extend(
            self.tabs
                .iter()
                .filter(|(_, tab)| tab.recheck_ms.is_some_and(|ms| ms <= now_ms))
                .map(|(tty, _)| tty.clone()),
        );
        let backfill = self.next_backfill <= Instant::now();
        if !(survey || backfill) {
            if stale.is_empty() {
                self.start_tinting(false);
                return None;
            }
            survey = !self.reread(&stale);
        }
        if survey || backfill {
            self.survey();
            stale = self.tabs.keys().cloned().collect();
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
                self.engine.write_heartbeat(heartbeat);
            }
        }
        self.start_tinting(backfill);
        Some(self.board())
    }

    /// Marks the tabs whose files changed. Returns whether a file hints at an agent that we do not know.
    fn sort_changes(&self, work: &Work, stale: &mut BTreeSet<Tty>) -> bool {
        let mut is_any_unknown = false;
        for name in &work.changed_files {
            let is_its_file = |(tty, tab): &(&Tty, &Followed)| {
                *name == *tty.file_name("json")
                    || tab.session.state_file.as_ref().and_then(|path| path.file_name()) == Some(name)
            };
            match self.tabs.iter().find(is_its_file) {
                Some((tty, _)) => drop(stale.insert(tty.clone())),
                None => is_any_unknown |= name.as_encoded_bytes().ends_with(b".json"),
            }
        }
        is_any_unknown
    }

    /// Returns whether a survey is needed.
    fn tick(&mut self, stale: &mut BTreeSet<Tty>) -> bool {
        let settings =
            [self.engine.paths.config_file(), Manifest::path(&self.engine.paths.home)].map(|path| signature(&path));
        let reconfigured = std::mem::replace(&mut self.settings, settings) != settings;
        if reconfigured && let Ok(engine) = load_engine(self.host) {
            self.engine = engine;
            self.next_backfill = Instant::now();
        }
        let lock_path = self.engine.store.lock_path(LOCK_NAME);
        if !self.job.as_ref().is_some_and(|job| job.guards(&lock_path)) {
            self.job = Lock::take(&lock_path, Duration::ZERO).ok().flatten();
            if self.job.is_some() {
                self.next_backfill = Instant::now();
            }
        }
        // macOS does not report appends to a file that is held open, and any watch can be lost.
        let may_change = |tab: &Followed| tab.activity == Activity::Working || tab.activity.is_dialog();
        let has_changed =
            |tab: &Followed| tab.session.state_file.as_deref().is_some_and(|path| signature(path) != tab.state_file);
        stale.extend(
            self.tabs
                .iter()
                .filter(|(_, tab)| tab.is_behind || (may_change(tab) && has_changed(tab)))
                .map(|(tty, _)| tty.clone()),
        );
        let unreleased = std::mem::take(&mut self.unreleased);
        self.release(unreleased);
        let is_as_it_was = |then: &Process| {
            then.id.alive().is_some_and(|now| {
                (now.suspended, now.foreground, &now.tty) == (then.suspended, then.foreground, &then.tty)
            })
        };
        !self.agents.iter().all(is_as_it_was)
    }

    fn read(&self, tab: &Tab) -> Followed {
        let known = self.tabs.get(&tab.tty).filter(|known| known.session.tab.owner.process.id == tab.owner.process.id);
        let state_file = known.and_then(|known| signature(known.session.state_file.as_ref()?));
        let mut session = self.engine.session(tab, "");
        // With no record to remember it, a half-written file would otherwise blank the dot.
        if let Some(report) =
            known.and_then(|known| known.session.facts.report()).filter(|_| session.facts.report().is_none())
        {
            session.facts.read(report.clone());
        }
        Followed { session, state_file, recheck_ms: None, activity: Activity::Unknown, is_behind: false }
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
        let agents = engine.survey().agents_in(None);
        self.agents = agents.iter().map(|running| running.process.clone()).collect();
        let tabs = engine.survey().settle(agents.clone());
        let owns_record = |tty: &Tty| {
            self.tabs.get(tty).is_some_and(|known| {
                known.session.record.is_some()
                    && tabs.iter().any(|tab| tab.owner.process.id == known.session.tab.owner.process.id)
            })
        };
        self.release(engine.store.ttys().into_iter().filter(|tty| !owns_record(tty)).collect());
        self.tabs = tabs.iter().map(|tab| (tab.tty.clone(), self.read(tab))).collect();
        self.unreleased.retain(|tty| self.tabs.get(tty).is_none_or(|tab| tab.session.record.is_none()));

        // A suspended agent keeps its place for when it returns.
        let suspended = self.agents.iter().filter(|process| process.suspended && self.slots.of(&process.id).is_some());
        let mut seated: Vec<_> =
            suspended.chain(tabs.iter().map(|tab| &tab.owner.process)).map(|process| process.id).collect();
        seated.sort();
        self.slots.seat(&seated);
        let names = || install::found(&engine, &agents).iter().map(|agent| agent.display_name().to_owned()).collect();
        self.unconnected = engine.manifest.connections.is_empty().then(names);
    }

    fn release(&mut self, ttys: BTreeSet<Tty>) {
        if self.job.is_some() {
            self.unreleased.extend(
                ttys.into_iter().filter(|tty| self.engine.release_if_vacant(tty, Patience::SUPERVISOR).is_err()),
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
            !engine.manifest.connections.is_empty() || (self.host == Host::Watch && !install::was_uninstalled(engine))
        };
        // A tab of which nothing is known stays white until backfill.
        let has_news = session.record.is_some()
            || write == Write::Repaint
            || session.facts.observed(clock::now().ms).evidence != Evidence::Nothing;
        let mut painted = None;
        if self.job.is_some() && !session.is_ambiguous() && has_news && (session.has_called() || is_invited()) {
            followed.is_behind = true;
            if let Ok(mut open) = engine.open(&session.tab, Patience::SUPERVISOR) {
                let source = open.session.source;
                open.is_call = false;
                open.session.facts.name_suffix.clone_from(&session.facts.name_suffix);
                // Uninstalling may have given the tab back while we waited for its lock.
                if open.session.has_called() || !install::was_uninstalled(engine) {
                    painted = open.commit(write, clock::now()).ok().map(|_| source);
                    followed.is_behind =
                        open.session.record.as_ref().is_none_or(|record| record.render_status != APPLIED);
                }
                followed.session = open.session;
            }
        }
        let observed = followed.session.facts.observed(clock::now().ms);
        (followed.recheck_ms, followed.activity) = (observed.recheck_ms, observed.activity);
        painted
    }

    /// On a thread of its own, so that a hung tmux delays no dot.
    fn start_tinting(&self, heal: bool) {
        for server in self.engine.take_untinted() {
            let engine = self.engine.clone();
            std::thread::spawn(move || engine.tint_all(&[server], heal));
        }
    }

    fn board(&self) -> Board {
        let seated = self
            .tabs
            .values()
            .filter_map(|tab| Some((self.slots.of(&tab.session.tab.owner.process.id)?, &tab.session)));
        Board { unconnected: self.unconnected.clone(), ..self.engine.board(seated, clock::now().ms) }
    }

    pub fn processes(&self) -> BTreeSet<ProcessId> {
        self.agents.iter().map(|process| process.id).collect()
    }

    /// The folders in which a change means that a dot may have changed.
    pub fn folders(&self) -> BTreeSet<PathBuf> {
        let launches = crate::agents::ALL.iter().flat_map(|&agent| {
            install::known_folders(&self.engine, agent).into_iter().filter_map(|folder| agent.launch_folder(&folder))
        });
        let states =
            self.tabs.values().filter_map(|tab| Some(files::folder_of(tab.session.state_file.as_ref()?).to_owned()));
        launches.chain(states).chain([self.engine.store.folder.clone()]).collect()
    }

    /// How long the loop may sleep if nothing happens.
    pub fn rest(&self) -> Duration {
        let recheck = self
            .tabs
            .values()
            .filter_map(|tab| tab.recheck_ms)
            .min()
            .map(|ms| Duration::from_millis((ms - clock::now().ms).max(1) as u64));
        self.next_tick.min(self.next_backfill).saturating_duration_since(Instant::now()).min(recheck.unwrap_or(TICK))
    }
}
