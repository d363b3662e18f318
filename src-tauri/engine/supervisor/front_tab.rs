//! Asks the terminals which tab is in front, but only while something depends on the answer.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::JoinHandle;

use parking_lot::Mutex;

use crate::owners::Tab;
use crate::process::Tty;
use crate::{Engine, attention, clock};

/// What a host can turn on while the loop runs.
#[derive(Default)]
pub struct Interest {
    /// The board should say which tab is in front.
    pub follows_front: AtomicBool,
}

pub struct FrontTabPoller {
    interest: Arc<Interest>,
    front: Arc<Mutex<Option<Tty>>>,
    asking: Option<JoinHandle<()>>,
}

impl FrontTabPoller {
    pub fn new(interest: Arc<Interest>) -> Self {
        Self { interest, front: Arc::default(), asking: None }
    }

    pub fn follows_front(&self) -> bool {
        self.interest.follows_front.load(Ordering::Relaxed)
    }

    /// The last of our tabs that was in front. It stays while the user is elsewhere, as in the panel.
    pub fn front(&self) -> Option<Tty> {
        self.front.lock().clone()
    }

    /// Each tab comes with whether a visit would mark it seen. It asks on a thread, one question at a time.
    pub fn poll<'a>(&mut self, engine: &Arc<Engine>, tabs: impl Iterator<Item = (&'a Tab, bool)>) {
        let follows = self.follows_front();
        let wanted = tabs.filter(|(_, is_unseen)| follows || *is_unseen);
        let (tabs, unseen): (Vec<_>, Vec<_>) = wanted.map(|(tab, is_unseen)| (tab.clone(), is_unseen)).unzip();
        if tabs.is_empty() || self.asking.as_ref().is_some_and(|asking| !asking.is_finished()) {
            return;
        }
        let (engine, front, asked_at) = (engine.clone(), self.front.clone(), clock::now());
        self.asking = Some(std::thread::spawn(move || {
            let in_front = attention::in_front(&engine, &tabs);
            for (tab, is_unseen) in tabs.iter().zip(unseen).filter(|(tab, _)| in_front.contains(&tab.tty)) {
                *front.lock() = Some(tab.tty.clone());
                if is_unseen {
                    attention::visit(&engine, tab, Some(asked_at), crate::tabs::Write::Observation);
                }
            }
        }));
    }
}
