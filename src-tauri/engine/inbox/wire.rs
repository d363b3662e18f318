//! The socket, and what is said on it: a line of JSON for a call, and one for its outcome.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::net::SocketAddrUnix;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::agents::request::{Answer, Request};
use crate::process::ProcessId;
use crate::status::Stamp;
use crate::{Engine, files, socket};

const SOCKET_NAME: &str = "inbox.sock";
const LINE_LIMIT: u64 = 64 * files::MIB;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Call {
    /// A hook tells of the dialog with this stamp. If it waits, the line stays open for the decision.
    Tell {
        owner: ProcessId,
        at: Stamp,
        /// Its payload may not say all that is asked.
        request: Option<Box<Request>>,
        waits: bool,
    },
    /// The line stays open for whatever is meant for the sessions in this process.
    Listen {
        host: ProcessId,
    },
    Confirm(Confirmation),
    List {
        owner: ProcessId,
    },
    Answer {
        owner: ProcessId,
        id: String,
        answer: Answer,
    },
    MayReply,
    Reply {
        owner: ProcessId,
        session_id: String,
        text: String,
    },
}

/// What the supervisor sends on a line that stayed open.
#[derive(Serialize, Deserialize)]
pub struct Delivery {
    pub id: i64,
    /// After this time nothing may be done for it.
    pub until_ms: i64,
    pub message: Map<String, Value>,
}

/// Says that a delivery was taken, or why not.
#[derive(Serialize, Deserialize)]
pub struct Confirmation {
    pub id: i64,
    pub error: Option<String>,
}

/// What comes back from a call. The error is a refusal's words.
pub type Outcome<T> = Result<T, String>;

pub fn socket_path(engine: &Engine) -> PathBuf {
    socket::folder_for(&engine.store.folder.join("inbox"), SOCKET_NAME).join(SOCKET_NAME)
}

pub struct Connection(BufReader<UnixStream>);

impl Connection {
    pub fn new(stream: UnixStream) -> Self {
        Self(BufReader::new(stream))
    }

    /// Gives `None` if no supervisor listens.
    pub fn open(engine: &Engine, timeout: Duration) -> Option<Self> {
        let path = socket_path(engine);
        socket::check_folder(files::folder_of(&path)).ok()?;
        socket::connect(&SocketAddrUnix::new(path).ok()?, timeout).ok().map(Self::new)
    }

    pub fn stream(&self) -> &UnixStream {
        self.0.get_ref()
    }

    pub fn write(&self, value: &impl Serialize) -> io::Result<()> {
        self.stream().write_all((serde_json::to_string(value)? + "\n").as_bytes())
    }

    pub fn read<T: DeserializeOwned>(&mut self) -> io::Result<T> {
        let mut line = Vec::new();
        (&mut self.0).take(LINE_LIMIT).read_until(b'\n', &mut line)?;
        if !line.ends_with(b"\n") {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        // serde's own message could quote a request.
        serde_json::from_slice(&line).map_err(|_| io::ErrorKind::InvalidData.into())
    }

    /// Whether a read would find something, or the end, within this time.
    pub fn is_ready(&self, within: Duration) -> bool {
        let within = Timespec::try_from(within).unwrap_or_default();
        !self.0.buffer().is_empty() || poll(&mut [PollFd::new(self.stream(), PollFlags::IN)], Some(&within)) == Ok(1)
    }
}
