//! The one loop that adds what hooks cannot see. The app hosts it, and so does `status watch`.
//!
//! One supervisor at a time writes and paints. Any other keeps its board up to date and waits to take over.

mod changes;
mod continuer;
mod exits;
mod front_tab;
mod meters;
mod pass;
mod record_copies;
mod reporter;
mod roster;
mod slots;
mod state;
mod tick;
mod titles;
mod watches;

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::mpsc;

use crate::owners::Tab;
use crate::status::FarState;
pub(crate) use crate::tabs::title::SUPERVISOR_LOCK as LOCK_NAME;
use crate::views::{Board, Row};
use crate::{Engine, Result, refusal};
pub use changes::SettingsFiles;
use exits::Exits;
use front_tab::FrontTabPoller;
pub use front_tab::{Interest, UserActivity};
use state::Supervisor;
use watches::Watches;

/// After a pass has taken this long, the dots are no longer shown as true.
const STALL: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SupervisorKind {
    /// Until the user connects, it paints only tabs that have called `status`.
    App,
    /// Running `status watch` is itself the request to paint every tab.
    Watch,
    /// It serves the far side of `wrap`, and ends with the last agent. So it paints beside any other supervisor, and
    /// leaves the Inbox, the user's command and the heartbeat to that.
    Uplink,
}

pub struct Update {
    /// It has the settings as they are now.
    pub engine: Arc<Engine>,
    pub board: Board,
    pub changed: Vec<Row>,
    /// A session may have come or gone, and not just changed its state.
    pub is_rearranged: bool,
    /// Only an uplink gets these: each tab of this machine's agents, the most urgent first, with what to tell the host.
    pub far_states: Vec<(Tab, FarState)>,
}

/// Why the loop woke.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Wake {
    Changed(String),
    /// An agent ended, or file events were lost.
    Owners,
    /// The user has gone to another tab.
    Front,
    /// The host wants to know which tab is in front.
    Urged,
}

/// Runs until it is dropped, calling `publish` at the start and whenever a dot, a row or a setting has changed.
pub async fn supervise(kind: SupervisorKind, interest: Arc<Interest>, mut publish: impl FnMut(Update)) -> Result<()> {
    let (sender, mut woken) = mpsc::unbounded_channel();
    let mut supervisor = Supervisor::new(kind, FrontTabPoller::new(interest.clone(), sender.clone()))?;
    let mut watches = Watches::new(sender.clone());
    let mut exits = Exits::new(sender);
    let mut published: Option<(Board, Arc<Engine>)> = None;
    let mut wakes = BTreeSet::from([Wake::Owners]);
    loop {
        // A pass reads files and may wait for a lock or a terminal, so it stays off the host's threads.
        let mut pass = tokio::task::spawn_blocking(move || {
            let update = supervisor.pass(&wakes);
            (supervisor, update)
        });
        let passed = match tokio::time::timeout(STALL, &mut pass).await {
            Ok(passed) => passed,
            Err(_) => {
                if let Some((board, engine)) = &mut published {
                    *board = Board::not_running("Dotbar is held up by a file or a disk that does not answer.");
                    let (changed, is_rearranged, far_states) = Default::default();
                    publish(Update {
                        engine: engine.clone(),
                        board: board.clone(),
                        changed,
                        is_rearranged,
                        far_states,
                    });
                }
                // The true board must replace that one, even if the pass found no change.
                pass.await.map(|(mut supervisor, update)| {
                    let update = update.or_else(|| Some(supervisor.update(&BTreeSet::new(), false)));
                    (supervisor, update)
                })
            }
        };
        let update;
        (supervisor, update) = passed.map_err(|error| refusal!("the supervisor stopped: {error}"))?;
        let is_published = |new: &Update| {
            published.as_ref().is_some_and(|(board, engine)| *board == new.board && Arc::ptr_eq(engine, &new.engine))
        };
        if let Some(update) = update.filter(|update| !update.changed.is_empty() || !is_published(update)) {
            published = Some((update.board.clone(), update.engine.clone()));
            publish(update);
        }
        let mut has_new_watch = false;
        if std::mem::take(&mut supervisor.schedule.is_watching_due) {
            exits.follow(&supervisor.roster.processes);
            has_new_watch = watches.follow(&supervisor.roster.watched);
        }
        // Whatever happened in a folder before its watch began was missed.
        let first = if has_new_watch {
            Some(Wake::Owners)
        } else {
            let wake = tokio::select! {
                wake = woken.recv() => wake,
                () = interest.urged.notified() => Some(Wake::Urged),
                () = tokio::time::sleep(supervisor.rest()) => None,
            };
            wake.or(watches.is_blind.then_some(Wake::Owners))
        };
        wakes = first.into_iter().chain(std::iter::from_fn(|| woken.try_recv().ok())).collect();
    }
}
