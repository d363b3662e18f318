//! What a snapshot holds: windows, tabs and panes, with the session in each.

use dotbar_engine::process::{ProcessId, Tty};
use dotbar_engine::status::Destination;
use dotbar_engine::terminals::Attachment;
use dotbar_engine::terminals::layout::Panes;
use serde::{Deserialize, Serialize};

use crate::launch::Marks;

/// Keys that another program wrote. Those of a later release are an object under `dotbar`.
pub type Foreign = serde_json::Map<String, serde_json::Value>;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Layout {
    pub windows: Vec<SavedWindow>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct SavedWindow {
    /// The terminal's launch name, which is empty where it is not known.
    pub terminal: String,
    /// This tells several such terminals apart, as the path of a socket does.
    pub place: String,
    pub name: String,
    pub tabs: Vec<SavedTab>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SavedTab {
    /// The title is empty if the terminal names the tab.
    pub title: String,
    pub panes: Panes<SavedPane>,
    pub foreign: Foreign,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct SavedPane {
    pub folder: String,
    /// A shell has an empty name here.
    pub agent: String,
    pub session_id: Option<String>,
    /// What the session was called.
    pub title: String,
    pub marks: Marks,
    /// The pane held a multiplexer's client.
    pub attachment: Option<Attachment>,
    /// The pane held a `status wrap` to there.
    pub destination: Option<Destination>,
    /// The agent's settings folder, if it is not the usual one.
    pub agent_folder: Option<String>,
    /// Whether the session's file existed. Other programs do not say.
    pub has_transcript: Option<bool>,
    pub identity: PaneIdentity,
    pub foreign: Foreign,
}

/// This recognises a pane at the next look. It holds for one boot, and is in no snapshot.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PaneIdentity {
    pub tty: Option<Tty>,
    pub agent: Option<ProcessId>,
    /// The first process in the pane, which is left when the user quits the agent.
    pub shell: Option<ProcessId>,
    /// The terminal's own process, or a multiplexer's server.
    pub terminal: Option<ProcessId>,
    pub terminal_name: String,
    /// The terminal did not say where the pane is, so its tab is made up.
    #[serde(rename = "is_loose")]
    pub is_unplaced: bool,
    pub is_working: bool,
    /// When the pane was first missed, by the boot clock.
    pub gone_ms: Option<u64>,
}

impl SavedPane {
    pub fn is_session(&self) -> bool {
        !self.agent.is_empty() || self.destination.is_some()
    }

    pub fn is_same_session(&self, other: &Self) -> bool {
        self.session_id.is_some() && self.session_id == other.session_id
    }

    /// A session whose id is not known is as good as any of its agent in its folder.
    pub fn is_stood_for_by(&self, other: &Self) -> bool {
        self.is_same_session(other)
            || (self.session_id.is_none()
                && (&self.agent, &self.folder, &self.destination) == (&other.agent, &other.folder, &other.destination))
    }
}

impl SavedTab {
    pub fn new(title: &str, panes: Panes<SavedPane>) -> Self {
        Self { title: title.to_owned(), panes, foreign: Foreign::new() }
    }

    pub fn filter_map(&self, change: &mut impl FnMut(&SavedPane) -> Option<SavedPane>) -> Option<Self> {
        Some(Self { title: self.title.clone(), panes: self.panes.filter_map(change)?, foreign: self.foreign.clone() })
    }
}

impl SavedWindow {
    pub fn panes(&self) -> impl Iterator<Item = &SavedPane> {
        self.tabs.iter().flat_map(|tab| tab.panes.list())
    }

    pub fn with_tabs(&self, tabs: Vec<SavedTab>) -> Self {
        Self { terminal: self.terminal.clone(), place: self.place.clone(), name: self.name.clone(), tabs }
    }

    pub fn filter_map(&self, change: &mut impl FnMut(&SavedPane) -> Option<SavedPane>) -> Self {
        self.with_tabs(self.tabs.iter().filter_map(|tab| tab.filter_map(change)).collect())
    }
}

impl Layout {
    pub fn tabs(&self) -> impl Iterator<Item = &SavedTab> {
        self.windows.iter().flat_map(|window| &window.tabs)
    }

    pub fn panes(&self) -> impl Iterator<Item = &SavedPane> {
        self.windows.iter().flat_map(SavedWindow::panes)
    }

    pub fn sessions(&self) -> impl Iterator<Item = &SavedPane> {
        self.panes().filter(|pane| pane.is_session())
    }

    pub fn has_sessions(&self) -> bool {
        self.sessions().next().is_some()
    }

    /// Visits the panes in order. Tabs and windows that are left empty go.
    pub fn filter_map(&self, mut change: impl FnMut(&SavedPane) -> Option<SavedPane>) -> Self {
        let windows = self.windows.iter().map(|window| window.filter_map(&mut change));
        Self { windows: windows.filter(|window| !window.tabs.is_empty()).collect() }
    }

    pub fn filter(&self, mut keep: impl FnMut(&SavedPane) -> bool) -> Self {
        self.filter_map(|pane| keep(pane).then(|| pane.clone()))
    }

    pub fn without_identities(&self) -> Self {
        self.filter_map(|pane| Some(SavedPane { identity: PaneIdentity::default(), ..pane.clone() }))
    }

    /// Takes over other programs' keys from the tabs and panes of `old` that are still here. A tab is known by a
    /// session in it, else by its title, else by a folder.
    pub fn inherit(&mut self, old: &Self) {
        let shares = |a: &SavedTab, b: &SavedTab, test: fn(&SavedPane, &SavedPane) -> bool| {
            a.panes.list().iter().any(|pane| b.panes.list().iter().any(|other| test(pane, other)))
        };
        let same_folder = |a: &SavedPane, b: &SavedPane| a.folder == b.folder;
        for tab in self.windows.iter_mut().flat_map(|window| &mut window.tabs) {
            let before = (old.tabs().find(|before| shares(before, tab, SavedPane::is_same_session)))
                .or_else(|| old.tabs().find(|before| !tab.title.is_empty() && before.title == tab.title))
                .or_else(|| old.tabs().find(|before| shares(before, tab, same_folder)));
            let Some(before) = before else { continue };
            let inherited = tab.filter_map(&mut |pane| {
                let before = (old.panes().find(|before| before.is_same_session(pane)))
                    .or_else(|| before.panes.list().into_iter().find(|before| same_folder(before, pane)));
                let foreign = before.map(|before| before.foreign.clone()).unwrap_or_default();
                Some(SavedPane { foreign, ..pane.clone() })
            });
            *tab = SavedTab { foreign: before.foreign.clone(), ..inherited.unwrap_or_else(|| tab.clone()) };
        }
    }
}
