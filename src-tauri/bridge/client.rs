//! Asks the broker, within a time that nothing can stretch.

use std::io::{self, Read, Write};
use std::net::{TcpStream, ToSocketAddrs};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::time::Duration;

use dotbar_engine::process::Environment;
use dotbar_engine::{ErrorKind, Result, child, refusal};

use crate::asylum::SESSION_HEADER;
use crate::http::{AGENT_HEADER, HEAD_LIMIT, HEALTH_PATH, Reply, WRAP_AGAIN};
use crate::route;

#[derive(Clone, Default)]
pub struct Route {
    pub token: String,
    pub envelope: Option<String>,
    pub socket: Option<PathBuf>,
    /// A host and a port.
    pub address: Option<(String, u16)>,
}

pub struct Request {
    pub path: &'static str,
    pub agent: Option<&'static str>,
    pub body: Option<Vec<u8>>,
}

impl Request {
    pub const HEALTH: Self = Self { path: HEALTH_PATH, agent: None, body: None };
}

impl Route {
    /// Returns `None` if the variables hold no envelope.
    pub fn of(variables: &Environment) -> Option<Self> {
        let variable = |name| variables.get(name).map(str::trim).filter(|value| !value.is_empty()).map(str::to_owned);
        let port = variable(route::PORT).and_then(|port| port.parse().ok());
        Some(Self {
            envelope: Some(variable(route::SESSION)?),
            token: variable(route::TOKEN).unwrap_or_default(),
            socket: variable(route::SOCKET).map(PathBuf::from),
            address: port.map(|port| (variable(route::HOST).unwrap_or_else(|| "127.0.0.1".to_owned()), port)),
        })
    }

    /// A refusal is an error, in the broker's words.
    pub fn ask(&self, request: Request, limit: Duration) -> Result<Reply> {
        let (route, message) = (self.clone(), self.message(request)?);
        let answer = child::within(limit, move || route.deliver(&message, limit));
        let answer = answer.unwrap_or_else(|| Err(io::ErrorKind::TimedOut.into()));
        let cause = match answer.map(|bytes| Reply::from_wire(&bytes)) {
            Ok(Some(reply)) if (200..300).contains(&reply.code) => return Ok(reply),
            Ok(Some(reply)) if !reply.line.is_empty() => return Err(reply.into_error()),
            Ok(_) => "no reply from a broker",
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => "timed out",
            Err(error) => &error.to_string(),
        };
        Err(refusal!("the broker does not answer at {} ({cause})", self.describe(); "run `status doctor` on the host")
            .of_kind(ErrorKind::NotListening))
    }

    pub fn describe(&self) -> String {
        let socket = self.socket.iter().map(|socket| socket.display().to_string());
        let address = self.address.iter().map(|(host, port)| format!("{host}:{port}"));
        socket.chain(address).collect::<Vec<_>>().join(" or ")
    }

    fn message(&self, request: Request) -> Result<Vec<u8>> {
        let method = if request.body.is_some() { "POST" } else { "GET" };
        let mut head = format!("{method} {} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n", request.path);
        let headers = [
            ("Authorization", Some(format!("Bearer {}", self.token))),
            (SESSION_HEADER, self.envelope.clone()),
            (AGENT_HEADER, request.agent.map(str::to_owned)),
            ("Content-Length", request.body.as_ref().map(|body| body.len().to_string())),
        ];
        for (name, value) in headers.into_iter().filter_map(|(name, value)| Some((name, value?))) {
            if value.contains(char::is_control) {
                return Err(refusal!("the token or the envelope is damaged"; "{WRAP_AGAIN}"));
            }
            head += &format!("{name}: {value}\r\n");
        }
        Ok([head.as_bytes(), b"\r\n", &request.body.unwrap_or_default()].concat())
    }

    fn deliver(&self, message: &[u8], limit: Duration) -> io::Result<Vec<u8>> {
        let mut failure = match self.socket.as_ref().map(UnixStream::connect) {
            Some(Ok(stream)) => return stream.set_read_timeout(Some(limit)).and_then(|()| exchange(stream, message)),
            Some(Err(error)) => error,
            None => io::ErrorKind::NotFound.into(),
        };
        let Some(address) = &self.address else { return Err(failure) };
        // The broker listens on IPv4, and an address that swallows packets must leave time for the next.
        let mut candidates: Vec<_> = address.to_socket_addrs()?.collect();
        candidates.sort_by_key(|candidate| candidate.is_ipv6());
        for candidate in candidates {
            match TcpStream::connect_timeout(&candidate, limit / 2) {
                Ok(stream) => return stream.set_read_timeout(Some(limit)).and_then(|()| exchange(stream, message)),
                Err(error) => failure = error,
            }
        }
        Err(failure)
    }
}

fn exchange(mut stream: impl Read + Write, message: &[u8]) -> io::Result<Vec<u8>> {
    let mut reply = Vec::new();
    // A refusal can come before the whole request has gone.
    let outcome = stream.write_all(message).and(stream.take(HEAD_LIMIT as u64).read_to_end(&mut reply));
    if reply.is_empty() { outcome.map(|_| reply) } else { Ok(reply) }
}
