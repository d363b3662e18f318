//! What the user says back to a session, and what they have half typed.

use std::collections::BTreeMap;

use anyhow::Result;
use dotbar_engine::agents::request::Answer;
use dotbar_engine::{Engine, inbox};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tauri::{AppHandle, Manager};

use crate::state::shared;

pub fn answer(app: &AppHandle, engine: &Engine, key: String, id: String, answer: Answer) -> Result<()> {
    let tab = shared(app).board.tab(engine, &key)?;
    Ok(inbox::answer(engine, tab.owner.process.id, &id, answer)?)
}

pub fn reply(app: &AppHandle, engine: &Engine, key: String, session_id: String, text: String) -> Result<()> {
    let tab = shared(app).board.tab(engine, &key)?;
    Ok(inbox::reply(engine, tab.owner.process.id, &session_id, &text)?)
}

/// What the user has half typed to a session.
#[derive(Clone, Serialize, Deserialize, ts_rs::TS)]
pub struct Draft {
    text: String,
    /// The conversation that it was written to.
    session_id: String,
    /// The request that it was written for, or empty for a reply.
    request: String,
}

/// The app keeps them, by session, since both windows show them and the panel's page ends when it closes.
#[derive(Default)]
pub struct Drafts(Mutex<BTreeMap<String, Draft>>);

pub fn drafts(app: &AppHandle) -> BTreeMap<String, Draft> {
    app.state::<Drafts>().0.lock().clone()
}

pub fn keep_draft(app: &AppHandle, key: String, draft: Option<Draft>) {
    let mut drafts = app.state::<Drafts>().inner().0.lock();
    match draft {
        Some(draft) => drafts.insert(key, draft),
        None => drafts.remove(&key),
    };
}
