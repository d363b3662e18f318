//! Finds the broker from the host, and starts one.

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicU16, Ordering};
use std::time::{Duration, Instant};

use dotbar_engine::doctor::{Check, Level};
use dotbar_engine::{Doing, Engine, Result, child, refusal};

use super::is_wrap_running;
use crate::client::{Request, Route};
use crate::http::Reply;
use crate::paths::BrokerPaths;
use crate::{route, secrets};

const PROBE_WAIT: Duration = Duration::from_millis(500);
const START_WAIT: Duration = Duration::from_secs(2);

/// The port that this process has given out, to be put back if its file is lost.
static GIVEN_PORT: AtomicU16 = AtomicU16::new(0);

#[derive(Clone, Debug, PartialEq)]
pub struct Address {
    /// This folder holds only the socket, so it can be mounted.
    pub folder: PathBuf,
    pub socket: PathBuf,
    /// The port on 127.0.0.1. There is none while another program has it.
    pub port: Option<u16>,
    pub token: String,
}

/// Starts a broker unless one answers, which takes one request to find out.
pub fn ensure(engine: &Engine) -> Result<Address> {
    let paths = BrokerPaths::of(engine);
    dotbar_engine::socket::prepare_folder(&paths.folder)?;
    secrets::provide(engine, &paths.key)?;
    let given_port = GIVEN_PORT.load(Ordering::Relaxed);
    if given_port != 0 && !paths.token.exists() && paths.recorded_port().is_none() {
        paths.record_port(given_port)?;
    }
    let token = hex::encode(secrets::provide(engine, &paths.token)?);
    let port = probe(&paths, &token).or_else(|_| start(engine, &paths, &token))?.port;
    port.inspect(|&port| GIVEN_PORT.store(port, Ordering::Relaxed));
    Ok(Address { socket: paths.socket, folder: paths.folder, port, token })
}

fn probe(paths: &BrokerPaths, token: &str) -> Result<Reply> {
    paths.socket_inode().ok_or_else(|| refusal!("there is no socket at {}", paths.socket.display()))?;
    let route = Route { token: token.to_owned(), socket: Some(paths.socket.clone()), ..Route::default() };
    route.ask(Request::HEALTH, PROBE_WAIT)
}

fn start(engine: &Engine, paths: &BrokerPaths, token: &str) -> Result<Reply> {
    let deadline = Instant::now() + START_WAIT;
    child::run(broker_command(engine).arg("--detach"), START_WAIT)?;
    loop {
        match probe(paths, token) {
            Err(_) if Instant::now() < deadline => std::thread::sleep(Duration::from_millis(5)),
            answer => return answer.map_err(|error| refusal!("{error}"; "run `status broker` to see why")),
        }
    }
}

fn broker_command(engine: &Engine) -> Command {
    let own = dotbar_engine::process::status_program().ok();
    let mut command = Command::new(own.unwrap_or_else(|| engine.paths.program()));
    command.args(["broker", "--until-idle"]).current_dir("/");
    for name in route::ALL {
        command.env_remove(name);
    }
    command
}

/// This is the step between `wrap` and its broker. It marks inherited descriptors to be closed, which `wrap` cannot do
/// for itself because its command may need them.
pub fn detach(engine: &Engine) -> Result<()> {
    close_fds::set_fds_cloexec(3, &[]);
    let mut command = broker_command(engine);
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    command.spawn().map(drop).doing("run", command.get_program().as_ref())
}

/// Checks the broker for `status doctor`. There is nothing to check unless a `wrap` is running.
pub fn examine(engine: &Engine) -> Vec<Check> {
    if !is_wrap_running(engine) {
        return Vec::new();
    }
    let paths = BrokerPaths::of(engine);
    let read = |path: &PathBuf| {
        secrets::read(path).map_err(|_| refusal!("{} is missing, damaged or open to other users", path.display()))
    };
    let answer = read(&paths.key).and_then(|_| probe(&paths, &hex::encode(read(&paths.token)?)));
    let socket = engine.paths.abbreviate(&paths.socket);
    let (level, finding, remedy) = match answer.map(|reply| reply.port) {
        Ok(Some(port)) => (Level::Ok, format!("answers on {socket} and 127.0.0.1:{port}"), None),
        Ok(None) => (
            Level::Warning,
            format!("answers on {socket}, but cannot have its port, which Docker Desktop needs"),
            Some(format!("end the program that has the port in {}, or delete that file", paths.port.display())),
        ),
        Err(error) => (
            Level::Broken,
            error.to_string(),
            Some("`status wrap` mends this within seconds; if it does not, run `status broker` to see why".to_owned()),
        ),
    };
    vec![Check { subject: "broker".to_owned(), level, finding, remedy }]
}
