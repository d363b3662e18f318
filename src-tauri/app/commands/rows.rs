//! What the user does to a row, which is a session or an incident.

use anyhow::{Result, ensure};
use dotbar_engine::attention::{self, Action, Continuing, Undo};
use dotbar_engine::{Engine, sessions};
use parking_lot::Mutex;
use serde::Serialize;
use tauri::{AppHandle, Manager};

use crate::state::shared;

/// The key of the row that was last acted on, in whichever window, and how to take that back.
#[derive(Default)]
pub struct LastAction(Mutex<(String, Vec<Undo>)>);

/// An action on an incident goes to each of its sessions that has a tab.
pub fn act(app: &AppHandle, engine: &Engine, key: String, action: Action) -> Result<()> {
    let board = &shared(app).board;
    let tabs = match board.incident(&key) {
        Ok(incident) => incident.members.iter().filter_map(|key| board.tab(engine, key).ok()).collect(),
        Err(_) => vec![board.tab(engine, &key)?],
    };
    let mut last = app.state::<LastAction>().inner().0.lock();
    *last = (key, Vec::new());
    for tab in tabs {
        last.1.push(attention::act(engine, &tab, &action)?);
    }
    Ok(())
}

pub fn undo(app: &AppHandle, engine: &Engine, key: String) -> Result<()> {
    let mut last = app.state::<LastAction>().inner().0.lock();
    ensure!(last.0 == key, "only the last action can be undone");
    let (_, undos) = std::mem::take(&mut *last);
    let outcomes: Vec<_> = undos.iter().map(|undo| undo.apply(engine)).collect();
    Ok(outcomes.into_iter().collect::<Result<(), _>>()?)
}

#[derive(Serialize, ts_rs::TS)]
#[serde(rename_all = "snake_case")]
pub enum Closing {
    /// Nothing was done, since the session does this.
    Ask(&'static str),
    /// It can be resumed by this id.
    Closed(Option<String>),
}

pub fn close(app: &AppHandle, engine: &Engine, key: String, has_agreed: bool) -> Result<Closing> {
    let tab = shared(app).board.tab(engine, &key)?;
    let session = sessions::of_tab(engine, &tab);
    if let Some(why) = attention::reason_to_ask(engine, &session).filter(|_| !has_agreed) {
        return Ok(Closing::Ask(why));
    }
    attention::close(engine, &tab, has_agreed)?;
    Ok(Closing::Closed(session.id().map(str::to_owned)))
}

pub fn continue_incident(app: &AppHandle, engine: &Engine, key: String, how: Continuing) -> Result<()> {
    Ok(attention::plan_continuing(engine, &shared(app).board.incident(&key)?, how).map(drop)?)
}
