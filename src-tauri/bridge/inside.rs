//! `status` on the far side, for a caller that no engine follows there. It forwards, and needs no settings and no store.

mod caller;

use std::fs;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use dotbar_engine::agents::{Agent, Payload};
use dotbar_engine::doctor::{Check, Level};
use dotbar_engine::process::far_side;
use dotbar_engine::{ErrorKind, Result, child, refusal};

use crate::asylum::EVENT_PATH;
use crate::client::{Request, Route};
use crate::http::{DECLARE_PATH, WRAP_AGAIN};
use crate::{logins, route, trim};
use caller::CallerSession;
pub(crate) use caller::own_place;

/// This leaves a process the time to start and end within two seconds.
const TIME_LIMIT: Duration = Duration::from_millis(1800);
const OVERDUE: Duration = Duration::from_secs(1);
/// This is enough to send, and over a near link to hear the answer.
const TIME_ON_LOST_LINK: Duration = Duration::from_millis(50);

/// A process whose status belongs to a tab elsewhere.
pub struct Inside {
    route: Route,
    obstacle: Option<&'static str>,
}

impl Inside {
    pub fn detect() -> Option<Self> {
        Self::detect_for(None)
    }

    /// `hook_of` is the agent whose hook this process is, which shows what ran it to be that agent.
    pub fn detect_for(hook_of: Option<&dyn Agent>) -> Option<Self> {
        let CallerSession { variables, obstacle } = CallerSession::find(hook_of)?;
        let route = if far_side::has(&variables) { logins::own_route(&variables) } else { Route::of(&variables) }?;
        Some(Self { route, obstacle })
    }

    /// The time limit covers `read` too. There is nobody to tell of a failure.
    pub fn forward_event(self, agent: Option<&'static dyn Agent>, read: fn() -> Vec<u8>) {
        child::within(TIME_LIMIT, move || {
            let (payload, _) = Payload::parse(&read());
            let agent = agent.filter(|agent| self.obstacle.is_none() && agent.decode(&payload).kind.is_some())?;
            let request = Request { path: EVENT_PATH, agent: Some(agent.name()), body: Some(trim::fit(&payload.0)) };
            self.send(request, TIME_ON_LOST_LINK).ok()
        });
    }

    /// `words` are those after `status`.
    pub fn declare(&self, words: &[String]) -> Result<()> {
        self.check_variables()?;
        if let Some(why) = self.obstacle {
            return Err(refusal!("{why}"; "run this from the shell of the session's main agent"));
        }
        if words.iter().any(|word| word.contains(['\n', '\r'])) {
            return Err(refusal!("an argument holds a newline"; "give one line of text"));
        }
        let body = words.iter().flat_map(|word| [word.as_bytes(), b"\n"].concat()).collect();
        self.send(Request { path: DECLARE_PATH, agent: None, body: Some(body) }, TIME_LIMIT)
    }

    /// A file beside the socket says that an answer is overdue. Until one comes, hooks do not wait for theirs. It is
    /// made while we wait, since a hook's own time may be up first.
    fn send(&self, request: Request, time_if_lost: Duration) -> Result<()> {
        let Some(marker) = self.route.socket.as_ref().map(|socket| socket.with_added_extension("lost")) else {
            return self.route.ask(request, TIME_LIMIT).map(drop);
        };
        let limit = if marker.exists() { time_if_lost } else { TIME_LIMIT };
        let (is_waiting, waited) = mpsc::channel::<()>();
        let overdue = marker.clone();
        std::thread::spawn(move || {
            if waited.recv_timeout(OVERDUE) == Err(RecvTimeoutError::Timeout) {
                fs::File::create_new(overdue).ok();
            }
        });
        let answer = self.route.ask(request, limit);
        drop(is_waiting);
        if !answer.as_ref().is_err_and(|error| error.kind == ErrorKind::NotListening) {
            fs::remove_file(marker).ok();
        }
        answer.map(drop)
    }

    fn check_variables(&self) -> Result<()> {
        let missing = match &self.route {
            Route { token, .. } if token.is_empty() => route::TOKEN.to_owned(),
            Route { socket: None, address: None, .. } => format!("{} or {}", route::SOCKET, route::PORT),
            _ => return Ok(()),
        };
        Err(refusal!("{} is set without a usable {missing}", route::SESSION; "{WRAP_AGAIN}"))
    }

    /// Checks the route's links, up to the first that is broken.
    pub fn examine(&self) -> Vec<Check> {
        let answer = self.route.ask(Request::HEALTH, TIME_LIMIT).map(drop);
        let silence = answer.clone().err().filter(|error| error.kind == ErrorKind::NotListening);
        let links: [(_, &dyn Fn() -> Result<()>, _); 3] = [
            ("route", &|| self.check_variables(), "this session reports to a tab elsewhere".to_owned()),
            ("broker", &|| silence.clone().map_or(Ok(()), Err), format!("answers at {}", self.route.describe())),
            ("envelope", &|| answer.clone(), "opens, and has its tab".to_owned()),
        ];
        let mut checks = Vec::new();
        for (subject, check, finding) in links {
            let subject = subject.to_owned();
            if let Err(error) = check() {
                let remedy = error.remedy.or_else(|| Some(WRAP_AGAIN.to_owned()));
                checks.push(Check { subject, level: Level::Broken, finding: error.problem, remedy });
                break;
            }
            checks.push(Check { subject, level: Level::Ok, finding, remedy: None });
        }
        checks
    }
}
