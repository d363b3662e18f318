//! How much of the offered desk has come back. The offer ends only once all of it has been seen running.

use std::cell::{LazyCell, RefCell};
use std::collections::{BTreeMap, BTreeSet};

use dotbar_engine::process::ProcessId;
use dotbar_engine::{Engine, Result, agents, files, sessions};
use serde::{Deserialize, Serialize};

use super::dir::{LAST_DESK, PREVIOUS_DESK, SnapshotDir};
use super::last_desk::{self, LastDesk, state_file, write_state};
use super::layout::{Layout, SavedPane};
use super::plan::{self, Decision, Outcome, StandIns};
use crate::history;
use crate::launch::{self, Request};

/// This file holds the [`Progress`], and exists while the last desk is offered.
const FILE: &str = "offered";

/// Sessions are counted from 0 through the offered layout.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Progress {
    /// The lost desk's agents, which may outlive their terminal by a moment.
    ending: Vec<ProcessId>,
    /// The sessions that have run again. They stay in this set when the user closes them.
    back: BTreeSet<usize>,
    /// Whether each has no conversation to resume, once that was needed. Finding out reads all of the history.
    afresh: RefCell<BTreeMap<usize, bool>>,
}

impl Progress {
    fn read(engine: &Engine) -> Self {
        files::read_json(&state_file(engine, FILE)).unwrap_or_default()
    }

    /// Notes which sessions run again, and counts those that neither do nor are about to.
    fn count_missing(&mut self, engine: &Engine, layout: &Layout) -> usize {
        let past = LazyCell::new(|| history::all(engine));
        let running = sessions::local(engine);
        let (mut stand_ins, mut missing) = (StandIns::find(engine, layout, &running), 0);
        for (number, pane) in layout.sessions().enumerate() {
            if let Some(to) = &pane.destination {
                if stand_ins.take_wrap(to).is_some_and(|wrap| !self.ending.contains(&wrap.owner.process.id)) {
                    self.back.insert(number);
                }
                missing += usize::from(!self.back.contains(&number));
                continue;
            }
            let (folder, starts_afresh) = (plan::folder(engine, pane), || {
                let is_resumable = pane.session_id.is_some() && pane.has_transcript == Some(true);
                let mut known = self.afresh.borrow_mut();
                !is_resumable && *known.entry(number).or_insert_with(|| plan::starts_afresh(pane, || &past))
            });
            let successor = plan::same_session(pane, &running)
                .or_else(|| stand_ins.take_running(&pane.agent, &folder, starts_afresh));
            if let Some(successor) = successor {
                if successor.tab().is_some() && !self.ending.contains(&successor.owner.process.id) {
                    self.back.insert(number);
                }
            } else if !self.back.contains(&number) && !stand_ins.take_starting(&pane.agent, &folder, starts_afresh) {
                let (agent, session_id) = (pane.agent.clone(), pane.session_id.clone());
                let request = Request { agent, session_id, ..Request::default() };
                missing += usize::from(!matches!(launch::check(engine, &request, &running), Ok(Some(_))));
            }
        }
        missing
    }
}

pub fn is_made(engine: &Engine) -> bool {
    state_file(engine, FILE).exists()
}

/// Starts the offer. The caller holds the last desk's lock, and that snapshot already holds what was `lost`.
pub fn make(engine: &Engine, lost: &Layout) -> Result<()> {
    let ending = lost.panes().filter_map(|pane| pane.identity.agent).collect();
    write_state(engine, FILE, &Progress { ending, ..Progress::default() })
}

/// Reviews the offer for a caller that asks all day, but only when it can have changed.
#[derive(Default)]
pub struct Reviewer {
    offer: Option<LastDesk>,
    /// What the last review rested on, unless a launch was under way, which may lapse unseen.
    basis: Option<(Option<Vec<u8>>, Option<i64>)>,
}

impl Reviewer {
    /// `has_news` says that the sessions may have changed.
    pub fn offer(&mut self, engine: &Engine, has_news: bool) -> Option<LastDesk> {
        let progress = files::read(&state_file(engine, FILE), files::MIB).ok().flatten();
        let basis = (!launch::is_under_way(engine)).then(|| (progress, SnapshotDir::of(engine).saved_ms(LAST_DESK)));
        if has_news || basis.is_none() || basis != self.basis {
            *self = Self { offer: review(engine), basis };
        }
        self.offer.clone()
    }
}

/// Returns the offer as it stands. There is none while all that is missing is starting, after which it may come back.
pub fn review(engine: &Engine) -> Option<LastDesk> {
    let lock = is_made(engine).then(|| last_desk::lock(engine))?;
    // Another process may have ended the offer while we waited for the lock.
    let layout = is_made(engine).then(|| SnapshotDir::of(engine).read(LAST_DESK).ok())??;
    let before = Progress::read(engine);
    let mut progress = before.clone();
    let sessions = progress.count_missing(engine, &layout);
    let is_all_back = (0..layout.sessions().count()).all(|number| progress.back.contains(&number));
    let noted = lock.and_then(|_lock| match is_all_back {
        true => close(engine),
        false if progress != before => write_state(engine, FILE, &progress),
        false => Ok(()),
    });
    if let Err(error) = noted {
        engine.store.log(&format!("last desk: {error}"));
    }
    (sessions > 0).then(|| LastDesk { name: LAST_DESK.to_owned(), sessions })
}

/// Takes in what only a restore, of any snapshot, can know of the offered sessions.
pub fn note_restore(engine: &Engine, restored: &Layout, decisions: &[Decision]) -> Result<()> {
    let Some(_lock) = is_made(engine).then(|| last_desk::lock(engine)).transpose()? else { return Ok(()) };
    let Some(layout) = SnapshotDir::of(engine).read(LAST_DESK).ok().filter(|_| is_made(engine)) else { return Ok(()) };
    let (mut progress, mut offered) = (Progress::read(engine), layout.sessions().enumerate().collect::<Vec<_>>());
    for (pane, decision) in restored.panes().zip(decisions) {
        let is_it = |old: &SavedPane| pane.is_stood_for_by(old) && pane.session_id == old.session_id;
        let Some(index) = offered.iter().position(|(_, old)| is_it(old)) else { continue };
        let (number, _) = offered.remove(index);
        let opened = decision.request.as_ref().filter(|_| decision.outcome == Outcome::Open);
        let is_opened = opened.is_some_and(|request| launch::path_warning(engine, request).is_none());
        // An agent that Dotbar does not know will never be seen running, so it is enough that another try could do no
        // better.
        let is_unknown = agents::named(&pane.agent).is_none();
        let is_settled = is_unknown && (is_opened || (decision.request.is_none() && decision.folder.is_dir()));
        if is_settled || decision.outcome == Outcome::Skipped {
            progress.back.insert(number);
        }
    }
    write_state(engine, FILE, &progress)
}

pub fn end(engine: &Engine) -> Result<()> {
    let _lock = is_made(engine).then(|| last_desk::lock(engine)).transpose()?;
    if is_made(engine) { close(engine) } else { Ok(()) }
}

/// `last-desk` follows what is open from now on, so the desk that was offered gets a name of its own.
fn close(engine: &Engine) -> Result<()> {
    let dir = SnapshotDir::of(engine);
    dir.back_up(LAST_DESK)?;
    dir.copy(LAST_DESK, PREVIOUS_DESK)?;
    files::remove(&state_file(engine, FILE))
}
