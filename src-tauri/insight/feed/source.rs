//! Finds a session's transcript.

use std::path::{Path, PathBuf};

use dotbar_engine::owners::Tab;
use dotbar_engine::{Engine, Result, refusal};

use super::formats;
use crate::{history, running};

#[derive(Clone, Debug, PartialEq)]
pub struct Source {
    pub agent: &'static str,
    pub path: PathBuf,
}

/// Refuses an agent whose tool calls cannot be read.
pub fn check_agent(agent: &str) -> Result<()> {
    formats::of(agent).map(drop)
}

pub fn source_of(engine: &Engine, tab: &Tab) -> Result<Source> {
    let agent = tab.owner.agent.name();
    if tab.owner.agent.is_remote() {
        return Err(refusal!("the session in {} runs elsewhere, and its transcript is not read from here", tab.tty));
    }
    check_agent(agent)?;
    let facts = engine.session(tab, "").facts;
    let told = Some(Path::new(facts.transcript())).filter(|path| path.is_absolute() && path.is_file());
    // With no hooks, or since the agent's own file named another session, only the id is known.
    let by_id = || {
        let resumed = || {
            running::all(engine).into_iter().find(|live| live.tab.as_ref().is_some_and(|its| its.tty == tab.tty))?.id
        };
        let id = Some(facts.session_id().to_owned()).filter(|id| running::is_session_id(id)).or_else(resumed)?;
        history::file_of(agent, &tab.owner.folder(&engine.paths.home), &id)
    };
    let path = match told {
        Some(path) if path.to_string_lossy().contains(facts.session_id()) => Some(path.to_owned()),
        told => by_id().or(told.map(Path::to_owned)),
    };
    let missing = || {
        refusal!(
            "the session in {} has no transcript yet", tab.tty;
            "it appears after the first prompt"
        )
    };
    path.map(|path| Source { agent, path }).ok_or_else(missing)
}

/// By its id, or by a start of it that no other shares.
pub fn source_by_id(engine: &Engine, id: &str) -> Result<Source> {
    let running = running::all(engine).into_iter().find(|live| live.id.as_deref() == Some(id));
    if let Some(tab) = running.and_then(|live| live.tab) {
        return source_of(engine, &tab);
    }
    let past = history::find(engine, id)?;
    check_agent(past.agent).map(|()| Source { agent: past.agent, path: past.path })
}
