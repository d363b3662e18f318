//! Which sessions run now.

use std::path::PathBuf;

use dotbar_engine::Engine;
use dotbar_engine::agents::Agent;
use dotbar_engine::agents::Running;
use dotbar_engine::owners::Tab;
use dotbar_engine::process;
use dotbar_engine::status::Facts;

use crate::launch::Program;

#[derive(Clone)]
pub struct Live {
    pub agent: &'static dyn Agent,
    /// `None` until the agent has told it.
    pub id: Option<String>,
    /// Whether it was started to resume this very session.
    pub is_resumed: bool,
    /// Where it was started, which is where it can be resumed.
    pub folder: PathBuf,
    /// The folder with the agent's settings.
    pub agent_folder: PathBuf,
    /// `None` for one that is suspended, or runs in the background.
    pub tab: Option<Tab>,
    pub facts: Facts,
}

/// What may stand in a command as a session's id.
pub fn is_session_id(id: &str) -> bool {
    let is_edge = |byte: Option<&u8>| byte.is_some_and(u8::is_ascii_alphanumeric);
    id.len() <= 128
        && is_edge(id.as_bytes().first())
        && is_edge(id.as_bytes().last())
        && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._:-".contains(&byte))
}

/// A resumed Codex tells its id only at the next prompt, so until then its arguments do.
fn id_in_arguments(owner: &Running) -> Option<&str> {
    let ours = Program::named(owner.agent.name()).ok()?.resume_word;
    let is_resume = |word: &str| [owner.agent.resume_word(), ours, "-r"].contains(&word);
    let is_fork = owner.arguments.iter().any(|word| word.starts_with("--fork"));
    owner.arguments.windows(2).find(|pair| is_resume(&pair[0]) && !is_fork).map(|pair| pair[1].as_str())
}

fn live(engine: &Engine, owner: &Running, tab: Option<Tab>, facts: Facts) -> Live {
    let told = Some(facts.session_id()).filter(|id| !id.is_empty());
    let id = told.or_else(|| id_in_arguments(owner)).filter(|id| is_session_id(id)).map(str::to_owned);
    let folder = match facts.first_folder() {
        "" => process::cwd(owner.process.id.pid).unwrap_or_default(),
        known => known.into(),
    };
    let is_resumed = id.is_some() && id.as_deref() == id_in_arguments(owner);
    Live { agent: owner.agent, id, is_resumed, folder, agent_folder: owner.folder(&engine.paths.home), tab, facts }
}

pub fn all(engine: &Engine) -> Vec<Live> {
    among(engine, engine.owners().agents())
}

/// As [`all`], for a caller that has the agents already.
pub fn among(engine: &Engine, mut agents: Vec<Running>) -> Vec<Live> {
    // What a remote session says of itself must never become a path or a command here.
    agents.retain(|running| !running.agent.is_remote());
    let sessions: Vec<_> = engine.owners().settle(agents.clone()).iter().map(|tab| engine.session(tab, "")).collect();
    let tabless = engine.tabless(sessions.iter()).into_iter().map(|guest| live(engine, &guest.host, None, guest.facts));
    let suspended = agents.iter().filter(|owner| owner.process.suspended).filter_map(|owner| {
        let tab = Tab { tty: owner.process.tty.clone()?, owner: owner.clone() };
        Some(live(engine, owner, None, engine.session(&tab, "").facts))
    });
    let in_tabs =
        sessions.into_iter().map(|session| live(engine, &session.tab.owner, Some(session.tab.clone()), session.facts));
    in_tabs.chain(tabless).chain(suspended).filter(|live| !live.facts.is_closed()).collect()
}
