//! A short connection to the daemon, about one thread. Each message is JSON in a WebSocket's text frame.
//!
//! The daemon's own requests are only ever kept. An error in response to one would refuse its command.

use std::io::ErrorKind;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::time::{Duration, Instant};

use rustix::net::SocketAddrUnix;
use serde_json::{Value, json};
use tungstenite::{Message, WebSocket};

use crate::{Doing, Error, Result, files, refusal, socket, text};

pub const CLIENT_NAME: &str = "dotbar";
/// How long the daemon has to respond.
pub const TIMEOUT: Duration = Duration::from_secs(3);

#[derive(Clone, Copy, PartialEq)]
pub enum ThreadState {
    /// No tab has shown it for a minute.
    Unloaded,
    Resting,
    Working,
    Asking,
}

impl ThreadState {
    pub fn of(status: &Value) -> Self {
        match status["type"].as_str() {
            Some("idle" | "systemError") => Self::Resting,
            Some("active") if status["activeFlags"] == json!([]) => Self::Working,
            Some("active") => Self::Asking,
            _ => Self::Unloaded,
        }
    }
}

/// Dropping it ends its subscription, which would keep the thread of a closed tab alive.
pub struct Client {
    socket: WebSocket<UnixStream>,
    thread: String,
    calls: u32,
    until: Instant,
    is_subscribed: bool,
    /// The daemon's requests and notifications about the thread, oldest first.
    pub heard: Vec<Value>,
}

fn broken(cause: impl ToString) -> Error {
    refusal!("the connection to Codex's daemon failed: {}", text::printable(&cause.to_string()))
}

impl Client {
    pub fn connect(link: &Path, thread: &str, until: Instant) -> Result<Self> {
        // The link leads into /tmp, and may itself be too long for a socket's address.
        let path = files::real_path(link);
        socket::check_folder(files::folder_of(&path))?;
        let address = SocketAddrUnix::new(&path).doing("connect to", link)?;
        let stream = socket::connect(&address, TIMEOUT).doing("connect to", link)?;
        let (socket, _) = tungstenite::client("ws://localhost/", stream).map_err(|cause| match cause {
            tungstenite::HandshakeError::Interrupted(_) => silent(),
            tungstenite::HandshakeError::Failure(cause) => broken(cause),
        })?;
        let mut client =
            Self { socket, thread: thread.to_owned(), calls: 0, until, is_subscribed: false, heard: Vec::new() };
        let about = json!({"name": CLIENT_NAME, "version": env!("CARGO_PKG_VERSION")});
        client.exchange("initialize", json!({"clientInfo": about, "capabilities": {"experimentalApi": true}}))??;
        client.send(&json!({"method": "initialized"}))?;
        Ok(client)
    }

    /// The user must not be told of a failure while what they said is still on its way.
    pub fn check_time(&self) -> Result<()> {
        if Instant::now() < self.until {
            Ok(())
        } else {
            Err(refusal!("Codex's daemon was too slow, so nothing was sent"))
        }
    }

    pub fn send(&mut self, message: &Value) -> Result<()> {
        self.socket.send(Message::text(message.to_string())).map_err(broken)
    }

    /// Calls a method on the thread.
    pub fn call(&mut self, method: &str, mut params: Value) -> Result<Value> {
        params["threadId"] = json!(self.thread);
        self.exchange(method, params)?
    }

    /// The inner error is the daemon's refusal.
    fn exchange(&mut self, method: &str, params: Value) -> Result<Result<Value>> {
        self.calls += 1;
        let (id, until) = (self.calls, Instant::now() + TIMEOUT);
        self.send(&json!({"id": id, "method": method, "params": params}))?;
        loop {
            let mut message = self.read(until)?.ok_or_else(silent)?;
            // The daemon numbers its own requests too, and those have a method.
            if message["id"] == id && message.get("method").is_none() {
                let said = text::headline(message["error"]["message"].as_str().unwrap_or_default());
                return Ok(message.get_mut("result").map(Value::take).ok_or_else(|| refusal!("Codex says: {said}")));
            }
            self.keep(message);
        }
    }

    fn keep(&mut self, message: Value) {
        if message["params"]["threadId"] == *self.thread {
            self.heard.push(message);
        }
    }

    fn read(&mut self, until: Instant) -> Result<Option<Value>> {
        while let Some(left) = until.checked_duration_since(Instant::now()).filter(|left| !left.is_zero()) {
            // macOS refuses this once the daemon has gone, and what it wrote can still be read.
            self.socket.get_ref().set_read_timeout(Some(left)).ok();
            match self.socket.read() {
                // serde's own message could quote a request.
                Ok(Message::Text(json)) => return serde_json::from_str(&json).map_err(|_| broken("it sent no JSON")),
                Ok(_) => {}
                Err(tungstenite::Error::Io(cause))
                    if matches!(cause.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {}
                Err(cause) => return Err(broken(cause)),
            }
        }
        Ok(None)
    }

    /// The first message that fits, of those that were heard or that come within this time.
    pub fn hear(&mut self, within: Duration, fits: impl Fn(&Value) -> bool) -> Result<Option<Value>> {
        let (until, mut seen) = (Instant::now() + within, 0);
        loop {
            if let Some(found) = self.heard[seen..].iter().find(|message| fits(message)) {
                return Ok(Some(found.clone()));
            }
            seen = self.heard.len();
            let Some(message) = self.read(until)? else { return Ok(None) };
            self.keep(message);
        }
    }

    pub fn state(&mut self) -> Result<ThreadState> {
        Ok(ThreadState::of(&self.call("thread/read", json!({}))?["thread"]["status"]))
    }

    /// The daemon then repeats the thread's open requests. It would also load a thread that is not loaded.
    pub fn subscribe(&mut self, mut params: Value) -> Result<Value> {
        (self.is_subscribed, params["excludeTurns"]) = (true, json!(true));
        self.call("thread/resume", params)
    }
}

fn silent() -> Error {
    refusal!("Codex's daemon does not respond"; "look at its tab")
}

impl Drop for Client {
    fn drop(&mut self) {
        if self.is_subscribed {
            // Hanging up unsubscribes as well, so the response is not worth a wait.
            let params = json!({"threadId": self.thread});
            self.send(&json!({"id": self.calls + 1, "method": "thread/unsubscribe", "params": params})).ok();
        }
        self.socket.close(None).ok();
    }
}
