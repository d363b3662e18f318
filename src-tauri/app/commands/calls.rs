//! The Actions view, which lists a session's tool calls. The page asks only while the view shows.

use anyhow::{Context, Result};
use dotbar_engine::Engine;
use dotbar_insight::feed::{self, Call, CallDetail, Reader};
use tauri::{AppHandle, Manager};

use crate::state::{FollowedTranscript, LiveBoard};

/// Returns `None` if the calls are as they were last sent, unless the page asks for them `afresh`.
pub fn calls(app: &AppHandle, engine: &Engine, key: String, afresh: bool) -> Result<Option<Vec<Call>>> {
    let transcript = match engine.store.daemon_record(&key) {
        Some(tabless) => feed::transcript_by_id(engine, tabless.facts.session_id())?,
        None => feed::transcript_of(engine, &app.state::<LiveBoard>().tab(engine, &key)?)?,
    };
    let mut followed = app.state::<FollowedTranscript>().inner().0.lock();
    followed.take_if(|reader| *reader.transcript() != transcript);
    let is_new = followed.is_none();
    let reader = followed.get_or_insert_with(|| Reader::open(transcript));
    Ok((reader.advance()? || is_new || afresh).then(|| reader.calls()))
}

pub fn call(app: &AppHandle, _: &Engine, id: String) -> Result<CallDetail> {
    Ok(app.state::<FollowedTranscript>().0.lock().as_ref().context("that session has ended")?.detail(&id)?)
}
