//! Servers: a ping, a TCP connection and the greeting.

use std::io::{ErrorKind, Read};
use std::net::{SocketAddr, TcpStream, ToSocketAddrs};
use std::process::Command;
use std::time::{Duration, Instant};

use dotbar_engine::config::Server;
use dotbar_engine::{Engine, child, text};
use serde::Serialize;

use super::{bracketed, in_parallel};

const PING_LIMIT: Duration = Duration::from_secs(3);
/// The longest line that SSH allows.
const GREETING_BYTES: usize = 255;

#[derive(Clone, Debug, Serialize, ts_rs::TS)]
pub struct ServerHealth {
    pub name: String,
    pub address: String,
    pub state: ServerState,
    pub ping_ms: Option<f32>,
    pub connect_ms: Option<u32>,
    pub greeting: String,
    /// Why the server is not ok.
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display, ts_rs::TS)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum ServerState {
    Ok,
    Silent,
    Down,
}

pub fn servers(engine: &Engine) -> Vec<ServerHealth> {
    let network = &engine.config.network;
    in_parallel(&network.servers, |server| check(server, network.timeout_seconds.duration()))
}

fn check(server: &Server, timeout: Duration) -> ServerHealth {
    let address = format!("{}:{}", bracketed(&server.host), server.port);
    let wanted = address.clone();
    let places = child::within(timeout, move || wanted.to_socket_addrs().ok()).flatten().unwrap_or_default();
    let places = places.as_slice();
    let name = if server.name.is_empty() { server.host.to_string() } else { server.name.to_string() };
    std::thread::scope(|scope| {
        let pinging = scope.spawn(|| ping(places.first()?, timeout.min(PING_LIMIT)));
        let connection = connect(places, timeout);
        let greeter = connection.as_ref().ok().filter(|_| server.banner);
        let greeting = greeter.map(|(stream, _)| greeting(stream, timeout)).unwrap_or_default();
        let (state, detail) = match connection {
            Err(why) => (ServerState::Down, why),
            Ok(_) if server.banner && greeting.is_empty() => (ServerState::Silent, "connected, but no greeting came"),
            Ok(_) => (ServerState::Ok, ""),
        };
        let (connect_ms, ping_ms) = (connection.ok().map(|(_, ms)| ms), pinging.join().ok().flatten());
        ServerHealth { name, address, state, ping_ms, connect_ms, greeting, detail: detail.to_owned() }
    })
}

fn connect(places: &[SocketAddr], timeout: Duration) -> Result<(TcpStream, u32), &'static str> {
    let mut why = "cannot resolve the host's name";
    for place in places {
        let began = Instant::now();
        why = match TcpStream::connect_timeout(place, timeout / places.len() as u32) {
            Ok(stream) => return Ok((stream, began.elapsed().as_micros().div_ceil(1000) as u32)),
            Err(error) if error.kind() == ErrorKind::ConnectionRefused => "the port is closed",
            Err(error) if error.kind() == ErrorKind::TimedOut => "no answer in time",
            Err(_) => "cannot reach the host",
        };
    }
    Err(why)
}

fn greeting(mut stream: &TcpStream, timeout: Duration) -> String {
    let (began, mut heard, mut chunk) = (Instant::now(), Vec::new(), [0; GREETING_BYTES]);
    while heard.len() < GREETING_BYTES && !heard.trim_ascii_start().contains(&b'\n') {
        // A timeout of zero is refused, which ends the wait for a server that trickles.
        let left = timeout.saturating_sub(began.elapsed());
        match stream.set_read_timeout(Some(left)).and_then(|()| stream.read(&mut chunk)) {
            // A signal ends a read that has a timeout, and says nothing about the server.
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Ok(0) | Err(_) => break,
            Ok(count) => heard.extend(&chunk[..count]),
        }
    }
    let heard = String::from_utf8_lossy(&heard);
    text::shorten(&text::printable(heard.trim().lines().next().unwrap_or_default()), 60)
}

fn ping(place: &SocketAddr, timeout: Duration) -> Option<f32> {
    let program = match (cfg!(target_os = "macos"), place.is_ipv6()) {
        (true, true) => "/sbin/ping6".into(),
        (true, false) => "/sbin/ping".into(),
        (false, _) => child::find("ping").ok()?,
    };
    let mut command = Command::new(program);
    command.args(["-n", "-q", "-c", "2"]).arg(place.ip().to_string()).env("LC_ALL", "C");
    average(&child::run(&mut command, timeout).ok()?)
}

fn average(summary: &str) -> Option<f32> {
    let (_, times) = summary.lines().find(|line| line.contains("min/avg"))?.split_once('=')?;
    times.split('/').nth(1)?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_average_is_read_from_linux_and_bsd_ping() {
        assert_eq!(average("2 received\nrtt min/avg/max/mdev = 0.031/0.045/0.060/0.014 ms\n"), Some(0.045));
        assert_eq!(average("round-trip min/avg/max/stddev = 41.2/43.5/45.8/2.3 ms\n"), Some(43.5));
        assert_eq!(average("2 packets transmitted, 0 received\n"), None);
    }
}
