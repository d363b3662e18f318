//! How much of the offered desk has come back. The offer ends only once all of it has been seen running.

use std::cell::LazyCell;
use std::collections::BTreeSet;

use dotbar_engine::process::ProcessId;
use dotbar_engine::{Engine, Result, agents, files};
use serde::{Deserialize, Serialize};

use super::dir::{LAST_DESK, PREVIOUS_DESK, SnapshotDir};
use super::last_desk::{self, LastDesk};
use super::layout::{Layout, SavedPane};
use super::plan::{self, Decision, Outcome};
use crate::history::{self, Search};
use crate::launch::{self, Readiness, Request};
use dotbar_engine::sessions::{self, Session};

/// The file with this exists while the last desk is offered. Sessions are counted from 0 through that layout.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Progress {
    /// The lost desk's agents, which may outlive their terminal by a moment.
    ending: Vec<ProcessId>,
    /// The sessions that have run again. They stay in this set when the user closes them.
    back: BTreeSet<usize>,
}

fn path(engine: &Engine) -> std::path::PathBuf {
    last_desk::state_file(engine, "offered")
}

impl Progress {
    fn read(engine: &Engine) -> Self {
        files::read_json(&path(engine)).unwrap_or_default()
    }

    fn write(&self, engine: &Engine) -> Result<()> {
        files::replace_durably(&path(engine), &serde_json::to_vec(self).unwrap_or_default(), 0o600)
    }

    /// Notes which sessions run again, and counts those that neither do nor are about to.
    fn count_missing(&mut self, engine: &Engine, layout: &Layout, live: &[Session]) -> usize {
        let past = LazyCell::new(|| history::list(engine, &Search::default(), &|_, _| true));
        let (mut unnamed, mut missing) = (plan::unnamed(layout, live), 0);
        let mut starting = launch::starting_afresh(engine, live);
        for (number, pane) in layout.sessions().enumerate() {
            let folder = plan::folder(engine, pane);
            let is_alike = |live: &&Session| live.owner.agent.name() == pane.agent && live.folder() == folder;
            let same = live.iter().find(|live| live.id().is_some() && live.id() == pane.session_id.as_deref());
            let successor = same.or_else(|| {
                let index = unnamed.iter().position(is_alike).filter(|_| plan::starts_afresh(pane, || &past))?;
                Some(unnamed.remove(index))
            });
            if successor.and_then(|live| live.tab()).is_some_and(|tab| !self.ending.contains(&tab.owner.process.id)) {
                self.back.insert(number);
            }
            let mut is_starting = || {
                let alike = starting.iter().position(|request| request.agent == pane.agent && request.folder == folder);
                if let Some(index) = alike.filter(|_| plan::starts_afresh(pane, || &past)) {
                    starting.remove(index);
                    return true;
                }
                let (agent, session_id) = (pane.agent.clone(), pane.session_id.clone());
                let request = Request { agent, session_id, ..Request::default() };
                matches!(launch::check(engine, &request, live), Ok(Readiness::Starting | Readiness::Running(_)))
            };
            missing += usize::from(successor.is_none() && !self.back.contains(&number) && !is_starting());
        }
        missing
    }
}

pub fn is_made(engine: &Engine) -> bool {
    path(engine).exists()
}

/// Starts the offer. The caller holds the last desk's lock, and that snapshot already holds what was `lost`.
pub fn make(engine: &Engine, lost: &Layout) -> Result<()> {
    Progress { ending: lost.panes().filter_map(|pane| pane.identity.agent).collect(), ..Progress::default() }
        .write(engine)
}

/// Returns the offer as it stands. There is none while all that is missing is starting, after which it may come back.
pub fn review(engine: &Engine) -> Option<LastDesk> {
    let lock = is_made(engine).then(|| last_desk::lock(engine))?;
    let layout = is_made(engine).then(|| SnapshotDir::of(engine).read(LAST_DESK).ok())??;
    let before = Progress::read(engine);
    let mut progress = before.clone();
    let sessions = progress.count_missing(engine, &layout, &sessions::local(engine));
    let noted =
        lock.and_then(|_lock| match (0..layout.sessions().count()).all(|number| progress.back.contains(&number)) {
            true => close(engine),
            false if progress != before => progress.write(engine),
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
        if agents::named(&pane.agent).is_none()
            && (is_opened || (decision.request.is_none() && decision.folder.is_dir()))
        {
            progress.back.insert(number);
        }
    }
    progress.write(engine)
}

pub fn end(engine: &Engine) -> Result<()> {
    let _lock = is_made(engine).then(|| last_desk::lock(engine)).transpose()?;
    if is_made(engine) { close(engine) } else { Ok(()) }
}

/// `last-layout` follows what is open from now on, so the desk that was offered gets a name of its own.
fn close(engine: &Engine) -> Result<()> {
    let dir = SnapshotDir::of(engine);
    dir.back_up(LAST_DESK)?;
    dir.copy(LAST_DESK, PREVIOUS_DESK)?;
    files::remove(&path(engine))
}
