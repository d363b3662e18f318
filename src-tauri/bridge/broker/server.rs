//! The socket and the port, for as long as this process holds the job.

use std::fs;
use std::net::Ipv4Addr;
use std::time::Duration;

use dotbar_engine::files::Lock;
use dotbar_engine::socket::LASTING_PORTS;
use dotbar_engine::{Doing, Result};
use tokio::net::{TcpListener, UnixListener};
use tokio::time::{MissedTickBehavior, interval, sleep};

use super::DeclarationParser;
use super::connection::Handler;
use super::limit::Transport;
use crate::paths::BrokerPaths;

pub const TICK: Duration = Duration::from_secs(1);

/// Serves until `goes_on` says no, or until the lock's file has gone.
pub fn serve(
    paths: &BrokerPaths,
    lock: &Lock,
    parser: DeclarationParser,
    mut goes_on: impl FnMut() -> bool,
) -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().doing("serve", &paths.socket)?;
    runtime.block_on(async {
        let handler = Handler::new(paths.clone(), parser);
        // The port is bound first, since whoever finds the socket is told of the port.
        let mut on_port = bind_port(paths).await;
        let (mut on_socket, mut inode) = (bind_socket(paths)?, paths.socket_inode());
        let mut ticks = interval(TICK);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            let port = on_port.as_ref().map(|&(_, number)| number);
            let accepted = tokio::select! {
                caller = on_socket.accept() => caller.map(|(stream, _)| handler.take(stream, Transport::Socket, port)),
                // Without a port this gives `None`, which turns the branch off.
                Some(caller) = async { Some(on_port.as_ref()?.0.accept().await) } => {
                    caller.map(|(stream, _)| handler.take(stream, Transport::Port, port))
                }
                _ = ticks.tick() => {
                    if !lock.guards(&paths.lock) || !goes_on() {
                        return Ok(());
                    }
                    handler.forget_ended();
                    if on_port.is_none() {
                        on_port = bind_port(paths).await;
                    }
                    if inode.is_none() || paths.socket_inode() != inode {
                        (on_socket, inode) = (bind_socket(paths)?, paths.socket_inode());
                    }
                    Ok(())
                }
            };
            match accepted {
                // Yielding lets a caller be read before a flood of others can displace it.
                Ok(()) => tokio::task::yield_now().await,
                // The process is most likely out of descriptors, which trying again at once would not change.
                Err(_) => sleep(Duration::from_millis(20)).await,
            }
        }
    })
}

fn bind_socket(paths: &BrokerPaths) -> Result<UnixListener> {
    dotbar_engine::socket::prepare_folder(&paths.folder)?;
    let path = &paths.socket;
    // Neither removal follows a link.
    fs::remove_file(path).or_else(|_| fs::remove_dir_all(path)).ok();
    UnixListener::bind(path).doing("listen on", path)
}

/// Running containers know the recorded port, so no other will do once there is one.
async fn bind_port(paths: &BrokerPaths) -> Option<(TcpListener, u16)> {
    let bind = async |port| Some((TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await.ok()?, port));
    if let Some(recorded) = paths.recorded_port() {
        return bind(recorded).await;
    }
    for _ in 0..16 {
        let port =
            LASTING_PORTS.start + u16::from_ne_bytes(dotbar_engine::random::bytes().ok()?) % LASTING_PORTS.len() as u16;
        if let Some(bound) = bind(port).await {
            return paths.record_port(port).ok().map(|()| bound);
        }
    }
    None
}
