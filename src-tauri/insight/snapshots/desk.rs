//! A desk: windows, tabs and panes, with the session in each.

use dotbar_engine::process::{ProcessId, Tty};
use dotbar_engine::terminals::layout::Panes;
use serde::{Deserialize, Serialize};

use crate::launch::Marks;

/// Keys that another program wrote. Those of a later release are an object under `dotbar`.
pub type Foreign = serde_json::Map<String, serde_json::Value>;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Desk {
    pub windows: Vec<Window>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Window {
    /// Empty where it is not known.
    pub terminal: String,
    /// Which of several such terminals, such as a tmux server's socket.
    pub place: String,
    pub name: String,
    pub tabs: Vec<Tab>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Tab {
    /// Empty if the terminal names it.
    pub title: String,
    pub panes: Panes<Pane>,
    pub foreign: Foreign,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Pane {
    pub folder: String,
    /// Empty for a shell.
    pub agent: String,
    pub session_id: Option<String>,
    pub marks: Marks,
    /// The agent's settings folder, if it is not the usual one.
    pub agent_folder: Option<String>,
    /// Whether the session's file existed. Other programs do not say.
    pub has_transcript: Option<bool>,
    pub trail: Trail,
    pub foreign: Foreign,
}

/// What tells a pane again at the next look. It holds for one boot, and is in no snapshot.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Trail {
    pub tty: Option<Tty>,
    pub agent: Option<ProcessId>,
    /// The terminal's own process, or the tmux server.
    pub terminal: Option<ProcessId>,
    pub terminal_name: String,
    /// Its terminal did not say where it is, so its tab is made up.
    pub is_loose: bool,
    /// When it was first missed, by the boot clock.
    pub gone_ms: Option<u64>,
}

impl Pane {
    pub fn is_session(&self) -> bool {
        !self.agent.is_empty()
    }

    pub fn is_same_session(&self, other: &Self) -> bool {
        self.session_id.is_some() && self.session_id == other.session_id
    }

    /// A session whose id is not known is as good as any of its agent in its folder.
    pub fn is_stood_for_by(&self, other: &Self) -> bool {
        self.is_same_session(other)
            || (self.session_id.is_none() && (&self.agent, &self.folder) == (&other.agent, &other.folder))
    }
}

impl Tab {
    pub fn new(title: &str, panes: Panes<Pane>) -> Self {
        Self { title: title.to_owned(), panes, foreign: Foreign::new() }
    }

    pub fn filter_map(&self, change: &mut impl FnMut(&Pane) -> Option<Pane>) -> Option<Self> {
        Some(Self { title: self.title.clone(), panes: self.panes.filter_map(change)?, foreign: self.foreign.clone() })
    }
}

impl Window {
    pub fn panes(&self) -> impl Iterator<Item = &Pane> {
        self.tabs.iter().flat_map(|tab| tab.panes.list())
    }

    pub fn with_tabs(&self, tabs: Vec<Tab>) -> Self {
        Self { terminal: self.terminal.clone(), place: self.place.clone(), name: self.name.clone(), tabs }
    }
}

impl Desk {
    pub fn tabs(&self) -> impl Iterator<Item = &Tab> {
        self.windows.iter().flat_map(|window| &window.tabs)
    }

    pub fn panes(&self) -> impl Iterator<Item = &Pane> {
        self.windows.iter().flat_map(Window::panes)
    }

    pub fn sessions(&self) -> impl Iterator<Item = &Pane> {
        self.panes().filter(|pane| pane.is_session())
    }

    pub fn has_sessions(&self) -> bool {
        self.sessions().next().is_some()
    }

    /// Visits the panes in order. Tabs and windows that are left empty go.
    pub fn filter_map(&self, mut change: impl FnMut(&Pane) -> Option<Pane>) -> Self {
        let windows = self
            .windows
            .iter()
            .map(|window| window.with_tabs(window.tabs.iter().filter_map(|tab| tab.filter_map(&mut change)).collect()));
        Self { windows: windows.filter(|window| !window.tabs.is_empty()).collect() }
    }

    pub fn without_trails(&self) -> Self {
        self.filter_map(|pane| Some(Pane { trail: Trail::default(), ..pane.clone() }))
    }

    /// Takes over other programs' keys from the tabs and panes of `old` that are still here.
    pub fn inherit(&mut self, old: &Self) {
        let shares = |a: &Tab, b: &Tab, test: fn(&Pane, &Pane) -> bool| {
            a.panes.list().iter().any(|pane| b.panes.list().iter().any(|other| test(pane, other)))
        };
        let same_folder = |a: &Pane, b: &Pane| a.folder == b.folder;
        for tab in self.windows.iter_mut().flat_map(|window| &mut window.tabs) {
            let before = (old.tabs().find(|before| shares(before, tab, Pane::is_same_session)))
                .or_else(|| old.tabs().find(|before| !tab.title.is_empty() && before.title == tab.title))
                .or_else(|| old.tabs().find(|before| shares(before, tab, same_folder)));
            let Some(before) = before else { continue };
            let inherited = tab.filter_map(&mut |pane| {
                let before = (old.panes().find(|before| before.is_same_session(pane)))
                    .or_else(|| before.panes.list().into_iter().find(|before| same_folder(before, pane)));
                Some(Pane { foreign: before.map(|before| before.foreign.clone()).unwrap_or_default(), ..pane.clone() })
            });
            *tab = Tab { foreign: before.foreign.clone(), ..inherited.unwrap_or_else(|| tab.clone()) };
        }
    }
}
