//! What a restore will do with each pane, and why.

use std::path::{Path, PathBuf};

use dotbar_engine::sessions::{self, Session};
use dotbar_engine::status::{Color, Destination};
use dotbar_engine::terminals::{Opener, Scope};
use dotbar_engine::{Engine, agents, text};
use serde::Serialize;

use super::layout::{Layout, SavedPane};
use crate::history::{self, Past};
use crate::launch::{self, AlreadyOpen, Marks, Program, Request};

#[derive(Clone, Debug, PartialEq, Serialize, ts_rs::TS)]
pub struct Plan {
    pub name: String,
    /// Where the panes open; several are joined by commas.
    pub terminal: String,
    pub panes: Vec<PlannedPane>,
    pub notes: Vec<String>,
}

/// One line of a plan. All of its text is safe to print.
#[derive(Clone, Debug, PartialEq, Serialize, ts_rs::TS)]
pub struct PlannedPane {
    /// With this it can be left out of a restore.
    pub key: String,
    pub window: String,
    pub tab: String,
    /// What the session was called, or what else the pane holds.
    pub name: String,
    /// With what the session comes back, as in "Was waiting · Allow Bash: make".
    pub state: String,
    /// A shell has an empty name here.
    pub agent: String,
    pub agent_name: String,
    pub session_id: Option<String>,
    pub folder: String,
    pub outcome: Outcome,
    pub why: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, ts_rs::TS)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Open,
    Running,
    /// The user has left it out, or it would have nothing to show.
    Skipped,
    Cannot,
}

impl Plan {
    pub fn count(&self, outcome: Outcome) -> usize {
        self.panes.iter().filter(|pane| pane.outcome == outcome).count()
    }
}

pub struct Decision {
    pub outcome: Outcome,
    pub why: String,
    pub folder: PathBuf,
    pub name: String,
    /// A shell has no request.
    pub request: Option<Request>,
}

impl Decision {
    pub fn skip(&mut self, open: AlreadyOpen) {
        let why = match open {
            AlreadyOpen::Running(_) => "already runs",
            AlreadyOpen::Starting => "is already starting",
        };
        self.end(Outcome::Running, why);
    }

    fn note(&mut self, more: &str) {
        let gap = if self.why.is_empty() || more.is_empty() { "" } else { "; " };
        self.why.extend([gap, more]);
    }

    pub fn end(&mut self, outcome: Outcome, why: &str) {
        (self.outcome, self.why) = (outcome, why.to_owned());
    }
}

pub fn folder(engine: &Engine, pane: &SavedPane) -> PathBuf {
    match pane.folder.as_str() {
        "~" => engine.paths.home.clone(),
        "" if !pane.is_session() => engine.paths.home.clone(),
        given => engine.paths.expand(given, Path::new("")),
    }
}

pub fn same_session<'a>(pane: &SavedPane, sessions: &'a [Session]) -> Option<&'a Session> {
    let id = pane.session_id.as_deref()?;
    sessions.iter().find(|session| session.id() == Some(id))
}

/// The sessions, running or starting, that a snapshot does not name. Each can stand for one pane of the same agent and
/// folder that starts afresh. That is asked last, since it may read the history.
pub struct StandIns<'a> {
    running: Vec<&'a Session>,
    starting: Vec<Request>,
    wraps: Vec<Session>,
}

impl<'a> StandIns<'a> {
    pub fn find(engine: &Engine, layout: &Layout, sessions: &'a [Session]) -> Self {
        let is_named = |id| layout.panes().any(|pane| pane.session_id.as_deref() == Some(id));
        let running = sessions.iter().filter(|session| !session.id().is_some_and(is_named)).collect();
        let wraps = if layout.panes().any(|pane| pane.destination.is_some()) {
            sessions::local_and_wraps(engine).1
        } else {
            Vec::new()
        };
        Self { running, starting: launch::starting_afresh(engine, sessions), wraps }
    }

    pub fn take_wrap(&mut self, to: &Destination) -> Option<Session> {
        let fits =
            |wrap: &mut Session| wrap.facts.remote.as_ref().is_some_and(|its| its.destination.as_ref() == Some(to));
        self.wraps.extract_if(.., fits).next()
    }

    pub fn take_running(&mut self, agent: &str, folder: &Path, is_afresh: impl Fn() -> bool) -> Option<&'a Session> {
        let fits = |other: &mut &Session| other.owner.agent.name() == agent && other.folder() == folder && is_afresh();
        self.running.extract_if(.., fits).next()
    }

    pub fn take_starting(&mut self, agent: &str, folder: &Path, is_afresh: impl Fn() -> bool) -> bool {
        let fits = |other: &mut Request| other.agent == agent && other.folder == folder && is_afresh();
        self.starting.extract_if(.., fits).next().is_some()
    }
}

fn find<'a>(pane: &SavedPane, past: &'a [Past]) -> Option<&'a Past> {
    past.iter().find(|past| past.agent == pane.agent && Some(&past.id) == pane.session_id.as_ref())
}

fn is_unwritten(pane: &SavedPane, past: &[Past]) -> bool {
    history::format_of(&pane.agent).is_some() && find(pane, past).is_none()
}

/// Whether the pane has no conversation to resume. It is not enough that its file was not found, since that may be in a
/// folder which only the agent's launch settings name.
pub fn starts_afresh<'a>(pane: &SavedPane, past: impl FnOnce() -> &'a Vec<Past>) -> bool {
    pane.session_id.is_none() || {
        let past = past();
        find(pane, past).is_some_and(|found| !launch::has_conversation(found))
            || (pane.has_transcript == Some(false) && is_unwritten(pane, past))
    }
}

struct Planner<'a> {
    engine: &'a Engine,
    sessions: &'a [Session],
    stand_ins: StandIns<'a>,
    past: Vec<Past>,
    /// The ids of the panes before this one.
    earlier: Vec<&'a str>,
}

impl<'a> Planner<'a> {
    fn decision(&mut self, pane: &'a SavedPane) -> Decision {
        let folder = folder(self.engine, pane);
        let mut decision =
            Decision { outcome: Outcome::Open, why: String::new(), folder, name: self.name(pane), request: None };
        if let Err(why) = self.decide(pane, &mut decision) {
            decision.end(Outcome::Cannot, &why);
        }
        decision
    }

    fn name(&self, pane: &SavedPane) -> String {
        if let Some(attachment) = &pane.attachment {
            return format!("{}: {}", attachment.terminal, attachment.window);
        }
        let written = find(pane, &self.past).map_or("", |past| &past.title);
        let folder = Path::new(&pane.folder).file_name().and_then(|name| name.to_str()).unwrap_or("~");
        [&pane.marks.name, &pane.title, written].into_iter().find(|name| !name.is_empty()).unwrap_or(folder).to_owned()
    }

    /// A snapshot has no line for a session that was at work, but its transcript has.
    fn marks(&self, pane: &SavedPane, is_resumed: bool) -> Marks {
        let mut marks = Marks { reminder: pane.marks.reminder.clone().filter(|_| is_resumed), ..pane.marks.clone() };
        if let Some(reminder) = marks.reminder.as_mut().filter(|reminder| reminder.line.is_empty())
            && let Some(Ok(last)) = find(pane, &self.past).map(history::last_exchange)
        {
            reminder.line = text::headline(if last.agent.is_empty() { &last.user } else { &last.agent });
        }
        marks
    }

    /// Settings can name commands, so a folder that the file gives is shown before it is used.
    fn account(&self, pane: &SavedPane, decision: &mut Decision) -> Option<PathBuf> {
        let agent = agents::named(Program::named(&pane.agent).ok()?.name)?;
        if let Some(saved) = pane.agent_folder.as_ref().filter(|_| agent.spec().folder_variable.is_some()) {
            let (saved, shown) = (Path::new(saved), self.engine.paths.abbreviate(Path::new(saved)));
            if saved.is_absolute() && saved.is_dir() {
                decision.note(&format!("with the settings in {shown}"));
                return Some(saved.to_owned());
            }
            decision.note(&format!("its settings folder {shown} was not found"));
        }
        find(pane, &self.past).map(|past| past.agent_folder.clone())
    }

    /// Fills in the decision. A pane is skipped if its session runs or is starting, and the error says why it cannot
    /// open.
    fn decide(&mut self, pane: &'a SavedPane, decision: &mut Decision) -> Result<(), String> {
        let mut id = pane.session_id.as_deref();
        if id.is_some_and(|id| !agents::is_session_id(id)) {
            return Err("its session id is not a valid one".to_owned());
        }
        if let Some(session) = same_session(pane, self.sessions) {
            decision.skip(AlreadyOpen::Running(session.tab()));
            return Ok(());
        }
        if !decision.folder.is_absolute() {
            return Err("its folder is not an absolute path".to_owned());
        }
        if !decision.folder.is_dir() {
            return Err(format!("the folder {} is missing", self.engine.paths.abbreviate(&decision.folder)));
        }
        if let Some(to) = &pane.destination {
            let words = to.command().ok_or("it names no host or container")?;
            match self.stand_ins.take_wrap(to) {
                Some(wrap) => decision.skip(AlreadyOpen::Running(wrap.tab())),
                None => decision.note(&format!("runs `status wrap -- {}`", words.join(" "))),
            }
            return Ok(());
        }
        if !pane.is_session() {
            return Ok(());
        }
        if id.is_some_and(|id| self.earlier.contains(&id)) {
            decision.end(Outcome::Running, "an earlier pane has the same session");
            return Ok(());
        }
        self.earlier.extend(id);

        decision.note(match id {
            None => "starts afresh: its session was not known",
            Some(_) if starts_afresh(pane, || &self.past) => {
                id = None;
                "starts afresh: it has no conversation to resume"
            }
            Some(_) if is_unwritten(pane, &self.past) => "its session file was not found, so the agent may refuse it",
            Some(_) => "",
        });
        if let Some(session) = self.stand_ins.take_running(&pane.agent, &decision.folder, || id.is_none()) {
            decision.skip(AlreadyOpen::Running(session.tab()));
            return Ok(());
        }
        if self.stand_ins.take_starting(&pane.agent, &decision.folder, || id.is_none()) {
            decision.skip(AlreadyOpen::Starting);
            return Ok(());
        }
        let request = Request {
            agent: pane.agent.clone(),
            session_id: id.map(str::to_owned),
            folder: decision.folder.clone(),
            agent_folder: self.account(pane, decision),
            marks: self.marks(pane, id.is_some()),
            ..Request::default()
        };
        decision.note(&launch::path_warning(self.engine, &request).unwrap_or_default());
        match launch::check(self.engine, &request, self.sessions).map_err(|error| error.to_string())? {
            None => decision.request = Some(request),
            Some(open) => decision.skip(open),
        }
        Ok(())
    }
}

/// Returns a decision for each pane, in order.
pub fn decide(engine: &Engine, layout: &Layout, sessions: &[Session]) -> Vec<Decision> {
    let has_ids = layout.panes().any(|pane| pane.session_id.is_some());
    let past = if has_ids { history::all(engine) } else { Vec::new() };
    let stand_ins = StandIns::find(engine, layout, sessions);
    let mut planner = Planner { engine, sessions, stand_ins, past, earlier: Vec::new() };
    layout.panes().map(|pane| planner.decision(pane)).collect()
}

/// Returns the folders of the open panes that hold no agent.
pub fn open_shells(opener: &dyn Opener, sessions: &[Session]) -> Vec<PathBuf> {
    let windows = opener.read(Scope::All).unwrap_or_default();
    let panes = windows.iter().flat_map(|window| &window.tabs).flat_map(|tab| tab.panes.list());
    let taken: Vec<_> = sessions.iter().filter_map(Session::tab).map(|tab| Some(tab.outer_tty())).collect();
    panes.filter(|pane| !taken.contains(&pane.tty)).map(|pane| pane.folder.clone()).collect()
}

/// A pane that has no session goes by its place in the layout.
pub fn key_of(number: usize, pane: &SavedPane) -> String {
    pane.session_id.as_deref().map_or_else(|| format!("pane-{}", number + 1), text::printable)
}

fn state_of(marks: &Marks) -> String {
    let declared = marks.color.filter(|color| color.needs_user()).map(|_| text::dotted(&["Needs you", &marks.label]));
    let reminder = marks.reminder.as_ref().map(|reminder| text::dotted(&[reminder.kind.words(), &reminder.line]));
    let is_parked = marks.is_parked || marks.color == Some(Color::Pink);
    text::dotted(&[if is_parked { "Parked" } else { "" }, &declared.or(reminder).unwrap_or_default()])
}

pub fn report(layout: &Layout, decisions: &[Decision]) -> Vec<PlannedPane> {
    let shown = |text: &str| text::shorten(&text::printable(text), 300);
    let (mut decisions, mut panes) = (decisions.iter().enumerate(), Vec::new());
    for (number, window) in layout.windows.iter().enumerate() {
        for tab in &window.tabs {
            let title = super::termdeck::tab_title(&tab.title, &tab.panes);
            panes.extend(tab.panes.list().into_iter().zip(&mut decisions).map(|(pane, (index, decision))| {
                PlannedPane {
                    key: key_of(index, pane),
                    name: shown(&decision.name),
                    state: shown(&state_of(decision.request.as_ref().map_or(&pane.marks, |request| &request.marks))),
                    window: if window.name.is_empty() { (number + 1).to_string() } else { window.name.clone() },
                    tab: title.clone(),
                    agent: shown(&pane.agent),
                    agent_name: agents::named(&pane.agent)
                        .map_or(shown(&pane.agent), |agent| agent.display_name().to_owned()),
                    session_id: pane.session_id.as_deref().map(shown),
                    folder: shown(&decision.folder.to_string_lossy()),
                    outcome: decision.outcome,
                    why: shown(&decision.why),
                }
            }));
        }
    }
    panes
}
