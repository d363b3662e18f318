//! The socket and the port, for as long as this process holds the job.

use std::fs;
use std::io;
use std::net::Ipv4Addr;
use std::time::Duration;

use dotbar_engine::files::Lock;
use dotbar_engine::{Doing, Result};
use tokio::net::{TcpListener, TcpStream, UnixListener};
use tokio::time::{MissedTickBehavior, interval, sleep};

use super::connection::Reception;
use super::crowd::Door;
use super::site::Site;
use super::{Parser, secrets};

pub const TICK: Duration = Duration::from_secs(1);
/// Below the ports that Linux and macOS lend to outgoing connections, so ours stays free between brokers.
const PORTS: std::ops::Range<u16> = 20_000..32_000;

struct Doors {
    socket: UnixListener,
    inode: Option<u64>,
    port: Option<(TcpListener, u16)>,
}

/// Ends when `goes_on` says so, or when the lock's file has gone.
pub fn serve(site: &Site, job: &Lock, parser: Parser, mut goes_on: impl FnMut() -> bool) -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().doing("serve", &site.socket())?;
    runtime.block_on(async {
        let reception = Reception::new(site.clone(), parser);
        // The port first: whoever finds the socket is told of the port.
        let port = bind_port(site).await;
        let mut doors = Doors { port, socket: bind_socket(site)?, inode: site.socket_inode() };
        let mut ticks = interval(TICK);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            let port = doors.port.as_ref().map(|&(_, number)| number);
            let accepted = tokio::select! {
                caller = doors.socket.accept() => caller.map(|(stream, _)| reception.take(stream, Door::Socket, port)),
                caller = doors.accept_on_port() => caller.map(|stream| reception.take(stream, Door::Port, port)),
                _ = ticks.tick() => {
                    if !job.guards(&site.lock()) || !goes_on() {
                        return Ok(());
                    }
                    reception.forget_ended();
                    doors.mend(site).await?;
                    Ok(())
                }
            };
            match accepted {
                // Lets a caller be read before a flood of others can displace it.
                Ok(()) => tokio::task::yield_now().await,
                // Most likely out of descriptors, which trying again at once would not change.
                Err(_) => sleep(Duration::from_millis(20)).await,
            }
        }
    })
}

impl Doors {
    async fn accept_on_port(&self) -> io::Result<TcpStream> {
        match &self.port {
            Some((listener, _)) => Ok(listener.accept().await?.0),
            None => std::future::pending().await,
        }
    }

    async fn mend(&mut self, site: &Site) -> Result<()> {
        if self.port.is_none() {
            self.port = bind_port(site).await;
        }
        if self.inode.is_none() || site.socket_inode() != self.inode {
            self.socket = bind_socket(site)?;
            self.inode = site.socket_inode();
        }
        Ok(())
    }
}

fn bind_socket(site: &Site) -> Result<UnixListener> {
    site.prepare_folder()?;
    let path = site.socket();
    // Neither follows a link.
    fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path)).ok();
    UnixListener::bind(&path).doing("listen on", &path)
}

/// Running containers know the recorded port, so no other will do once there is one.
async fn bind_port(site: &Site) -> Option<(TcpListener, u16)> {
    let bind = async |port| Some((TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await.ok()?, port));
    if let Some(recorded) = site.recorded_port() {
        return bind(recorded).await;
    }
    for _ in 0..16 {
        let port = PORTS.start + u16::from_ne_bytes(secrets::random().ok()?) % (PORTS.end - PORTS.start);
        if let Some(bound) = bind(port).await {
            return site.record_port(port).ok().map(|()| bound);
        }
    }
    None
}
