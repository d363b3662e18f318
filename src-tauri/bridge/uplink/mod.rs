//! The engine on the far side. Hooks keep records there as they do on the host, and one process, the uplink, tells each
//! login's host of the sessions that this login shows. So no agent ever waits for a link.

mod links;

use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use dotbar_engine::agents::Agent;
use dotbar_engine::files::{self, Lock};
use dotbar_engine::owners::CallerPlace;
use dotbar_engine::process::{self, far_side};
use dotbar_engine::supervisor::{SupervisorKind, Update, supervise};
use dotbar_engine::{Doing, Engine, Result, refusal};

use crate::inside::own_place;
use crate::route;
use links::Links;

/// No event tells that a client has attached to a multiplexer, or has gone to another window.
const LOOK_AGAIN: Duration = Duration::from_secs(1);

/// Whether the caller is on a far side whose engine can follow its agent. `hook_of` is the agent whose hook it is.
pub fn follows_caller(hook_of: Option<&dyn Agent>) -> bool {
    let can_follow = |engine: Engine| {
        let is_placed = match own_place(&engine.owners(), hook_of) {
            CallerPlace::Tab(tab) => !tab.owner.agent.is_remote(),
            CallerPlace::UnderDaemon(_) => true,
            CallerPlace::Nowhere(_) | CallerPlace::NoAgent => false,
        };
        is_placed && engine.store.try_writing().is_ok()
    };
    far_side::is_here() && Engine::load().is_ok_and(can_follow)
}

fn logins_folder(engine: &Engine) -> PathBuf {
    engine.store.uplink_folder().join("logins")
}

/// Called as a login begins. It leaves a link to its socket, by which the agents of a multiplexer that is older than any
/// `wrap` know that they are wanted.
pub fn greet(engine: &Engine) -> Result<()> {
    let socket = PathBuf::from(std::env::var_os(route::SOCKET).unwrap_or_default());
    let name = socket.file_name().ok_or_else(|| refusal!("{} is not set", route::SOCKET))?;
    let folder = logins_folder(engine);
    files::create_private_folder(&folder)?;
    symlink(&socket, folder.join(name)).doing("create a link in", &folder)?;
    if has_login(engine) && !engine.owners().agents().is_empty() { start(engine) } else { Ok(()) }
}

/// Also clears away the links of logins that have ended.
fn has_login(engine: &Engine) -> bool {
    let links = files::paths_in(&logins_folder(engine));
    let (open, ended): (Vec<_>, Vec<_>) = links.partition(|link| link.exists());
    ended.iter().for_each(|link| drop(files::remove(link)));
    !open.is_empty()
}

/// Starts the uplink, unless it runs or this is no far side.
pub fn start_if_wanted(engine: &Engine) -> Result<()> {
    if far_side::is_here() || has_login(engine) { start(engine) } else { Ok(()) }
}

fn start(engine: &Engine) -> Result<()> {
    let Some(lock) = Lock::take(&engine.store.uplink_folder().join("lock"), Duration::ZERO)? else { return Ok(()) };
    let program = process::status_program()?;
    // It outlives its caller, so it must hold nothing that an agent or sshd would wait for.
    close_fds::set_fds_cloexec(3, &[]);
    let mut command = Command::new(&program);
    command.args(["uplink", "--serve"]).current_dir("/").stdin(lock.hand_over().doing("run", &program)?);
    command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().map(drop).doing("run", &program)
}

/// Returns once the last agent has ended. Standard input holds the lock that keeps a second uplink out.
pub fn serve() -> Result<()> {
    rustix::process::setsid().ok();
    let runtime = tokio::runtime::Builder::new_current_thread().max_blocking_threads(1).enable_all().build();
    let runtime = runtime.map_err(|error| refusal!("cannot start the supervisor: {error}"))?;
    let (publisher, updates) = mpsc::channel();
    // A supervisor that is held up publishes an empty board, which says nothing of the sessions.
    let publish = move |update: Update| {
        if update.board.is_running() {
            publisher.send(update).ok();
        }
    };
    std::thread::spawn(move || runtime.block_on(supervise(SupervisorKind::Uplink, Arc::default(), publish)));
    let stopped = || refusal!("the supervisor stopped");
    let (mut latest, mut links) = (updates.recv().map_err(|_| stopped())?, Links::default());
    let outcome = loop {
        links.tell(&latest.far_states);
        match updates.recv_timeout(LOOK_AGAIN) {
            Ok(update) => latest = updates.try_iter().last().unwrap_or(update),
            Err(RecvTimeoutError::Disconnected) => break Err(stopped()),
            // A suspended agent has no session, and may come back without a hook.
            Err(_) if latest.far_states.is_empty() && latest.engine.owners().agents().is_empty() => break Ok(()),
            Err(_) => {}
        }
    };
    links.close();
    outcome
}
