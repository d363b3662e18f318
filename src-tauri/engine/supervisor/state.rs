//! The supervisor's picture of every tab, and what the loop asks of it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::changes::{SettingsFiles, Signature};
use super::continuer::Continuer;
use super::front_tab::{FrontTab, FrontTabPoller};
use super::meters::Meters;
use super::record_copies::RecordCopies;
use super::reporter::Reporter;
use super::roster::Roster;
use super::slots::Slots;
use super::tick::Schedule;
use super::titles::Rewrites;
use super::{SupervisorKind, Update};
use crate::files::Lock;
use crate::inbox;
use crate::owners::Tab;
use crate::process::{Process, Tty};
use crate::sessions::Session;
use crate::status::{Activity, FarState};
use crate::views::{self, Board, Offer, Tile};
use crate::{Engine, Result, clock};

pub(super) struct Followed {
    pub tab: Tab,
    pub session: Session,
    /// There is one for each session that it lists.
    pub tiles: Vec<Arc<Tile>>,
    pub state_file: Signature,
    pub title_file: Option<PathBuf>,
    pub rewrites: Rewrites,
    /// When the same facts will give another answer.
    pub recheck_ms: Option<i64>,
    pub activity: Activity,
    /// Whether a visit would mark a finished turn seen.
    pub is_unseen: bool,
    /// A lock or a terminal was busy, or the disk full, so the next tick tries again.
    pub is_behind: bool,
}

pub(super) struct Supervisor {
    pub kind: SupervisorKind,
    pub engine: Arc<Engine>,
    pub settings: SettingsFiles,
    /// These may be links into someone's dotfiles, which a watch on their folder would not follow.
    pub hook_files: Vec<(PathBuf, Signature)>,
    /// Only the supervisor that holds this lock writes and paints.
    pub job: Option<Lock>,
    /// It comes and goes with the job.
    pub inbox: Option<inbox::Server>,
    /// Our agents on terminals, the suspended ones too.
    pub agents: Vec<Process>,
    pub tabs: BTreeMap<Tty, Followed>,
    pub tabless: Vec<Session>,
    pub copies: RecordCopies,
    /// Tabs whose reset did not get through.
    pub unreleased: BTreeSet<Tty>,
    pub roster: Roster,
    /// It is false while a name could not be claimed.
    pub are_told_apart: bool,
    pub slots: Slots,
    pub meters: Meters,
    pub offer: Option<Offer>,
    /// Why hooks cannot save their events.
    pub unwritable: Option<String>,
    pub poller: FrontTabPoller,
    /// The tab that the last board showed in front.
    pub front: FrontTab,
    pub continuer: Continuer,
    pub reporter: Reporter,
    pub schedule: Schedule,
}

pub(super) fn load_engine(kind: SupervisorKind) -> Result<Arc<Engine>> {
    let engine = Engine::load()?;
    engine.keep_config();
    Ok(Arc::new(if kind == SupervisorKind::App { engine.in_app() } else { engine.long_running() }))
}

impl Supervisor {
    pub fn new(kind: SupervisorKind, poller: FrontTabPoller) -> Result<Self> {
        Ok(Self {
            kind,
            engine: load_engine(kind)?,
            settings: SettingsFiles::default(),
            hook_files: Vec::new(),
            job: None,
            inbox: None,
            agents: Vec::new(),
            tabs: BTreeMap::new(),
            tabless: Vec::new(),
            copies: RecordCopies::default(),
            unreleased: BTreeSet::new(),
            roster: Roster::default(),
            are_told_apart: false,
            slots: Slots::default(),
            meters: Meters::default(),
            offer: None,
            unwritable: None,
            poller,
            front: FrontTab::default(),
            continuer: Continuer::default(),
            reporter: Reporter::default(),
            schedule: Schedule::starting_now(),
        })
    }

    /// The same list as [`crate::sessions::awake`], kept up to date instead of read anew.
    pub fn sessions(&self) -> impl Iterator<Item = &Session> {
        let in_tabs = self.tabs.values().map(|tab| &tab.session);
        in_tabs.filter(|session| !session.facts.is_closed()).chain(&self.tabless)
    }

    /// Whether it has the jobs that only one supervisor may have.
    pub fn is_in_charge(&self) -> bool {
        self.job.is_some() && self.kind != SupervisorKind::Uplink
    }

    fn far_states(&self) -> Vec<(Tab, FarState)> {
        let state = |session @ Session { facts, .. }: &Session| {
            let (agent, context) = (session.owner.agent, facts.context(&session.usage()));
            let state = FarState::of(facts, session.key(), agent.name(), context, clock::now().ms);
            Some((session.tab().filter(|_| !agent.is_remote())?, state))
        };
        let mut sessions: Vec<_> = self.sessions().collect();
        sessions.sort_by_cached_key(|session| session.shown(&self.engine, clock::now().ms).urgency());
        sessions.into_iter().filter_map(state).collect()
    }

    /// Only the tabs in `reread` can have a new row. Any tab can have a new tile if the sessions were `rearranged`.
    pub fn update(&mut self, reread: &BTreeSet<Tty>, is_rearranged: bool) -> Update {
        let (engine, slots, now_ms) = (&self.engine, &self.slots, clock::now().ms);
        let draw = |session: &Session| Some(views::tile(engine, slots.of(&session.key())?, session, now_ms));
        let redraw = |tab: &mut Followed| {
            let listed = if tab.session.facts.is_closed() { &[] } else { tab.session.listed() };
            tab.tiles = listed.iter().filter_map(draw).collect();
        };
        if is_rearranged {
            self.tabs.values_mut().for_each(redraw);
        } else {
            reread.iter().for_each(|tty| self.tabs.get_mut(tty).into_iter().for_each(redraw));
        }
        let in_tabs = self.tabs.values().flat_map(|tab| tab.tiles.iter().cloned().zip(tab.session.listed()));
        let tabless = self.tabless.iter().filter_map(|session| Some((draw(session)?, session)));
        let board = views::board(engine, in_tabs.chain(tabless).collect(), &self.meters.accounts, now_ms);
        self.front = self.poller.front();
        let front = self.front.last.as_ref().and_then(|tty| Some(self.tabs.get(tty)?.session.in_sight().key()));
        let board = Board {
            offer: self.offer.clone(),
            front,
            is_in_front: self.front.is_still_there,
            problem: self.unwritable.clone().or(board.problem),
            ..board
        };
        let present = is_rearranged.then(|| self.sessions().map(Session::key).collect());
        let in_tabs = reread.iter().filter_map(|tty| self.tabs.get(tty)).map(|tab| &tab.session);
        let read = in_tabs.filter(|session| !session.facts.is_closed()).chain(&self.tabless);
        let runs_command = self.is_in_charge();
        let changed = self.reporter.report(&self.engine, read, present, runs_command);
        let far_states = if self.kind == SupervisorKind::Uplink { self.far_states() } else { Vec::new() };
        Update { engine: self.engine.clone(), board, changed, is_rearranged, far_states }
    }

    /// How long the loop may sleep if nothing happens.
    pub fn rest(&self) -> Duration {
        let rewrites = self.tabs.values().filter_map(|tab| tab.rewrites.due);
        let scheduled = rewrites.fold(self.schedule.tick.min(self.schedule.backfill), Instant::min);
        let until_scheduled = scheduled.saturating_duration_since(Instant::now());
        let until = |ms: i64| Duration::from_millis((ms - clock::now().ms).max(1) as u64);
        self.tabs.values().filter_map(|tab| tab.recheck_ms).map(until).fold(until_scheduled, Duration::min)
    }
}
