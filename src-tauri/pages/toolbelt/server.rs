//! The port, for as long as this process is the one that serves.

use std::io::ErrorKind;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use dotbar_engine::Engine;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::net::TcpListener;
use tokio::sync::Semaphore;
use tokio::time::sleep;

use super::address::Address;
use super::http;
use crate::state::Shared;

/// Any local user can connect, and must not use up the descriptors that the supervisor needs.
const MOST_CONNECTIONS: usize = 64;
/// A connection that sends no whole request for this long is closed.
const QUIET: Duration = Duration::from_secs(10);

/// Whoever has taken the recorded port may have been sent the token by a page, so both are replaced.
pub async fn bind(engine: &Engine) -> Result<(TcpListener, Address)> {
    let address = Address::provide(engine)?;
    // The process that served before may still be closing it.
    for _ in 0..10 {
        match TcpListener::bind(address.socket()).await {
            Err(error) if error.kind() == ErrorKind::AddrInUse => sleep(Duration::from_millis(100)).await,
            bound => return Ok((bound?, address)),
        }
    }
    engine.store.log(&format!("toolbelt: another program has {}, so the page has a new address", address.socket()));
    Address::revoke(engine)?;
    let address = Address::provide(engine)?;
    Ok((TcpListener::bind(address.socket()).await?, address))
}

pub async fn serve(listener: TcpListener, address: Address, shared: Arc<Shared>) -> Result<()> {
    let site = Arc::new(http::Site::new(address, shared)?);
    let room = Arc::new(Semaphore::new(MOST_CONNECTIONS));
    loop {
        let place = room.clone().acquire_owned().await?;
        let Ok((stream, _)) = listener.accept().await else {
            sleep(Duration::from_millis(100)).await;
            continue;
        };
        let site = site.clone();
        tokio::spawn(async move {
            let _place = place;
            let service = service_fn(|request| http::answer(&site, request));
            let mut connection = http1::Builder::new();
            connection.timer(TokioTimer::new()).header_read_timeout(QUIET);
            connection.serve_connection(TokioIo::new(stream), service).await.ok();
        });
    }
}
