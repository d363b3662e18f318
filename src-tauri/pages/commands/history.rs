//! What the panel's History page asks for. It names a past session, never a folder or a command.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;

use anyhow::Result;
use dotbar_engine::terminals::Jump;
use dotbar_engine::{Engine, agents, text};
use dotbar_insight::git::{self, Replacement};
use dotbar_insight::history::{self, Past, Search};
use dotbar_insight::launch::{self, Launched, Place, Request};
use serde::Serialize;

use crate::state::Shared;

#[derive(Serialize, ts_rs::TS)]
pub struct Listing {
    found: Vec<Past>,
    /// The page offers a new session of each of these agents.
    startable: Vec<&'static str>,
    /// These are the display names of the agents whose past sessions can be read.
    with_history: Vec<&'static str>,
    /// Each agent's display name, under its name.
    agent_names: BTreeMap<&'static str, &'static str>,
    proxies: Vec<String>,
    home: PathBuf,
}

/// Each word of `query` must be in a session's title, folder or id, or in what was said.
/// A search ends early once the page has begun a newer one, or `goes_on` says no to a count of files read.
pub fn search(
    shared: &Shared,
    engine: &Engine,
    query: String,
    viewer: String,
    goes_on: impl Fn(usize, usize) -> bool + Sync,
) -> Result<Listing> {
    let viewer = shared.viewers.named(viewer);
    let ours = viewer.searches.fetch_add(1, Ordering::Relaxed) + 1;
    let progress = |done, total| viewer.searches.load(Ordering::Relaxed) == ours && goes_on(done, total);
    let with_history = agents::ALL.iter().filter(|agent| agent.spec().history.is_some());
    Ok(Listing {
        found: history::list(engine, &Search { query, ..Search::default() }, &progress),
        startable: launch::usual_agents(engine),
        with_history: with_history.map(|agent| agent.display_name()).collect(),
        agent_names: agents::ALL.iter().map(|agent| (agent.name(), agent.display_name())).collect(),
        proxies: engine.config.network.proxies.iter().map(|proxy| proxy.name.to_string()).collect(),
        home: engine.paths.home.clone(),
    })
}

#[derive(Serialize, ts_rs::TS)]
#[serde(rename_all = "snake_case")]
pub enum Resumed {
    /// The note for the user may be empty.
    Opened(String),
    /// Nothing was opened, since its worktree is gone.
    Lost { worktree: String, repository: String, branch: Option<String> },
}

/// With an `agent`, it starts a new session in the past one's folder.
pub fn resume(
    _: &Shared,
    engine: &Engine,
    id: String,
    agent: Option<String>,
    proxy: Option<String>,
    replacement: Option<Replacement>,
) -> Result<Resumed> {
    let past = history::find(engine, &id)?;
    let mut resume = Request::resume(&past);
    if let Some(lost) = git::lost_worktree(engine, &past) {
        let Some(how) = replacement else {
            let name = |path: &Path| text::printable(&path.file_name().unwrap_or_default().to_string_lossy());
            return Ok(Resumed::Lost {
                worktree: name(&lost.root),
                repository: name(&lost.repository),
                branch: lost.branch,
            });
        };
        resume.folder = lost.replace(how)?;
    }
    let request = match agent {
        Some(agent) => Request { agent, proxy, folder: resume.folder, ..Request::default() },
        None => Request { proxy, ..resume },
    };
    Ok(Resumed::Opened(match launch::launch(engine, &request, Place::New(engine.config.launch.clone()))? {
        Launched::Opened(Jump::Partial(why)) | Launched::Found(Jump::Partial(why)) => why,
        _ => String::new(),
    }))
}

pub fn resume_command(_: &Shared, engine: &Engine, id: String) -> Result<String> {
    Ok(launch::shell_line(engine, &Request::resume(&history::find(engine, &id)?))?)
}
