//! The real broker, with stand-ins for `status wrap` in real ptys.

mod far_sessions;
mod inside;
mod lifetime;
mod refusals;

use std::io::{Read, Write};
use std::net::TcpStream;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;

use dotbar_bridge::envelope::{self, Reach};
use dotbar_bridge::route;
use dotbar_engine::Engine;
use dotbar_engine::process::{Kernel, Table};
use dotbar_rig::{Job, Sandbox, StandIn, Started, Tab, wait_until};

use crate::{fields, iterm};

struct Host {
    broker: Option<Started>,
    sandbox: Sandbox,
}

struct Wrapped {
    wrap: StandIn,
    tab: Tab,
    envelope: String,
}

/// The code and the body; 0 if there is no reply.
fn exchange(mut stream: impl Read + Write, request: &str) -> (u16, String) {
    let mut reply = String::new();
    stream.write_all(request.as_bytes()).ok();
    stream.read_to_string(&mut reply).ok();
    let (head, body) = reply.split_once("\r\n\r\n").unwrap_or_default();
    (head.split(' ').nth(1).map_or(0, |code| code.parse().unwrap()), body.to_owned())
}

impl Host {
    fn new() -> Self {
        let mut host = Self { broker: None, sandbox: iterm() };
        host.start(&["broker"]);
        host
    }

    fn start(&mut self, arguments: &[&str]) {
        self.broker = Some(self.sandbox.spawn(self.sandbox.command("status").args(arguments)));
        wait_until("the broker", || self.answers());
    }

    fn answers(&self) -> bool {
        let health = format!("GET /healthz HTTP/1.1\r\nAuthorization: Bearer {}\r\n\r\n", self.token());
        UnixStream::connect(self.socket()).is_ok_and(|stream| exchange(stream, &health).0 == 204)
    }

    fn file(&self, name: &str) -> PathBuf {
        self.sandbox.state().join("broker").join(name)
    }

    fn socket(&self) -> PathBuf {
        self.file("socket/broker.sock")
    }

    fn token(&self) -> String {
        std::fs::read(self.file("token")).unwrap_or_default().iter().map(|byte| format!("{byte:02x}")).collect()
    }

    fn port(&self) -> u16 {
        self.sandbox.read(self.file("port")).trim().parse().unwrap()
    }

    fn on_socket(&self) -> UnixStream {
        UnixStream::connect(self.socket()).unwrap()
    }

    fn on_port(&self) -> TcpStream {
        TcpStream::connect(("127.0.0.1", self.port())).unwrap()
    }

    fn seal(&self, pid: i32, reach: Reach) -> String {
        let mut engine = Engine::load().unwrap();
        engine.store.folder = self.sandbox.state();
        envelope::seal(&engine, Kernel.process(pid).unwrap().id, reach).unwrap()
    }

    fn wrapped(&self) -> Wrapped {
        let tab = self.sandbox.tab();
        let wrap = tab.shell.start(&self.sandbox, Job::status(&["wrap"]));
        Wrapped { envelope: self.seal(wrap.pid, Reach::SocketOrPort), wrap, tab }
    }

    fn request(&self, path: &str, envelope: &str, body: impl ToString) -> String {
        let (token, body) = (self.token(), body.to_string());
        let headers = format!("Authorization: Bearer {token}\r\nX-Asylum-Session: {envelope}");
        format!("POST {path} HTTP/1.1\r\n{headers}\r\nContent-Length: {}\r\n\r\n{body}", body.len())
    }

    fn post(&self, envelope: &str, event: impl ToString) -> u16 {
        exchange(self.on_socket(), &self.request("/iterm-status", envelope, event)).0
    }

    fn row(&self, tab: &Tab, keys: &str) -> String {
        fields(self.sandbox.scan().iter().find(|row| row["tty"] == tab.tty).unwrap(), keys)
    }

    /// A job with the variables that `wrap` carries across.
    fn inside(&self, wrapped: &Wrapped, job: Job) -> Job {
        job.with(route::SESSION, &wrapped.envelope)
            .with(route::TOKEN, self.token())
            .with(route::SOCKET, self.socket().display())
    }
}
