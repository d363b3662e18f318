//! Whose session a call belongs to, by the processes on this side.

use std::path::{Path, PathBuf};

use dotbar_engine::Engine;
use dotbar_engine::agents::{Agent, Role, Running};
use dotbar_engine::owners::{CallerPlace, Owners};
use dotbar_engine::process::{self, Environment, Kernel, Pid, Process, Table, Tty};

use crate::route;

const ANY_HOME: &str = "/";

pub struct CallerSession {
    /// The variables that name the route.
    pub variables: Environment,
    /// Why its agent would own no tab on the host either.
    pub obstacle: Option<&'static str>,
}

impl CallerSession {
    /// Returns `None` if the caller's status belongs on this machine. `hook_of` is the agent whose hook it is.
    pub fn find(hook_of: Option<&dyn Agent>) -> Option<Self> {
        std::env::var_os(route::SESSION)?;
        let own = Environment::own();
        let is_on_host = own.get(route::ORIGIN).is_some_and(|origin| origin == route::origin());
        let (variables, obstacle) = match own_place(&below_wrap(), hook_of) {
            _ if is_on_host && owns_a_tab(hook_of) => return None,
            CallerPlace::Nowhere(why) => (own, Some(why)),
            CallerPlace::UnderDaemon(daemon) => match &clients(&daemon)[..] {
                [] => (own, None),
                clients if agree(clients) => (clients[0].environment.clone(), None),
                _ if is_on_host => return None,
                _ => (own, Some("several tabs in this folder share the agent's daemon, so this session's is unknown")),
            },
            CallerPlace::Tab(_) | CallerPlace::NoAgent => (own, None),
        };
        Some(Self { variables, obstacle })
    }
}

/// Whether the caller's agent has a tab of its own, as it has in a multiplexer that was started under `wrap`.
fn owns_a_tab(hook_of: Option<&dyn Agent>) -> bool {
    Engine::load().is_ok_and(
        |engine| matches!(own_place(&engine.owners(), hook_of), CallerPlace::Tab(tab) if !tab.owner.agent.is_remote()),
    )
}

pub fn own_place(owners: &Owners<impl Table>, hook_of: Option<&dyn Agent>) -> CallerPlace {
    let parent = std::os::unix::process::parent_id() as Pid;
    hook_of.map_or_else(|| owners.place_of(parent), |agent| owners.place_of_hook(parent, agent).0)
}

/// A daemon keeps the variables of the tab that started it, so the route is that of the client whose folder is nearest
/// above the caller's.
fn clients(daemon: &Running) -> Vec<Running> {
    let Some(home) = Kernel.inherited_environment(daemon.process.id.pid).get("HOME").map(PathBuf::from) else {
        return Vec::new();
    };
    let mut clients = Owners { table: &Kernel, home: &home }.agents();
    clients.retain(|client| {
        client.agent.name() == daemon.agent.name()
            && client.role == Role::Interactive
            && matches!(below_wrap().place_of(client.process.id.pid), CallerPlace::Tab(_))
    });
    let here = process::cwd(process::own_pid()).unwrap_or_default();
    let folder = |client: &Running| process::cwd(client.process.id.pid).filter(|folder| here.starts_with(folder));
    let nearest = clients.iter().filter_map(folder).max();
    clients.retain(|client| nearest.is_some() && folder(client) == nearest);
    clients
}

fn agree(clients: &[Running]) -> bool {
    clients.windows(2).all(|pair| pair[0].environment.get(route::SESSION) == pair[1].environment.get(route::SESSION))
}

fn below_wrap() -> Owners<'static, BelowWrap> {
    Owners { table: &BelowWrap, home: Path::new(ANY_HOME) }
}

/// The process table below the nearest `wrap`. A sandbox may leave its agent without a HOME or a controlling
/// terminal, so here every process has the same of both.
struct BelowWrap;

impl Table for BelowWrap {
    fn process(&self, pid: Pid) -> Option<Process> {
        let process = Kernel.process(pid)?;
        let running = Owners { table: &Kernel, home: Path::new(ANY_HOME) }.recognise(process.clone());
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

    fn is_piped(&self, _: Pid) -> bool {
        false
    }

    fn on_terminals(&self, _: Option<Pid>) -> Vec<Process> {
        Vec::new()
    }
}
