//! Sessions and tools that run outside their tab's process.

use std::path::Path;

use super::{Payload, Running};
use crate::process::{ProcessId, Tty};
use crate::status::Facts;

/// The process that runs a tab's session.
#[derive(Clone, Copy, PartialEq)]
pub enum Runner {
    Tab,
    /// A daemon that all tabs share, and that has the variables and the sandbox of the tab that started it.
    Daemon {
        unless_flag: &'static str,
    },
    /// The tab, until the user moves the session to such a daemon.
    TabOrDaemon {
        unless_variable: &'static str,
    },
    /// A server that the arguments name.
    Server,
}

/// Links the sessions of an agent's daemon or workers to the tabs that show them.
pub trait Daemon {
    /// The variable that gives a tool's shell its session's id.
    fn session_variable(&self) -> &'static str;

    /// The one tab that shows this session, if the evidence leaves exactly one.
    fn link<'t>(&self, session: &DaemonSession, tabs: &'t [Candidate<'t>]) -> Option<&'t Candidate<'t>>;

    /// Whether the user would want to see the session while it has no tab.
    fn is_listed(&self, session: &DaemonSession) -> bool;
}

/// A session that runs in a daemon or a worker.
pub struct DaemonSession<'a> {
    pub folder: &'a Path,
    pub host: &'a Running,
    pub facts: &'a Facts,
    /// The owner of the tab that last showed it.
    pub last_tab: Option<ProcessId>,
    pub now_ms: i64,
}

/// A tab that may be showing a daemon's session.
pub struct Candidate<'a> {
    pub owner: &'a Running,
    pub tty: &'a Tty,
    pub facts: &'a Facts,
    /// Whether the session that it shows now is a daemon's.
    pub is_linked: bool,
}

/// A sandbox hides the store and the caller's ancestors from a `status` that a tool runs. The agent's hook runs outside
/// it and sees the tool call, so the hook declares in its place.
pub trait Sandbox {
    /// The line that a hindered call prints for the hook to find. It is `None` unless this process is such a tool.
    fn note(&self, arguments: &[String]) -> Option<String>;

    fn relayed_calls(&self, payload: &Payload) -> RelayedCalls;
}

#[derive(Default)]
pub struct RelayedCalls {
    /// The arguments of each call of `status`, oldest first.
    pub calls: Vec<Vec<String>>,
    /// The command has not run yet, and the user may still refuse it.
    pub is_proposed: bool,
}

/// The only item, if there is exactly one.
pub(super) fn sole<T>(items: impl IntoIterator<Item = T>) -> Option<T> {
    let mut items = items.into_iter();
    items.next().filter(|_| items.next().is_none())
}
