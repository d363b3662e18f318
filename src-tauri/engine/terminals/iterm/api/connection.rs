//! The WebSocket to iTerm2, on its Unix socket. Each message is protobuf in a binary frame.

use std::io::ErrorKind::{Interrupted, WouldBlock};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::time::{Duration, Instant};

use prost::Message as _;
use rustix::net::SocketAddrUnix;
use tungstenite::client::ClientRequestBuilder;
use tungstenite::http::{StatusCode, Uri};
use tungstenite::{HandshakeError, Message, WebSocket};

use super::super::scripts::COOKIE;
use super::messages::{FocusEvent, Reply, Request};
use crate::terminals::macos;
use crate::{Error, ErrorKind, Result, refusal, socket, text};

const SOCKET: &str = "Library/Application Support/iTerm2/private/socket";
pub const TIMEOUT: Duration = Duration::from_secs(10);
/// A wait for an event is broken off this often.
const PAUSE: Duration = Duration::from_secs(3);
const TURN_ON: &str = "in iTerm2, tick Settings → General → Magic → Enable Python API";
/// iTerm2 turns away Python libraries that are too old, and wants every client to name one.
const LIBRARY: &str = "python 2.30";

pub struct Connection {
    socket: WebSocket<UnixStream>,
    calls: i64,
    /// These events came while an answer was awaited, or nothing was.
    pub heard: Vec<FocusEvent>,
}

fn broken(cause: impl ToString) -> Error {
    refusal!("the connection to iTerm2 failed: {}", text::detail(&cause.to_string()))
}

impl Connection {
    pub fn open(home: &Path) -> Result<Self> {
        let reach = || {
            let stream = SocketAddrUnix::new(home.join(SOCKET)).ok().and_then(|at| socket::connect(&at, TIMEOUT).ok());
            let off = || refusal!("iTerm2 is not running, or its API is off"; "{TURN_ON}");
            stream.ok_or_else(|| off().of_kind(ErrorKind::NotListening))
        };
        // A cookie costs an Apple event, and the first makes macOS ask the user, who may take longer than iTerm2 waits.
        drop(reach()?);
        let granted = macos::script("iTerm2", COOKIE, "")?;
        let (cookie, key) = granted.split_once(' ').ok_or_else(|| refusal!("iTerm2 gave no cookie"; "{TURN_ON}"))?;
        let request = ClientRequestBuilder::new(Uri::from_static("ws://localhost/"))
            .with_sub_protocol("api.iterm2.com")
            .with_header("origin", "ws://localhost/")
            .with_header("x-iterm2-library-version", LIBRARY)
            .with_header("x-iterm2-advisory-name", "Dotbar")
            .with_header("x-iterm2-disable-auth-ui", "true")
            .with_header("x-iterm2-cookie", cookie)
            .with_header("x-iterm2-key", key);
        let (socket, _) = tungstenite::client(request, reach()?).map_err(|cause| match cause {
            HandshakeError::Failure(tungstenite::Error::Http(answer))
                if answer.status() == StatusCode::UNAUTHORIZED =>
            {
                refusal!("iTerm2 refused Dotbar the use of its API"; "{TURN_ON}, and allow Dotbar if it asks")
            }
            cause => broken(cause),
        })?;
        socket.get_ref().set_read_timeout(Some(PAUSE)).map_err(broken)?;
        Ok(Self { socket, calls: 0, heard: Vec::new() })
    }

    pub fn ask(&mut self, request: Request) -> Result<Reply> {
        self.calls += 1;
        let (id, began) = (self.calls, Instant::now());
        self.socket
            .send(Message::binary(Request { id, ..request }.encode_to_vec()))
            .map_err(|cause| broken(cause).of_kind(ErrorKind::NotListening))?;
        while began.elapsed() < TIMEOUT {
            match self.listen()?.filter(|reply| reply.id == Some(id)) {
                Some(Reply { error: Some(error), .. }) => return Err(broken(error)),
                Some(reply) => return Ok(reply),
                None => {}
            }
        }
        Err(refusal!("iTerm2 did not answer"; "try again"))
    }

    /// Waits a while for one message.
    pub fn listen(&mut self) -> Result<Option<Reply>> {
        let mut reply = match self.socket.read() {
            Ok(Message::Binary(bytes)) => Reply::decode(bytes).map_err(broken)?,
            Ok(_) => return Ok(None),
            Err(tungstenite::Error::Io(error)) if matches!(error.kind(), WouldBlock | Interrupted) => return Ok(None),
            // This is how it goes when iTerm2 quits.
            Err(error) => return Err(broken(error).of_kind(ErrorKind::NotListening)),
        };
        self.heard.extend(reply.event.take().and_then(|event| event.focus));
        Ok(Some(reply))
    }
}
