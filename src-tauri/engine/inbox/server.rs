//! Takes calls on the socket, each on a thread of its own, so that no agent can hold up the supervisor or another call.

use std::io;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;
use tokio::net::UnixListener;
use tokio::task::JoinHandle;

use super::answering::{Answering, Listing};
use super::caller::bar_peer;
use super::held::Held;
use super::wire::{Call, Connection, Outcome, socket_path};
use crate::process::{Kernel, Pid, Table};
use crate::sessions::Session;
use crate::{Doing, Engine, Error, Result, files, socket};

const TIMEOUT: Duration = Duration::from_secs(6);
/// Accepting fails while we are out of descriptors, and would fail again at once.
const PAUSE_AFTER_FAILURE: Duration = Duration::from_millis(200);

/// Dropping it closes every line, so nothing waits for a supervisor that has lost the job.
pub(crate) struct Server {
    path: PathBuf,
    held: Arc<Held>,
    accepting: JoinHandle<()>,
}

impl Server {
    /// Only the supervisor that holds the job may call this, since it replaces the socket.
    pub fn start(engine: &Engine) -> Result<Self> {
        let (path, held) = (socket_path(engine), Arc::<Held>::default());
        socket::prepare_folder(files::folder_of(&path))?;
        files::remove(&path)?;
        let listener = UnixListener::bind(&path).doing("listen on", &path)?;
        Ok(Self { accepting: tokio::spawn(accept(listener, held.clone())), path, held })
    }

    /// The socket goes when its folder is cleaned.
    pub fn is_reachable(&self) -> bool {
        self.path.exists()
    }

    pub fn sweep<'a>(&self, sessions: impl Iterator<Item = &'a Session>) {
        self.held.sweep(&Vec::from_iter(sessions));
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.accepting.abort();
    }
}

async fn accept(listener: UnixListener, held: Arc<Held>) {
    loop {
        let started = listener.accept().await.and_then(|(stream, _)| {
            let (peer, held) = (stream.peer_cred().ok().and_then(|peer| peer.pid()), held.clone());
            let stream = stream.into_std()?;
            std::thread::Builder::new().spawn(move || serve(stream, peer, &held))
        });
        if started.is_err() {
            tokio::time::sleep(PAUSE_AFTER_FAILURE).await;
        }
    }
}

fn serve(stream: UnixStream, peer: Option<Pid>, held: &Held) -> io::Result<()> {
    stream.set_nonblocking(false)?;
    // macOS refuses these once the caller has gone, and what it wrote can still be read.
    stream.set_read_timeout(Some(TIMEOUT)).and(stream.set_write_timeout(Some(TIMEOUT))).ok();
    let mut connection = Connection::new(stream);
    match connection.read()? {
        Call::Tell { owner, at, request, waits } => {
            let is_waiting = waits && connection.write(&Outcome::Ok(())).is_ok();
            held.add_request(owner, at, request.map(|request| *request), is_waiting.then_some(connection));
            Ok(())
        }
        Call::Listen { host } => {
            // Nobody else may take what is meant for that process.
            if peer.and_then(|pid| Kernel.process(pid)).is_some_and(|peer| peer.parent == host.pid) {
                held.add_listener(host, connection);
            }
            Ok(())
        }
        Call::Confirm(confirmation) => {
            held.confirmations.take(confirmation);
            Ok(())
        }
        Call::List { owner } => respond(&connection, || {
            let engine = engine()?;
            // The caller then shows that there are requests, but not what they say.
            let barred = bar_peer(&engine, peer).map(|why| Ok(Err::<Listing, _>(why)));
            barred.unwrap_or_else(|| Ok(Ok(Answering::new(&engine, held, owner)?.list())))
        }),
        Call::Answer { owner, id, answer } => respond(&connection, || {
            let engine = engine_for_user(peer)?;
            held.alone(owner, || Answering::new(&engine, held, owner)?.answer(&id, answer))
        }),
        Call::MayReply => respond(&connection, || engine_for_user(peer).map(drop)),
        Call::Reply { owner, session_id, text } => respond(&connection, || {
            let engine = engine_for_user(peer)?;
            held.alone(owner, || Answering::new(&engine, held, owner)?.reply(&session_id, &text))
        }),
    }
}

/// A caller that has given up was told of a failure, so nothing is done for it any more.
fn respond<T: Serialize>(connection: &Connection, act: impl FnOnce() -> Result<T>) -> io::Result<()> {
    if connection.is_ready(Duration::ZERO) {
        return Ok(());
    }
    connection.write(&act().map_err(|error| error.to_string()))
}

/// The settings are read for each call, so that turning answers off holds at once.
fn engine() -> Result<Engine> {
    Engine::load().map(Engine::in_app)
}

fn engine_for_user(peer: Option<Pid>) -> Result<Engine> {
    let engine = engine()?;
    bar_peer(&engine, peer).map_or(Ok(engine), |why| Err(Error::refused(why)))
}
