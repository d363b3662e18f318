//! Asks the terminals which tab is in front, but only while something depends on the answer.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio::sync::mpsc::UnboundedSender;

use super::Wake;
use crate::owners::Tab;
use crate::process::Tty;
use crate::{Engine, attention, clock};

/// A terminal has acted on a key or a click within this time.
const SETTLING: Duration = Duration::from_millis(500);
/// Where nothing tells of keys and clicks, the terminals are asked no more often than this.
const BLIND_PAUSE: Duration = Duration::from_secs(5);

/// A served page that has not asked for this long is closed or hidden.
const PAGE_PAUSE: Duration = Duration::from_secs(4);

#[derive(Default)]
pub struct UserActivity {
    /// Where no dots show, nobody would see a ring.
    pub sees_dots: bool,
    /// The last key or click was this long ago, if the system tells.
    pub idle_for: Option<Duration>,
}

/// What a host can turn on while the loop runs.
#[derive(Default)]
pub struct Interest {
    /// The board should say which tab is in front, whatever it costs.
    pub follows_front: AtomicBool,
    /// With this the board says so too, but nobody is asked while the user is away.
    pub user_activity: OnceLock<Box<dyn Fn() -> UserActivity + Send + Sync>>,
    page_asked_at: Mutex<Option<Instant>>,
    pub(super) urged: Notify,
}

impl Interest {
    /// The supervisor looks at what is in front now, and not at its next tick.
    pub fn urge(&self) {
        self.urged.notify_one();
    }

    /// A served page shows the tab in front. It cannot say when it closes, so this holds only for a while.
    pub fn note_page(&self) {
        if self.page_asked_at.lock().replace(Instant::now()).is_none_or(|before| before.elapsed() > PAGE_PAUSE) {
            self.urge();
        }
    }

    fn has_page(&self) -> bool {
        self.page_asked_at.lock().is_some_and(|at| at.elapsed() <= PAGE_PAUSE)
    }
}

#[derive(Clone, Default, PartialEq)]
pub struct FrontTab {
    /// The last of our tabs that was in front. It stays while the user is elsewhere, as in the panel.
    pub last: Option<Tty>,
    pub is_still_there: bool,
}

pub struct FrontTabPoller {
    interest: Arc<Interest>,
    wakes: UnboundedSender<Wake>,
    front: Arc<Mutex<FrontTab>>,
    /// When the terminals were last asked about every tab, and how many that were.
    asked_all: Option<(Instant, usize)>,
    /// When they were last asked about any, and which were unseen then.
    asked_unseen: Option<(Instant, Vec<Tty>)>,
    is_user_about: bool,
    asking: Option<JoinHandle<()>>,
}

impl FrontTabPoller {
    pub(super) fn new(interest: Arc<Interest>, wakes: UnboundedSender<Wake>) -> Self {
        Self {
            interest,
            wakes,
            front: Arc::default(),
            asked_all: None,
            asked_unseen: None,
            is_user_about: false,
            asking: None,
        }
    }

    pub fn follows_front(&self) -> bool {
        self.is_user_about || self.interest.follows_front.load(Ordering::Relaxed)
    }

    /// The next poll asks, whether or not the user has touched anything.
    pub fn forget_asking(&mut self) {
        (self.asked_all, self.asked_unseen) = (None, None);
    }

    pub fn front(&self) -> FrontTab {
        self.front.lock().clone()
    }

    /// Each tab comes with whether a visit would mark it seen. It asks on a thread, one question at a time.
    pub fn poll<'a>(&mut self, engine: &Arc<Engine>, tabs: impl ExactSizeIterator<Item = (&'a Tab, bool)>) {
        let count = tabs.len();
        let since_asked = self.asked_all.filter(|(_, then)| *then == count).map(|(at, _)| at.elapsed());
        let user = self.interest.user_activity.get().map(|activity| activity()).unwrap_or_default();
        let has_acted = |since: Duration| user.idle_for.map(|idle| idle < since + SETTLING);
        // One who has touched nothing is in the same tab, unless they work here from another machine.
        let is_surely_there = |since: Duration| has_acted(since) == Some(false) && since < BLIND_PAUSE;
        self.is_user_about = user.sees_dots
            && since_asked.is_none_or(|since| has_acted(since).unwrap_or(since > BLIND_PAUSE))
            || self.interest.has_page() && !since_asked.is_some_and(is_surely_there);
        let follows = self.follows_front();
        let wanted = tabs.filter(|(_, is_unseen)| follows || *is_unseen);
        let (tabs, unseen): (Vec<_>, Vec<_>) = wanted.map(|(tab, is_unseen)| (tab.clone(), is_unseen)).unzip();
        if self.asking.as_ref().is_some_and(|asking| !asking.is_finished()) {
            return;
        }
        self.asked_all = follows.then(|| (Instant::now(), count)).or(self.asked_all);
        let ttys = Vec::from_iter(tabs.iter().zip(&unseen).filter(|(_, is)| **is).map(|(tab, _)| tab.tty.clone()));
        let is_known = |(at, then): &(Instant, Vec<Tty>)| *then == ttys && is_surely_there(at.elapsed());
        if !follows && self.asked_unseen.as_ref().is_some_and(is_known) {
            return;
        }
        self.asked_unseen = Some((Instant::now(), ttys));
        if tabs.is_empty() {
            return;
        }
        let (engine, front, wakes, asked_at) = (engine.clone(), self.front.clone(), self.wakes.clone(), clock::now());
        self.asking = Some(std::thread::spawn(move || {
            let (in_front, before) = (attention::in_front(&engine, &tabs), front.lock().clone());
            let mut now = FrontTab { is_still_there: before.is_still_there && !follows, ..before.clone() };
            for (tab, is_unseen) in tabs.iter().zip(unseen).filter(|(tab, _)| in_front.contains(&tab.tty)) {
                now = FrontTab { last: Some(tab.tty.clone()), is_still_there: true };
                if is_unseen {
                    attention::visit(&engine, tab, Some(asked_at), crate::tabs::Write::Observation);
                }
            }
            if now != before {
                *front.lock() = now;
                wakes.send(Wake::Front).ok();
            }
        }));
    }
}
