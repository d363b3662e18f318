//! Finding the broker from the host, and starting one.

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicU16, Ordering};
use std::time::{Duration, Instant};

use dotbar_engine::doctor::{Check, Level};
use dotbar_engine::{Doing, Engine, Result, child, refusal};

use super::http::Reply;
use super::site::Site;
use super::{is_wrap_running, secrets};
use crate::client::{Request, Route};
use crate::route;

const PROBE_WAIT: Duration = Duration::from_millis(500);
const START_WAIT: Duration = Duration::from_secs(2);

/// The port that this process has given out, to be put back if its file is lost.
static GIVEN_PORT: AtomicU16 = AtomicU16::new(0);

#[derive(Clone, Debug, PartialEq)]
pub struct Address {
    /// Holds only the socket, so it can be mounted.
    pub folder: PathBuf,
    pub socket: PathBuf,
    /// On 127.0.0.1. `None` while another program has it.
    pub port: Option<u16>,
    pub token: String,
}

/// Starts a broker unless one answers, which takes one request to find out.
pub fn ensure(engine: &Engine) -> Result<Address> {
    let site = Site::of(engine);
    site.prepare_folder()?;
    secrets::provide(engine, &site.key())?;
    let given_port = GIVEN_PORT.load(Ordering::Relaxed);
    if given_port != 0 && !site.token().exists() && site.recorded_port().is_none() {
        site.record_port(given_port)?;
    }
    let token = secrets::hex(&secrets::provide(engine, &site.token())?);
    let port = probe(&site, &token).or_else(|_| start(engine, &site, &token))?.port;
    port.inspect(|&port| GIVEN_PORT.store(port, Ordering::Relaxed));
    Ok(Address { socket: site.socket(), folder: site.folder, port, token })
}

fn probe(site: &Site, token: &str) -> Result<Reply> {
    site.socket_inode().ok_or_else(|| refusal!("there is no socket at {}", site.socket().display()))?;
    let route = Route { token: token.to_owned(), socket: Some(site.socket()), ..Route::default() };
    route.ask(Request::health(), PROBE_WAIT)
}

fn start(engine: &Engine, site: &Site, token: &str) -> Result<Reply> {
    let deadline = Instant::now() + START_WAIT;
    child::run(broker_command(engine).arg("--detach"), START_WAIT)?;
    loop {
        match probe(site, token) {
            Err(_) if Instant::now() < deadline => std::thread::sleep(Duration::from_millis(5)),
            answer => return answer.map_err(|error| refusal!("{error}"; "run `status broker` to see why")),
        }
    }
}

fn broker_command(engine: &Engine) -> Command {
    let own = dotbar_engine::install::program::running().ok();
    let mut command = Command::new(own.unwrap_or_else(|| engine.paths.program()));
    command.args(["broker", "--until-idle"]).current_dir("/");
    for name in route::ALL {
        command.env_remove(name);
    }
    command
}

/// The step between `wrap` and its broker. It marks inherited descriptors to be closed, which `wrap` cannot do
/// for itself because its command may need them.
pub fn detach(engine: &Engine) -> Result<()> {
    close_fds::set_fds_cloexec(3, &[]);
    let mut command = broker_command(engine);
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    command.spawn().map(drop).doing("run", command.get_program().as_ref())
}

/// Nothing unless a `wrap` is running.
pub fn examine(engine: &Engine) -> Vec<Check> {
    if !is_wrap_running(engine) {
        return Vec::new();
    }
    let site = Site::of(engine);
    let read = |path: PathBuf| {
        secrets::read(&path).map_err(|_| refusal!("{} is missing, damaged or open to other users", path.display()))
    };
    let answer = read(site.key()).and_then(|_| probe(&site, &secrets::hex(&read(site.token())?)));
    let socket = engine.paths.abbreviate(&site.socket());
    let (level, finding, remedy) = match answer.map(|reply| reply.port) {
        Ok(Some(port)) => (Level::Ok, format!("answers on {socket} and 127.0.0.1:{port}"), None),
        Ok(None) => (
            Level::Warning,
            format!("answers on {socket}, but cannot have its port, which Docker Desktop needs"),
            Some(format!("end the program that has the port in {}, or delete that file", site.port().display())),
        ),
        Err(error) => (
            Level::Broken,
            error.to_string(),
            Some("`status wrap` mends this within seconds; if it does not, run `status broker` to see why".to_owned()),
        ),
    };
    vec![Check { subject: "broker".to_owned(), level, finding, remedy }]
}
