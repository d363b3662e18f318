//! A stand-in for the socket of iTerm2's API. It reads and writes protobuf by the numbers, with no code of the product's.

use std::collections::BTreeMap;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use dotbar_rig::Sandbox;
use parking_lot::Mutex;
use serde_json::Value;
use tungstenite::handshake::server::{ErrorResponse, Request, Response};
use tungstenite::{Message, WebSocket};

/// AppleScript gives this, and nothing else is let in.
pub const GRANT: &str = "cookie-1 key-1";

fn number(mut value: usize) -> Vec<u8> {
    let mut bytes = Vec::new();
    while value >= 0x80 {
        bytes.push(value as u8 | 0x80);
        value >>= 7;
    }
    [bytes, vec![value as u8]].concat()
}

fn take_number(bytes: &mut &[u8]) -> usize {
    let length = bytes.iter().position(|byte| byte & 0x80 == 0).unwrap() + 1;
    bytes.split_off(..length).unwrap().iter().rfold(0, |value, byte| value << 7 | usize::from(byte & 0x7f))
}

fn scalar(tag: usize, value: usize) -> Vec<u8> {
    [number(tag << 3), number(value)].concat()
}

fn nested(tag: usize, bytes: impl AsRef<[u8]>) -> Vec<u8> {
    [number(tag << 3 | 2), number(bytes.as_ref().len()), bytes.as_ref().to_vec()].concat()
}

/// Each field has its tag and its bytes.
fn fields(mut bytes: &[u8]) -> Vec<(usize, Vec<u8>)> {
    let mut all = Vec::new();
    while !bytes.is_empty() {
        let key = take_number(&mut bytes);
        let value = match key & 7 {
            0 => number(take_number(&mut bytes)),
            1 => bytes.split_off(..8).unwrap().to_vec(),
            _ => {
                let length = take_number(&mut bytes);
                bytes.split_off(..length).unwrap().to_vec()
            }
        };
        all.push((key >> 3, value));
    }
    all
}

fn texts(message: &[u8], tag: usize) -> Vec<String> {
    let found = fields(message).into_iter().filter(|(its, _)| *its == tag);
    found.map(|(_, bytes)| String::from_utf8_lossy(&bytes).into_owned()).collect()
}

#[derive(Default)]
pub struct State {
    /// The status with which a registration is answered.
    pub status: usize,
    pub headers: BTreeMap<String, String>,
    /// Each is a whole message.
    pub registrations: Vec<Vec<u8>>,
    /// Each has its receiver, a space and its expression.
    pub calls: Vec<String>,
    /// These are the variables of every session.
    pub variables: Value,
    pub is_active: bool,
    /// An event of the focus is yet to be sent.
    pub has_moved: bool,
    has_quit: bool,
}

/// It quits when this is dropped.
pub struct Iterm {
    pub state: Arc<Mutex<State>>,
    path: PathBuf,
}

fn reply(state: &mut State, message: &[u8]) -> Vec<u8> {
    let [(1, id), (tag, request)] = &fields(message)[..] else { panic!("{message:?} is not one request") };
    let answer = match tag {
        103 => scalar(1, usize::from(*request != [scalar(2, 1), scalar(3, 9)].concat())),
        104 => {
            state.registrations.push(message.to_vec());
            scalar(1, state.status)
        }
        115 => texts(request, 3).iter().flat_map(|name| nested(2, state.variables[name].to_string())).collect(),
        117 => [nested(1, scalar(1, state.is_active.into())), nested(1, nested(4, "a session"))].concat(),
        132 => {
            let receiver = fields(request).into_iter().find(|(tag, _)| *tag == 7).unwrap().1;
            state.calls.push([texts(&receiver, 1), texts(request, 5)].concat().join(" "));
            nested(2, nested(1, "null"))
        }
        _ => panic!("request {tag} is not known"),
    };
    [number(1 << 3), id.clone(), nested(*tag, answer)].concat()
}

fn talk(mut socket: WebSocket<UnixStream>, state: &Mutex<State>) -> Option<()> {
    socket.get_ref().set_read_timeout(Some(Duration::from_millis(20))).unwrap();
    let mut is_subscribed = false;
    while !state.lock().has_quit {
        match socket.read() {
            Ok(Message::Binary(message)) => {
                is_subscribed |= fields(&message)[1].0 == 103;
                let answer = reply(&mut state.lock(), &message);
                socket.send(Message::binary(answer)).ok()?;
            }
            Err(tungstenite::Error::Io(error)) if error.kind() == std::io::ErrorKind::WouldBlock => {}
            _ => return None,
        }
        let mut state = state.lock();
        if is_subscribed && std::mem::take(&mut state.has_moved) {
            socket.send(Message::binary(nested(1000, nested(9, scalar(1, state.is_active.into()))))).ok()?;
        }
    }
    Some(())
}

#[allow(clippy::result_large_err)]
fn greet(stream: UnixStream, state: &Mutex<State>) -> Option<WebSocket<UnixStream>> {
    let check = |request: &Request, mut response: Response| {
        let headers = request.headers().iter().map(|(name, value)| (name.to_string(), value.to_str().unwrap().into()));
        let headers = BTreeMap::<_, String>::from_iter(headers);
        let is_granted = format!("{} {}", headers["x-iterm2-cookie"], headers["x-iterm2-key"]) == GRANT;
        state.lock().headers = headers;
        let mut refusal = ErrorResponse::new(None);
        *refusal.status_mut() = tungstenite::http::StatusCode::UNAUTHORIZED;
        response.headers_mut().insert("sec-websocket-protocol", "api.iterm2.com".parse().unwrap());
        if is_granted { Ok(response) } else { Err(refusal) }
    };
    tungstenite::accept_hdr(stream, check).ok()
}

impl Iterm {
    pub fn start(sandbox: &Sandbox) -> Self {
        let path = sandbox.write("Library/Application Support/iTerm2/private/socket.new", "").with_extension("");
        std::fs::remove_file(&path).ok();
        let (listener, state) = (UnixListener::bind(&path).unwrap(), Arc::<Mutex<State>>::default());
        let shared = state.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten().take_while(|_| !shared.lock().has_quit) {
                let state = shared.clone();
                std::thread::spawn(move || talk(greet(stream, &state)?, &state));
            }
        });
        Self { state, path }
    }

    /// The address in each registration.
    pub fn urls(&self) -> Vec<String> {
        self.state.lock().registrations.iter().flat_map(|message| texts(&fields(message)[1].1, 4)).collect()
    }
}

impl Drop for Iterm {
    /// The socket's file stays, as after a crash.
    fn drop(&mut self) {
        self.state.lock().has_quit = true;
        UnixStream::connect(&self.path).ok();
    }
}
