//! `status` on the far side. It forwards, and reads no settings and no store.

mod caller;

use std::path::PathBuf;
use std::time::Duration;

use dotbar_engine::agents::{Agent, Payload};
use dotbar_engine::doctor::{Check, Level};
use dotbar_engine::tabs::remote::UNSEEN_FROM_OUTSIDE;
use dotbar_engine::{Result, child, refusal};

use crate::asylum::EVENT_PATH;
use crate::client::{Request, Route};
use crate::http::{DECLARE_PATH, WRAP_AGAIN};
use crate::{route, trim};
use caller::CallerSession;

/// This leaves a process the time to start and end within two seconds.
const TIME_LIMIT: Duration = Duration::from_millis(1800);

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
        let variable = |name| variables.get(name).map(str::trim).filter(|value| !value.is_empty()).map(str::to_owned);
        let port = variable(route::PORT).and_then(|port| port.parse().ok());
        let route = Route {
            envelope: Some(variable(route::SESSION)?),
            token: variable(route::TOKEN).unwrap_or_default(),
            socket: variable(route::SOCKET).map(PathBuf::from),
            address: port.map(|port| (variable(route::HOST).unwrap_or_else(|| "127.0.0.1".to_owned()), port)),
        };
        Some(Self { route, obstacle })
    }

    /// The time limit covers `read` too. There is nobody to tell of a failure.
    pub fn forward_event(self, agent: Option<&'static dyn Agent>, read: fn() -> Vec<u8>) {
        child::within(TIME_LIMIT, move || {
            let (payload, _) = Payload::parse(&read());
            let agent = agent.filter(|agent| self.obstacle.is_none() && agent.decode(&payload).kind.is_some())?;
            let request = Request { path: EVENT_PATH, agent: Some(agent.name()), body: Some(trim::fit(&payload.0)) };
            self.route.ask(request, TIME_LIMIT).ok()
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
        self.route.ask(Request { path: DECLARE_PATH, agent: None, body: Some(body) }, TIME_LIMIT).map(drop)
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
        let ask = |route: &Route| route.ask(Request::HEALTH, TIME_LIMIT).map(drop);
        let without_envelope = Route { envelope: None, ..self.route.clone() };
        let links: [(_, &dyn Fn() -> Result<()>, _); 3] = [
            ("route", &|| self.check_variables(), "this session reports to a tab elsewhere".to_owned()),
            ("broker", &|| ask(&without_envelope), format!("answers at {}", self.route.describe())),
            ("envelope", &|| ask(&self.route), format!("opens, and has its tab. There {UNSEEN_FROM_OUTSIDE}")),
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
