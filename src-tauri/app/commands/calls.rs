//! The Actions view, which lists a session's tool calls. The page asks only while the view shows.

use anyhow::{Context, Result};
use dotbar_engine::Engine;
use dotbar_insight::feed::{self, Call, CallDetail, Reader};
use parking_lot::Mutex;
use tauri::{AppHandle, Manager};

use crate::state::{FollowedTranscripts, LiveBoard};

fn followed(app: &AppHandle, in_panel: bool) -> &Mutex<Option<Reader>> {
    let all = app.state::<FollowedTranscripts>().inner();
    if in_panel { &all.panel } else { &all.inbox }
}

/// Returns `None` if the calls are as they were last sent, unless the page asks for them `afresh`.
pub fn calls(app: &AppHandle, engine: &Engine, key: String, afresh: bool, in_panel: bool) -> Result<Option<Vec<Call>>> {
    let transcript = match engine.store.daemon_record(&key) {
        Some(tabless) => feed::transcript_by_id(engine, tabless.facts.session_id())?,
        None => feed::transcript_of(engine, &app.state::<LiveBoard>().tab(engine, &key)?)?,
    };
    let mut followed = followed(app, in_panel).lock();
    followed.take_if(|reader| *reader.transcript() != transcript);
    let is_new = followed.is_none();
    let reader = followed.get_or_insert_with(|| Reader::open(transcript));
    Ok((reader.advance()? || is_new || afresh).then(|| reader.calls()))
}

pub fn call(app: &AppHandle, _: &Engine, id: String, in_panel: bool) -> Result<CallDetail> {
    Ok(followed(app, in_panel).lock().as_ref().context("that session has ended")?.detail(&id)?)
}
