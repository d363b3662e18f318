//! Starting and resuming agents.
//!
//! A terminal is only ever told to run `status launch RESERVATION`. The reservation is a private file, so ids, folders and
//! secrets pass through no shell, and while it lasts it keeps the session from being opened again.

mod command;
mod declared;
mod pane;
mod reservation;
mod variables;

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use dotbar_engine::owners::Tab;
use dotbar_engine::terminals::{Jump, Openers, Spawner};
use dotbar_engine::{Engine, Result, agents, attention, refusal, text};
use serde::{Deserialize, Serialize};

pub(crate) use command::Program;
pub use command::{path_warning, resume_line, shell_line, usual_agents, with_settings};
pub use declared::DeclaredState;
pub use pane::{PaneStage, run_in_pane};
pub use reservation::Reservation;

use crate::history::Past;
use crate::net;
use dotbar_engine::sessions::{self, Session};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Request {
    pub agent: String,
    /// `None` starts a new session.
    pub session_id: Option<String>,
    pub folder: PathBuf,
    /// The agent's settings folder that holds the session, where that is known.
    pub agent_folder: Option<PathBuf>,
    /// A proxy's name, `direct` or `best`, in place of the agent's setting.
    pub proxy: Option<String>,
    pub marks: DeclaredState,
    /// How long the pane waits before it starts the agent.
    pub delay_ms: u64,
}

impl Request {
    /// A session that has nothing to resume starts afresh.
    pub fn resume(past: &Past) -> Self {
        let session_id = (past.live || has_conversation(past)).then(|| past.id.clone());
        Self {
            agent: past.agent.to_string(),
            session_id,
            folder: past.cwd.clone().into(),
            agent_folder: Some(past.agent_folder.clone()),
            ..Self::default()
        }
    }
}

pub fn has_conversation(past: &Past) -> bool {
    agents::named(past.agent).is_none_or(|agent| agent.has_conversation(&past.path))
}

pub enum Readiness {
    Ready,
    /// The session runs already. It has a tab unless it is suspended or in the background.
    Running(Option<Tab>),
    Starting,
}

pub enum Reserved {
    Held(Reservation),
    Running(Option<Tab>),
    Starting,
}

pub enum Launched {
    Opened(Jump),
    /// It was running already.
    Found(Jump),
    /// It was asked for a moment ago.
    Starting,
}

pub fn check_folder(folder: &Path) -> Result<()> {
    let name = text::printable(&folder.to_string_lossy());
    match folder.metadata() {
        _ if !folder.is_absolute() => Err(refusal!("the folder '{name}' is not an absolute path")),
        Ok(about) if about.is_dir() => Ok(()),
        Ok(_) => Err(refusal!("{name} is not a folder")),
        Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => {
            Err(refusal!("the folder {name} is missing"; "bring it back first"))
        }
        Err(cause) => Err(refusal!("cannot enter the folder {name}: {cause}")),
    }
}

fn is_same_folder(one: &Path, other: &Path) -> bool {
    let identity = |path: &Path| path.metadata().map(|about| (about.dev(), about.ino())).ok();
    identity(one) == identity(other)
}

/// Whether this can be launched, found without changing anything.
pub fn check(engine: &Engine, request: &Request, live: &[Session]) -> Result<Readiness> {
    let program = Program::named(&request.agent)?;
    let agent = program.name;
    let of_agent = || live.iter().filter(|live| live.owner.agent.name() == agent);
    if let Some(id) = &request.session_id {
        let same = of_agent().filter(|live| live.id() == Some(id));
        if let Some(live) = same.max_by_key(|live| (live.tab().is_some(), live.facts.started_ms)) {
            return Ok(Readiness::Running(live.tab()));
        }
        let is_for_it =
            |held: &Reservation| held.request.agent == agent && held.request.session_id.as_ref() == Some(id);
        if let Some(held) = Reservation::under_way(engine).find(is_for_it) {
            let tty = held.tty();
            let tab = of_agent().filter_map(|live| live.tab()).find(|tab| Some(&tab.tty) == tty.as_ref());
            return Ok(tab.map_or(Readiness::Starting, |tab| Readiness::Running(Some(tab))));
        }
    }
    check_folder(&request.folder)?;
    command::words(engine, request)?;
    let must_know = program.agent.is_some_and(|agent| agent.spec().may_share_session_unseen);
    let may_have_it = |live: &Session| live.id().is_none() && is_same_folder(&live.folder(), &request.folder);
    if must_know && request.session_id.is_some() && of_agent().any(may_have_it) {
        return Err(refusal!(
            "a {agent} that has not told its session runs in {}, and may have this one", engine.paths.abbreviate(&request.folder);
            "quit it, or run `status install {agent}`"
        ));
    }
    Ok(Readiness::Ready)
}

/// The launches of new sessions whose agents are not yet among the `live` ones.
pub fn starting_afresh(engine: &Engine, live: &[Session]) -> Vec<Request> {
    let has_agent = |tty| live.iter().filter_map(|live| live.tab()).any(|tab| tab.tty == tty);
    let waiting = Reservation::under_way(engine).filter(|held| !held.tty().is_some_and(has_agent));
    waiting.map(|held| held.request).filter(|request| request.session_id.is_none()).collect()
}

pub fn reserve(engine: &Engine, request: &Request, live: &[Session]) -> Result<Reserved> {
    let _turn = Reservation::take_turn(engine)?;
    Ok(match check(engine, request, live)? {
        Readiness::Ready => Reserved::Held(Reservation::issue(engine, request)?),
        Readiness::Running(tab) => Reserved::Running(tab),
        Readiness::Starting => Reserved::Starting,
    })
}

/// Where a launch goes.
pub enum Place {
    /// This process becomes the agent.
    Here,
    New(dotbar_engine::config::Launch),
}

pub fn launch(engine: &Engine, request: &Request, place: Place) -> Result<Launched> {
    let (mut request, mut live) = (request.clone(), sessions::local(engine));
    // The route is chosen here rather than in the pane, so that the caller hears if no route works.
    if command::route(engine, &request)?.as_deref() == Some(command::BEST)
        && matches!(check(engine, &request, &live)?, Readiness::Ready)
    {
        request.proxy = Some(net::best(engine, &request.agent)?);
        live = sessions::local(engine);
    }
    let reservation = match reserve(engine, &request, &live)? {
        Reserved::Held(reservation) => reservation,
        Reserved::Starting => return Ok(Launched::Starting),
        Reserved::Running(Some(tab)) => return attention::jump(engine, &tab).map(Launched::Found),
        Reserved::Running(None) => {
            return Err(refusal!("this session is running, but suspended or in the background"; "bring it back there"));
        }
    };
    let opened = match place {
        Place::Here => Err(pane::run_here(engine, &reservation)),
        Place::New(settings) => {
            let openers = Openers::among(engine.owners().tabs().iter().map(|tab| &tab.owner.environment));
            let spawner = Spawner::new(agents::child_variables());
            openers
                .choose(settings.terminal)
                .and_then(|opener| opener.open(&reservation.pane(), settings.open_in, &spawner))
        }
    };
    match opened {
        Ok(_) => reservation.hand_over(engine),
        Err(_) => reservation.cancel(),
    }
    opened.map(Launched::Opened)
}
