//! `status` on the far side. It forwards, and reads no settings and no store.

use std::path::{Path, PathBuf};
use std::time::Duration;

use dotbar_engine::agents::{Agent, Payload};
use dotbar_engine::doctor::{Check, Level};
use dotbar_engine::process::{self, Environment, Kernel, Pid, Process, Seat, Survey, Table, Tty};
use dotbar_engine::tabs::UNSEEN_FROM_OUTSIDE;
use dotbar_engine::{Result, paths, refusal};

use crate::broker::http::{DECLARE_PATH, EVENT_PATH};
use crate::client::{self, Request, Route};
use crate::{route, trim};

/// Leaves a process the time to start and end within two seconds.
const TIME_LIMIT: Duration = Duration::from_millis(1800);
const WRAP_AGAIN: &str = "start the session again with `status wrap`";

/// A process whose status belongs to a tab elsewhere.
pub struct Inside(Route);

fn variable(name: &str) -> Option<String> {
    let value = std::env::var_os(name)?.to_string_lossy().trim().to_owned();
    (!value.is_empty()).then_some(value)
}

/// As in a tmux server that was started under `wrap`, whose panes are tabs of their own.
fn has_leaked() -> bool {
    let owns_a_tab = |home: PathBuf| {
        let seat = Survey { table: &Kernel, home: &home }.seat(process::own_pid());
        matches!(seat, Seat::Tab(tab) if !tab.owner.agent.is_remote())
    };
    variable(route::ORIGIN).is_some_and(|origin| origin == route::origin()) && paths::home().is_ok_and(owns_a_tab)
}

impl Inside {
    pub fn detect() -> Option<Self> {
        let envelope = variable(route::SESSION).filter(|_| !has_leaked())?;
        let port = variable(route::PORT).and_then(|port| port.parse().ok());
        Some(Self(Route {
            token: variable(route::TOKEN).unwrap_or_default(),
            envelope: Some(envelope),
            socket: variable(route::SOCKET).map(PathBuf::from),
            address: port.map(|port| (variable(route::HOST).unwrap_or_else(|| "127.0.0.1".to_owned()), port)),
        }))
    }

    /// The time limit covers `read` too. There is nobody to tell of a failure.
    pub fn forward_event(self, agent: Option<&'static dyn Agent>, read: fn() -> Vec<u8>) {
        client::within(TIME_LIMIT, move || {
            let (payload, _) = Payload::parse(&read());
            let agent = agent.filter(|agent| agent.decode(&payload).happening.is_some())?;
            check_seat().ok()?;
            let request = Request { path: EVENT_PATH, agent: Some(agent.name()), body: Some(trim::fit(&payload.0)) };
            self.0.ask(request, TIME_LIMIT).ok()
        });
    }

    /// `words` are those after `status`.
    pub fn declare(&self, words: &[String]) -> Result<()> {
        self.check_variables()?;
        check_seat()?;
        if words.iter().any(|word| word.contains(['\n', '\r'])) {
            return Err(refusal!("an argument holds a newline; give one line of text"));
        }
        let body = words.iter().flat_map(|word| [word.as_bytes(), b"\n"].concat()).collect();
        self.0.ask(Request { path: DECLARE_PATH, agent: None, body: Some(body) }, TIME_LIMIT).map(drop)
    }

    fn check_variables(&self) -> Result<()> {
        let missing = match &self.0 {
            Route { token, .. } if token.is_empty() => route::TOKEN.to_owned(),
            Route { socket: None, address: None, .. } => format!("{} or {}", route::SOCKET, route::PORT),
            _ => return Ok(()),
        };
        Err(refusal!("{} is set without a usable {missing}; {WRAP_AGAIN}", route::SESSION))
    }

    /// The route's links, up to the first that is broken.
    pub fn examine(&self) -> Vec<Check> {
        let ask = |route: &Route| route.ask(Request::health(), TIME_LIMIT).map(drop);
        let links: [(_, &dyn Fn() -> Result<()>, _); 3] = [
            ("route", &|| self.check_variables(), "this session reports to a tab elsewhere".to_owned()),
            (
                "broker",
                &|| ask(&Route { envelope: None, ..self.0.clone() }),
                format!("answers at {}", self.0.describe()),
            ),
            ("envelope", &|| ask(&self.0), format!("opens, and has its tab. There {UNSEEN_FROM_OUTSIDE}")),
        ];
        let mut checks = Vec::new();
        for (subject, check, finding) in links {
            let subject = subject.to_owned();
            if let Err(error) = check() {
                let error = error.to_string();
                let (finding, remedy) = error.rsplit_once("; ").unwrap_or((&error, WRAP_AGAIN));
                checks.push(Check {
                    subject,
                    level: Level::Broken,
                    finding: finding.into(),
                    remedy: Some(remedy.into()),
                });
                break;
            }
            checks.push(Check { subject, level: Level::Ok, finding, remedy: None });
        }
        checks
    }
}

/// The process table below the nearest `wrap`. A sandbox may leave its agent without a HOME or a controlling
/// terminal, so here every process has the same of both.
struct BelowWrap;

const ANY_HOME: &str = "/";

impl Table for BelowWrap {
    fn process(&self, pid: Pid) -> Option<Process> {
        let process = Kernel.process(pid)?;
        let running = Survey { table: &Kernel, home: Path::new(ANY_HOME) }.recognise(process.clone());
        running
            .is_none_or(|running| !running.agent.is_remote())
            .then(|| Process { tty: Tty::parse("pts/0"), ..process })
    }

    fn arguments(&self, pid: Pid) -> Vec<String> {
        Kernel.arguments(pid)
    }

    fn executable(&self, pid: Pid) -> Option<PathBuf> {
        Kernel.executable(pid)
    }

    fn environment(&self, _: Pid) -> Option<Environment> {
        Some(Environment::of(&[("HOME", ANY_HOME)]))
    }

    fn on_terminals(&self, _: Option<Pid>) -> Vec<Process> {
        Vec::new()
    }
}

/// Refuses a caller whose agent would own no tab on the host either.
fn check_seat() -> Result<()> {
    match (Survey { table: &BelowWrap, home: Path::new(ANY_HOME) }).seat(process::own_pid()) {
        Seat::Nowhere(why) => Err(refusal!("{why}; run this from the shell of the session's main agent")),
        _ => Ok(()),
    }
}
