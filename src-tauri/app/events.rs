//! What the app pushes to its pages.

use dotbar_insight::snapshots::AutosaveStatus;
use serde::Serialize;
use tauri::{AppHandle, Emitter};

use crate::board_changes::BoardChange;

#[derive(Clone, Serialize, strum::IntoStaticStr, ts_rs::TS)]
#[serde(tag = "name", content = "data", rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum PageEvent {
    Board(BoardChange),
    Autosave(AutosaveStatus),
    Shortcuts(BoundShortcuts),
    /// The bar shows this message for a while.
    Notice(String),
    BarVisible(bool),
    /// The bar learns whether it opens upward, and how tall it may be.
    Room(bool, f64),
    /// The pointer is this far from the bar's bottom left corner, or has left the bar.
    #[cfg_attr(not(target_os = "macos"), allow(dead_code))]
    Pointer(Option<(f64, f64)>),
    /// The wheel turned this many notches downward over the bar or the Inbox.
    #[cfg_attr(not(target_os = "linux"), allow(dead_code))]
    Wheel(f64),
    Inbox(InboxState),
    /// The panel was asked for again, and the command `wanted` says at which page.
    PanelWanted(()),
    /// A search of history has read this many files, out of that many.
    Searched(usize, usize),
}

#[derive(Clone, Default, Serialize, ts_rs::TS)]
pub struct InboxState {
    pub is_open: bool,
    /// It was opened on this session's card.
    pub key: Option<String>,
}

/// A shortcut is empty if it is turned off or could not be taken.
#[derive(Clone, Default, Serialize, ts_rs::TS)]
pub struct BoundShortcuts {
    pub next: String,
    pub find: String,
    pub back: String,
    pub problems: Vec<String>,
}

impl PageEvent {
    pub fn send(self, app: &AppHandle) -> anyhow::Result<()> {
        Ok(app.emit(<&str>::from(&self), self)?)
    }
}
