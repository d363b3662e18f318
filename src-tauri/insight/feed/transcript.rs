//! Finds a session's transcript.

use std::path::PathBuf;

use dotbar_engine::agents::feed::Feed;
use dotbar_engine::owners::Tab;
use dotbar_engine::{Engine, Result, agents, refusal, sessions};

use crate::history;

#[derive(Clone, Debug, PartialEq)]
pub struct Transcript {
    pub agent: &'static str,
    /// This is no file for a session in a database.
    pub path: PathBuf,
}

/// Refuses an agent whose tool calls cannot be read.
pub fn format_of(agent: &str) -> Result<&'static dyn Feed> {
    let known = agents::named(agent);
    known.and_then(|agent| agent.spec().feed).ok_or_else(|| {
        let name = known.map_or(agent, |agent| agent.display_name());
        refusal!("{name} has no feed"; "Dotbar reads the tool calls of {}", agents::listed(|agent| agent.spec().feed.is_some()))
    })
}

pub fn transcript_of(engine: &Engine, tab: &Tab) -> Result<Transcript> {
    let agent = tab.owner.agent.name();
    if tab.owner.agent.is_remote() {
        return Err(refusal!("the session in {} runs elsewhere, and its transcript is not read from here", tab.tty));
    }
    format_of(agent)?;
    let path = history::live_transcript(engine, &sessions::of_tab(engine, tab));
    let missing = || refusal!("the session in {} has no transcript yet", tab.tty; "it appears after the first prompt");
    path.map(|path| Transcript { agent, path }).ok_or_else(missing)
}

/// The tab in which a session with such an id runs now.
pub fn tab_running(engine: &Engine, is_it: impl Fn(&str) -> bool) -> Option<Tab> {
    sessions::local(engine).into_iter().find(|live| live.id().is_some_and(&is_it))?.tab()
}

/// Finds a session by its id, or by a start of it that no other shares.
pub fn transcript_by_id(engine: &Engine, id: &str) -> Result<Transcript> {
    if let Some(tab) = tab_running(engine, |running| running == id) {
        return transcript_of(engine, &tab);
    }
    let past = history::find(engine, id)?;
    format_of(past.agent).map(|_| Transcript { agent: past.agent, path: past.transcript() })
}
