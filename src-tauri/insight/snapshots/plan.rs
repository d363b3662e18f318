//! What a restore will do with each pane, and why.

use std::path::{Path, PathBuf};

use dotbar_engine::owners::Tab as Owned;
use dotbar_engine::terminals::{Opener, Scope};
use dotbar_engine::{Engine, agents, text};
use serde::Serialize;

use super::desk::{Desk, Pane};
use crate::history::{self, Past, Search};
use crate::launch::{self, Program, Readiness, Request};
use crate::running::{Live, is_session_id};

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
pub struct Plan {
    pub name: String,
    /// Where the panes open; several are joined by commas.
    pub terminal: String,
    pub panes: Vec<PlannedPane>,
    pub notes: Vec<String>,
}

/// All of its text is safe to print.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
pub struct PlannedPane {
    pub window: String,
    pub tab: String,
    /// Empty for a shell.
    pub agent: String,
    pub session_id: Option<String>,
    pub folder: String,
    pub outcome: Outcome,
    pub why: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Open,
    Running,
    Cannot,
}

impl Plan {
    pub fn count(&self, outcome: Outcome) -> usize {
        self.panes.iter().filter(|pane| pane.outcome == outcome).count()
    }
}

/// The decision about one pane.
pub struct Step {
    pub outcome: Outcome,
    pub why: String,
    pub folder: PathBuf,
    /// `None` for a shell.
    pub request: Option<Request>,
}

impl Step {
    pub fn runs_in(&mut self, tab: Option<&Owned>) {
        self.end(
            Outcome::Running,
            &tab.map_or("already runs".to_owned(), |tab| format!("already runs on {}", tab.tty)),
        );
    }

    pub fn is_starting(&mut self) {
        self.end(Outcome::Running, "is already starting");
    }

    fn note(&mut self, more: &str) {
        let gap = if self.why.is_empty() || more.is_empty() { "" } else { "; " };
        self.why.extend([gap, more]);
    }

    pub fn end(&mut self, outcome: Outcome, why: &str) {
        (self.outcome, self.why) = (outcome, why.to_owned());
    }
}

pub fn folder(engine: &Engine, pane: &Pane) -> PathBuf {
    match pane.folder.as_str() {
        "~" => engine.paths.home.clone(),
        "" if !pane.is_session() => engine.paths.home.clone(),
        given => engine.paths.expand(given, Path::new("")),
    }
}

/// Running sessions that the snapshot does not name. Each can stand for one pane that has nothing to resume.
pub fn unnamed<'a>(desk: &Desk, live: &'a [Live]) -> Vec<&'a Live> {
    live.iter().filter(|live| live.id.is_none() || !desk.panes().any(|pane| pane.session_id == live.id)).collect()
}

fn find<'a>(pane: &Pane, past: &'a [Past]) -> Option<&'a Past> {
    past.iter().find(|past| past.agent == pane.agent && Some(&past.id) == pane.session_id.as_ref())
}

fn is_unwritten(pane: &Pane, past: &[Past]) -> bool {
    history::format_of(&pane.agent).is_some() && find(pane, past).is_none()
}

/// Not finding its file is not enough: that may be in a folder which only the agent's launch settings name.
pub fn starts_afresh<'a>(pane: &Pane, past: impl FnOnce() -> &'a Vec<Past>) -> bool {
    pane.session_id.is_none() || {
        let past = past();
        find(pane, past).is_some_and(|found| !launch::has_conversation(found))
            || (pane.has_transcript == Some(false) && is_unwritten(pane, past))
    }
}

struct Judge<'a> {
    engine: &'a Engine,
    live: &'a [Live],
    unnamed: Vec<&'a Live>,
    starting: Vec<Request>,
    past: Vec<Past>,
    named: Vec<&'a str>,
}

impl<'a> Judge<'a> {
    fn step(&mut self, pane: &'a Pane) -> Step {
        let folder = folder(self.engine, pane);
        let mut step = Step { outcome: Outcome::Open, why: String::new(), folder, request: None };
        if let Err(why) = self.judge(pane, &mut step) {
            step.end(Outcome::Cannot, &why);
        }
        step
    }

    /// Settings can name commands, so a folder that the file gives is shown before it is used.
    fn account(&self, pane: &Pane, step: &mut Step) -> Option<PathBuf> {
        let agent = agents::named(Program::named(&pane.agent).ok()?.name)?;
        if let Some(saved) = pane.agent_folder.as_ref().filter(|_| agent.folder_variable().is_some()) {
            let (saved, shown) = (Path::new(saved), self.engine.paths.abbreviate(Path::new(saved)));
            if saved.is_absolute() && saved.is_dir() {
                step.note(&format!("with the settings in {shown}"));
                return Some(saved.to_owned());
            }
            step.note(&format!("its settings folder {shown} was not found"));
        }
        find(pane, &self.past).map(|past| past.agent_folder.clone())
    }

    fn judge(&mut self, pane: &'a Pane, step: &mut Step) -> Result<(), String> {
        let mut id = pane.session_id.as_deref();
        if id.is_some_and(|id| !is_session_id(id)) {
            return Err("its session id is not a valid one".to_owned());
        }
        if let Some(live) = self.live.iter().find(|live| id.is_some() && live.id.as_deref() == id) {
            step.runs_in(live.tab.as_ref());
            return Ok(());
        }
        if !step.folder.is_absolute() {
            return Err("its folder is not an absolute path".to_owned());
        }
        if !step.folder.is_dir() {
            return Err(format!("the folder {} is missing", step.folder.display()));
        }
        if !pane.is_session() {
            return Ok(());
        }
        if id.is_some_and(|id| self.named.contains(&id)) {
            step.end(Outcome::Running, "an earlier pane has the same session");
            return Ok(());
        }
        self.named.extend(id);

        step.note(match id {
            None => "starts afresh: its session was not known",
            Some(_) if starts_afresh(pane, || &self.past) => {
                id = None;
                "starts afresh: it has no conversation to resume"
            }
            Some(_) if is_unwritten(pane, &self.past) => "its session file was not found, so the agent may refuse it",
            Some(_) => "",
        });
        let is_alike = |live: &&Live| id.is_none() && live.agent.name() == pane.agent && live.folder == step.folder;
        if let Some(index) = self.unnamed.iter().position(is_alike) {
            step.runs_in(self.unnamed.remove(index).tab.as_ref());
            return Ok(());
        }
        let is_alike = |other: &Request| id.is_none() && other.agent == pane.agent && other.folder == step.folder;
        if let Some(index) = self.starting.iter().position(is_alike) {
            self.starting.remove(index);
            step.is_starting();
            return Ok(());
        }
        let request = Request {
            agent: pane.agent.clone(),
            session_id: id.map(str::to_owned),
            folder: step.folder.clone(),
            agent_folder: self.account(pane, step),
            marks: pane.marks.clone(),
            ..Request::default()
        };
        step.note(&launch::doubt(self.engine, &request).unwrap_or_default());
        match launch::check(self.engine, &request, self.live).map_err(|error| error.to_string())? {
            Readiness::Ready => step.request = Some(request),
            Readiness::Running(tab) => step.runs_in(tab.as_ref()),
            Readiness::Starting => step.is_starting(),
        }
        Ok(())
    }
}

/// A step for each pane, in order.
pub fn steps(engine: &Engine, desk: &Desk, live: &[Live]) -> Vec<Step> {
    let has_ids = desk.panes().any(|pane| pane.session_id.is_some());
    let past = if has_ids { history::list(engine, &Search::default(), &|_, _| true) } else { Vec::new() };
    let starting = launch::starting_afresh(engine, live);
    let mut judge = Judge { engine, live, unnamed: unnamed(desk, live), starting, past, named: Vec::new() };
    desk.panes().map(|pane| judge.step(pane)).collect()
}

/// The folders of the panes that hold no agent.
pub fn open_shells(opener: &dyn Opener, live: &[Live]) -> Vec<PathBuf> {
    let windows = opener.read(Scope::All).unwrap_or_default();
    let panes = windows.iter().flat_map(|window| &window.tabs).flat_map(|tab| tab.panes.list());
    let agents: Vec<_> = live.iter().filter_map(|live| Some(&live.tab.as_ref()?.tty)).collect();
    panes
        .filter(|seen| !agents.iter().any(|&tty| seen.tty.as_ref() == Some(tty)))
        .map(|seen| seen.folder.clone())
        .collect()
}

pub fn report(desk: &Desk, steps: &[Step]) -> Vec<PlannedPane> {
    let shown = |text: &str| text::shorten(&text::printable(text), 300);
    let (mut steps, mut panes) = (steps.iter(), Vec::new());
    for (number, window) in desk.windows.iter().enumerate() {
        for tab in &window.tabs {
            let title = super::format::termdeck_title(&tab.title, &tab.panes);
            panes.extend(tab.panes.list().into_iter().zip(&mut steps).map(|(pane, step)| PlannedPane {
                window: if window.name.is_empty() { (number + 1).to_string() } else { window.name.clone() },
                tab: title.clone(),
                agent: shown(&pane.agent),
                session_id: pane.session_id.as_deref().map(shown),
                folder: shown(&step.folder.to_string_lossy()),
                outcome: step.outcome,
                why: shown(&step.why),
            }));
        }
    }
    panes
}
