//! Opening tabs and windows in a terminal, and reading how they are laid out.

use serde::{Deserialize, Serialize};

use super::build::{self, Builder};
use super::layout::{LayoutWindow, NewPane, OpenPane};
use super::{AttachedClient, Attachment, Feature, Identity, Jump, Spawner, Spot, Terminal, names_with, spawn};
use crate::process::{Kernel, Table, Tty, own_pid};
use crate::status::Color;
use crate::{Result, refusal};

/// The setting `launch.open_in`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum OpenIn {
    Tab,
    Window,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scope {
    /// The caller's window, else the one last used.
    Current,
    All,
}

#[derive(Debug, Default, PartialEq)]
pub struct Restored {
    /// Each pane that was not opened, counted from 0 through the tabs in the order of `Panes::list`, and why.
    pub failures: Vec<(usize, String)>,
    /// What the user should know, such as that a split could not be made.
    pub note: Option<String>,
    /// The name that a multiplexer gave the window, since the wanted one may be taken.
    pub name: Option<String>,
    /// No terminal shows the window. This says how to attach one.
    pub unseen: Option<String>,
}

/// One server or running copy of a terminal.
pub trait Opener: Terminal + Builder {
    /// Reaches the terminal when neither the caller nor an agent runs in it. `place` is where a snapshot saw it, or empty.
    fn at(place: &str) -> Result<Self>
    where
        Self: Sized;

    /// Returns the terminal's name in `launch.terminal` and in snapshots.
    fn launch_name(&self) -> &'static str {
        self.kind().launch.map_or("", |launch| launch.name)
    }

    /// Tells this copy of the terminal from others of the same name, as the path of a socket does.
    fn place(&self) -> String {
        String::new()
    }

    /// Two openers with the same key drive the same terminal.
    fn key(&self) -> (&'static str, String) {
        (self.launch_name(), self.place())
    }

    /// Whether `read` can make macOS ask the user for consent.
    fn read_needs_consent(&self) -> bool {
        self.app().is_some()
    }

    fn is_readable(&self) -> bool {
        self.kind().has(Feature::Layout)
    }

    /// Reads the windows, tabs and splits. It never starts the terminal.
    fn read(&self, _scope: Scope) -> Result<Vec<LayoutWindow<OpenPane>>> {
        Err(refusal!("Dotbar cannot read the layout of {}", self.launch_name(); "use {}", names_with(Feature::Layout)))
    }

    /// For a multiplexer, lists the clients that show it.
    fn attached(&self) -> Vec<AttachedClient> {
        Vec::new()
    }

    /// Returns whether a client that is starting has come.
    fn await_client(&self) -> bool {
        spawn::once_up(|| self.attached().pop()).is_some()
    }

    /// For a multiplexer, gives the pane that attaches to this window, or else to the one that a jump last chose.
    /// There is none for a window that is gone.
    fn attach_pane(&self, _to: Option<&Attachment>) -> Option<NewPane> {
        None
    }

    /// For a multiplexer, names the terminal from which its server was started.
    fn started_from(&self) -> Option<Identity> {
        None
    }

    /// Opens one pane and brings it to the front. A tab goes `beside` that one, if the terminal can find it.
    fn open(&self, start: &NewPane, open_in: OpenIn, beside: Option<&Spot>, spawner: &Spawner) -> Result<Jump> {
        build::open(self, start, open_in, beside, spawner)
    }

    /// Opens one new window. An error means that no pane was opened.
    fn restore(&self, window: &LayoutWindow<NewPane>, spawner: &Spawner) -> Result<Restored> {
        build::restore(self, window, spawner)
    }
}

/// Returns the ttys of this process and its ancestors, nearest first. An agent may run its commands on no tty, or on
/// one of their own.
pub fn callers_ttys() -> Vec<Tty> {
    Kernel.ancestry(own_pid()).filter_map(|process| process.tty).collect()
}

/// Drops a title that Dotbar painted, since its dot would be untrue by the time it was restored.
pub fn own_title(title: &str) -> String {
    let is_painted = Color::of_title(title) != Color::None || title.starts_with(Color::None.dot());
    if is_painted { String::new() } else { title.to_owned() }
}
