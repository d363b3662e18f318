//! The Actions view, which lists a session's tool calls. The page asks only while the view shows.

use anyhow::{Context, Result};
use dotbar_engine::Engine;
use dotbar_insight::feed::{self, Call, CallDetail, Reader};

use crate::state::Shared;

/// Returns `None` if the calls are as they were last sent, unless the page asks for them `afresh`.
pub fn calls(shared: &Shared, engine: &Engine, key: String, afresh: bool, viewer: String) -> Result<Option<Vec<Call>>> {
    let transcript = match engine.store.daemon_record(&key) {
        Some(tabless) => feed::transcript_by_id(engine, tabless.facts.session_id())?,
        None => feed::transcript_of(engine, &shared.board.tab(engine, &key)?)?,
    };
    let viewer = shared.viewers.named(viewer);
    let mut followed = viewer.transcript.lock();
    followed.take_if(|reader| *reader.transcript() != transcript);
    let is_new = followed.is_none();
    let reader = followed.get_or_insert_with(|| Reader::open(transcript));
    Ok((reader.advance()? || is_new || afresh).then(|| reader.calls()))
}

pub fn call(shared: &Shared, _: &Engine, id: String, viewer: String) -> Result<CallDetail> {
    Ok(shared.viewers.named(viewer).transcript.lock().as_ref().context("that session has ended")?.detail(&id)?)
}
