//! Where the page is served. A terminal remembers that, so it lasts for as long as the Toolbelt is on.

use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use dotbar_engine::files::{self, Lock};
use dotbar_engine::socket::LASTING_PORTS;
use dotbar_engine::{Engine, random};
use serde::{Deserialize, Serialize};

const TOKEN_BYTES: usize = 32;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Address {
    port: u16,
    /// It begins the path of every request. It is not the broker's, which containers hold.
    pub token: String,
}

fn path(engine: &Engine) -> PathBuf {
    engine.store.folder.join("toolbelt/address.json")
}

impl Address {
    /// One that is damaged, or that other users could read, counts as none.
    pub fn recorded(engine: &Engine) -> Option<Self> {
        let path = Some(path(engine)).filter(|path| path.metadata().is_ok_and(|about| about.mode() & 0o077 == 0))?;
        files::read_json::<Self>(&path).filter(|it| {
            LASTING_PORTS.contains(&it.port) && hex::decode(&it.token).is_ok_and(|token| token.len() == TOKEN_BYTES)
        })
    }

    pub fn provide(engine: &Engine) -> Result<Self> {
        let path = path(engine);
        let _alone = Lock::on_folder(files::folder_of(&path), Duration::from_secs(5))?;
        if let Some(recorded) = Self::recorded(engine) {
            return Ok(recorded);
        }
        let first = usize::from(u16::from_ne_bytes(random::bytes()?));
        let mut ports = LASTING_PORTS.cycle().skip(first).take(100);
        let port = ports.find(|&port| TcpListener::bind((Ipv4Addr::LOCALHOST, port)).is_ok());
        let address = Self {
            port: port.context("no port on loopback is free")?,
            token: hex::encode(random::bytes::<TOKEN_BYTES>()?),
        };
        // The old file goes first, since the new one would take over its mode.
        files::remove(&path)?;
        files::replace_durably(&path, &serde_json::to_vec(&address)?, 0o600)?;
        Ok(address)
    }

    pub fn revoke(engine: &Engine) -> Result<()> {
        Ok(files::remove(&path(engine))?)
    }

    pub fn socket(&self) -> SocketAddr {
        (Ipv4Addr::LOCALHOST, self.port).into()
    }

    pub fn origin(&self) -> String {
        format!("http://{}", self.socket())
    }

    pub fn url(&self) -> String {
        format!("{}/{}/", self.origin(), self.token)
    }
}
