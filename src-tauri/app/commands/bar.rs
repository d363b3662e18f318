//! What the bar's page asks for. The finder and the panel also start from `board`.

use dotbar_engine::terminals::{self, Feature};
use dotbar_engine::views::Board;
use serde::Serialize;
use tauri::{AppHandle, Manager};

use crate::shell::bar::{self, Bar};
use crate::shell::placement::{Content, Point};
use crate::state::{LiveBoard, report};

#[derive(Serialize, ts_rs::TS)]
pub struct FirstBoard {
    board: Option<Board>,
    shows_bar: bool,
    /// This names the terminal that an offer may ask consent for.
    consent_terminal: String,
}

/// A page asks once, when it has loaded or was reloaded after a crash. Events tell it of each change after that.
pub fn board(app: &AppHandle) -> FirstBoard {
    report(bar::tell_room(app));
    let board = app.state::<LiveBoard>().latest.lock().clone();
    FirstBoard {
        board,
        shows_bar: app.state::<Bar>().is_visible(),
        consent_terminal: terminals::names_with(Feature::FrontConsent),
    }
}

pub fn fit(app: &AppHandle, content: Content) {
    report(bar::fit(app, content));
}

pub fn drag(app: &AppHandle, moved: Point, done: bool) {
    report(bar::drag(app, moved, done));
}
