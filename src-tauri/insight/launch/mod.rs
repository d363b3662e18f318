//! Starting and resuming agents.
//!
//! A terminal is only ever told to run `status launch RESERVATION`. The reservation is a private file, so ids, folders and
//! secrets pass through no shell, and while it lasts it keeps the session from being opened again.

mod command;
mod marks;
mod neighbour;
mod pane;
mod reservation;
mod variables;

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use dotbar_engine::owners::Tab;
use dotbar_engine::sessions::{self, Session};
use dotbar_engine::terminals::Jump;
use dotbar_engine::{Engine, Result, agents, attention, refusal, text};
use serde::{Deserialize, Serialize};

pub(crate) use command::Program;
pub use command::{path_warning, resume_line, shell_line, usual_agents, with_settings};
pub use marks::Marks;
pub use pane::{PaneStage, run_in_pane, wrap_pane};
pub use reservation::Reservation;

use crate::history::Past;
use crate::net;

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
    pub marks: Marks,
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

/// Why a session must not be opened again.
pub enum AlreadyOpen {
    /// It has a tab unless it is suspended or in the background.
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

/// Returns `None` if the request can be launched now. It reserves nothing.
pub fn check(engine: &Engine, request: &Request, sessions: &[Session]) -> Result<Option<AlreadyOpen>> {
    let program = Program::named(&request.agent)?;
    let agent = program.name;
    let of_agent = || sessions.iter().filter(|session| session.owner.agent.name() == agent);
    if let Some(id) = &request.session_id {
        let same = of_agent().filter(|session| session.id() == Some(id));
        if let Some(session) = same.max_by_key(|session| (session.tab().is_some(), session.facts.started_ms)) {
            return Ok(Some(AlreadyOpen::Running(session.tab())));
        }
        let is_for_it =
            |held: &Reservation| held.request.agent == agent && held.request.session_id.as_ref() == Some(id);
        if let Some(held) = Reservation::under_way(engine).find(is_for_it) {
            let tab = held.tab_among(of_agent());
            return Ok(Some(if tab.is_some() { AlreadyOpen::Running(tab) } else { AlreadyOpen::Starting }));
        }
    }
    check_folder(&request.folder)?;
    command::words(engine, request)?;
    let must_know = program.agent.is_some_and(|agent| agent.spec().may_share_session_unseen);
    let may_have_it = |other: &Session| other.id().is_none() && is_same_folder(&other.folder(), &request.folder);
    if must_know && request.session_id.is_some() && of_agent().any(may_have_it) {
        return Err(refusal!(
            "a {agent} that has not told its session runs in {}, and may have this one", engine.paths.abbreviate(&request.folder);
            "quit it, or run `status install {agent}`"
        ));
    }
    Ok(None)
}

pub fn is_under_way(engine: &Engine) -> bool {
    Reservation::under_way(engine).next().is_some()
}

/// Returns the launches of new sessions whose agents are not yet among `sessions`.
pub fn starting_afresh(engine: &Engine, sessions: &[Session]) -> Vec<Request> {
    let waiting = Reservation::under_way(engine).filter(|held| held.tab_among(sessions).is_none());
    waiting.map(|held| held.request).filter(|request| request.session_id.is_none()).collect()
}

pub fn reserve(engine: &Engine, request: &Request, sessions: &[Session]) -> Result<Result<Reservation, AlreadyOpen>> {
    let _turn = Reservation::take_turn(engine)?;
    match check(engine, request, sessions)? {
        None => Reservation::issue(engine, request).map(Ok),
        Some(open) => Ok(Err(open)),
    }
}

/// Where a launch goes.
pub enum Place {
    /// This process becomes the agent.
    Here,
    New(dotbar_engine::config::Launch),
}

pub fn launch(engine: &Engine, request: &Request, place: Place) -> Result<Launched> {
    let (mut request, mut running) = (request.clone(), sessions::local(engine));
    // The route is chosen here rather than in the pane, so that the caller hears if no route works.
    if command::route(engine, &request)?.as_deref() == Some(command::BEST)
        && check(engine, &request, &running)?.is_none()
    {
        request.proxy = Some(net::best(engine, &request.agent)?);
        // Probing takes seconds, in which the session may have been opened.
        running = sessions::local(engine);
    }
    let reservation = match reserve(engine, &request, &running)? {
        Ok(reservation) => reservation,
        Err(AlreadyOpen::Starting) => return Ok(Launched::Starting),
        Err(AlreadyOpen::Running(Some(tab))) => return attention::jump(engine, &tab).map(Launched::Found),
        Err(AlreadyOpen::Running(None)) => {
            return Err(refusal!("this session is running, but suspended or in the background"; "bring it back there"));
        }
    };
    let opened = match place {
        Place::Here => Err(pane::run_here(engine, &reservation)),
        Place::New(settings) => neighbour::open(engine, &reservation, &settings, &running),
    };
    match opened {
        Ok(_) => reservation.hand_over(engine),
        Err(_) => reservation.cancel(),
    }
    opened.map(Launched::Opened)
}
