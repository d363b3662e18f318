//! The thread that autosaves. It sleeps until the supervisor has news or a save is due.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::{Duration, Instant};

use dotbar_engine::files::{self, Lock};
use dotbar_engine::supervisor::Update;
use dotbar_engine::{Engine, Result, text};
use serde::Serialize;

use super::capture::{self, OpenTerminals, Refusals};
use super::dir::SnapshotDir;
use super::last_desk::{self, LastDesk};
use super::layout::SavedPane;
use super::offer;
use super::recent::Closings;

const FIRST_SAVE: Duration = Duration::from_secs(60);
/// This much time passes between two looks at the sessions, however much news there is.
const LOOK_GAP: Duration = Duration::from_secs(3);
/// A look reads and saves every session. So where none has come or gone, the gap is at least this much for each.
const GAP_FOR_EACH: Duration = Duration::from_millis(60);
/// The thread looks this often for what sends no news: a terminal's end, and what another process does.
const RECHECK: Duration = Duration::from_secs(10);

/// What the bar should say.
#[derive(Clone, Debug, Default, PartialEq, Serialize, ts_rs::TS)]
pub struct AutosaveStatus {
    pub offer: Option<LastDesk>,
    pub problem: Option<String>,
}

enum News {
    /// The supervisor has seen a change, with these settings.
    Update {
        engine: Arc<Engine>,
        is_rearranged: bool,
    },
    Refresh,
}

/// Its thread ends when this is dropped.
pub struct Autosaver(Sender<News>);

impl Autosaver {
    pub fn start(on_change: impl Fn(AutosaveStatus) + Send + 'static) -> Self {
        let (sender, news) = channel();
        std::thread::spawn(move || run(&news, on_change));
        Self(sender)
    }

    pub fn see(&self, update: &Update) {
        self.0.send(News::Update { engine: update.engine.clone(), is_rearranged: update.is_rearranged }).ok();
    }

    /// Looks again at once, as after a restore or a dismissal.
    pub fn refresh(&self) {
        self.0.send(News::Refresh).ok();
    }
}

fn run(news: &Receiver<News>, on_change: impl Fn(AutosaveStatus)) {
    let (mut saver, mut told) = (Saver::default(), AutosaveStatus::default());
    let (mut engine, mut has_news) = (None, false);
    let (mut due, mut looked_at) = (None::<Instant>, None::<Instant>);
    loop {
        let wait = due.map_or(Duration::MAX, |due| due.saturating_duration_since(Instant::now()));
        match news.recv_timeout(wait) {
            Ok(News::Update { engine: newest, is_rearranged }) => {
                let sessions = if is_rearranged { 0 } else { saver.sessions.len() as u32 };
                let gap =
                    LOOK_GAP.max(GAP_FOR_EACH * sessions).min(newest.config.snapshots.autosave_seconds.duration());
                let earliest = looked_at.map_or_else(Instant::now, |then| then + gap);
                (engine, has_news) = (Some(newest), true);
                due = Some(due.map_or(earliest, |due| due.min(earliest)));
            }
            // Before the first update there is nothing to look with, and that update is looked at without delay.
            Ok(News::Refresh) => (due, has_news) = (engine.as_ref().map(|_| Instant::now()), true),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return,
        }
        let Some(engine) = engine.as_deref().filter(|_| due.is_some_and(|due| due <= Instant::now())) else { continue };
        let status = saver.step(engine, std::mem::take(&mut has_news));
        let period = engine.config.snapshots.autosave_seconds.duration();
        let is_unsettled = saver.closings != Closings::Settled
            || saver.lock.is_none()
            || offer::is_made(engine)
            || status != AutosaveStatus::default();
        let pause = if saver.closings == Closings::Fresh { LOOK_GAP } else { RECHECK };
        let recheck = (engine.config.snapshots.autosave && is_unsettled).then(|| Instant::now() + pause.min(period));
        due = saver.next_save.into_iter().chain(recheck).min();
        looked_at = Some(Instant::now());
        if status != told {
            told = status.clone();
            on_change(status);
        }
    }
}

#[derive(Default)]
struct Saver {
    lock: Option<Lock>,
    /// A save is due even while no agent is known, since one without hooks sends no news.
    next_save: Option<Instant>,
    sessions: Vec<SavedPane>,
    /// The sessions when the recent layout was last written.
    kept: Option<Vec<SavedPane>>,
    terminals: OpenTerminals,
    closings: Closings,
    /// The terminals that refused when they were last asked.
    refusals: Refusals,
    /// The message about a terminal that has refused twice running.
    lost_layout: Option<String>,
    reviewer: offer::Reviewer,
    has_failed: bool,
    problem: Option<String>,
}

impl Saver {
    fn step(&mut self, engine: &Engine, has_news: bool) -> AutosaveStatus {
        if !engine.config.snapshots.autosave {
            *self = Self::default();
            return AutosaveStatus::default();
        }
        let is_due = self.next_save.is_some_and(|due| due <= Instant::now());
        let was_idle = self.sessions.is_empty();
        if has_news || is_due {
            self.sessions = capture::sessions(engine);
        }
        let period = engine.config.snapshots.autosave_seconds.duration();
        let wait = if was_idle && !self.sessions.is_empty() { FIRST_SAVE.min(period) } else { period };
        self.next_save = self.next_save.filter(|_| !is_due).into_iter().chain([Instant::now() + wait]).min();

        let outcome = match self.take_job(engine) {
            Ok(true) => self.save(engine, is_due),
            Ok(false) => {
                // A process without the job looks once too, so that a restart is offered whichever comes up first.
                if self.kept.replace(Vec::new()).is_none() {
                    last_desk::keep(engine, None).ok();
                }
                return AutosaveStatus {
                    offer: self.reviewer.offer(engine, has_news || is_due),
                    problem: problem(engine),
                };
            }
            Err(error) => Err(error),
        };
        self.has_failed = outcome.is_err();
        let failure = outcome.err().map(|error| format!("Autosave cannot run: {error}"));
        let failure = failure.or_else(|| self.lost_layout.clone()).map(|failure| text::printable(&failure));
        if failure != self.problem {
            failure.iter().for_each(|failure| engine.store.log(failure));
            note_problem(engine, failure.as_deref());
            self.problem = failure;
        }
        AutosaveStatus { offer: self.reviewer.offer(engine, has_news || is_due), problem: self.problem.clone() }
    }

    fn take_job(&mut self, engine: &Engine) -> Result<bool> {
        let path = engine.store.lock_path("autosave.lock");
        if !self.lock.as_ref().is_some_and(|lock| lock.guards(&path)) {
            self.lock = Lock::take(&path, Duration::ZERO)?;
            if self.lock.is_some() {
                (self.kept, self.problem) = (None, None);
                note_problem(engine, None);
            }
        }
        Ok(self.lock.is_some())
    }

    fn note_refusals(&mut self, refusals: Refusals) {
        let again = refusals.iter().find(|(terminal, _)| self.refusals.contains_key(terminal));
        self.lost_layout =
            again.map(|((name, _), why)| format!("Autosave keeps the sessions in {name} one to a tab: {why}"));
        self.refusals = refusals;
    }

    fn save(&mut self, engine: &Engine, is_due: bool) -> Result<()> {
        if !is_due && !self.has_failed && self.kept.as_ref() == Some(&self.sessions) {
            if self.closings != Closings::Settled {
                self.closings = last_desk::keep(engine, None)?;
            }
            return Ok(());
        }
        // Asking a terminal starts a program, and a new label has moved no tab.
        let identities = |sessions: &[SavedPane]| sessions.iter().map(|pane| pane.identity.clone()).collect::<Vec<_>>();
        if is_due || self.kept.as_deref().map(identities) != Some(identities(&self.sessions)) {
            let (terminals, refusals) =
                if self.sessions.is_empty() { Default::default() } else { capture::unasked(engine) };
            self.terminals = terminals;
            self.note_refusals(refusals);
        }
        self.kept = Some(self.sessions.clone());
        let open = capture::whole(&self.terminals, &self.sessions);
        let kept = last_desk::keep(engine, Some(&open)).map(|closings| self.closings = closings);
        if (is_due || self.has_failed) && open.has_sessions() {
            SnapshotDir::of(engine).autosave(&open, &jiff::ZonedDateTime::now())?;
        }
        kept
    }
}

/// Leaves the problem in a file, for the processes that do not have the job.
fn note_problem(engine: &Engine, problem: Option<&str>) {
    let path = last_desk::state_file(engine, "problem");
    problem.map_or_else(|| files::remove(&path), |problem| files::replace_quickly(&path, problem.as_bytes())).ok();
}

pub fn problem(engine: &Engine) -> Option<String> {
    files::read_text(&last_desk::state_file(engine, "problem"), files::MIB).ok()?.map(|line| text::printable(&line))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_terminal_that_refuses_twice_running_is_a_problem() {
        let mut saver = Saver::default();
        for (place, is_said) in [
            (Some("a"), false),
            (None, false),
            (Some("a"), false),
            (Some("b"), false),
            (Some("b"), true),
            (None, false),
        ] {
            saver.note_refusals(
                place.map(|place| (("tmux", place.to_owned()), "hung".to_owned())).into_iter().collect(),
            );
            assert_eq!(saver.lost_layout.is_some(), is_said);
        }
    }
}
