//! Where the broker's files are. Only the socket's folder is ever mounted.

use std::fs;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::PathBuf;

use dotbar_engine::{Engine, Result, files, socket};

const SOCKET_NAME: &str = "broker.sock";

#[derive(Clone, Debug, PartialEq)]
pub struct BrokerPaths {
    pub key: PathBuf,
    pub token: PathBuf,
    pub port: PathBuf,
    pub lock: PathBuf,
    /// This folder holds only the socket.
    pub folder: PathBuf,
    pub socket: PathBuf,
}

impl BrokerPaths {
    pub fn of(engine: &Engine) -> Self {
        let private = engine.store.folder.join("broker");
        let folder = socket::folder_for(&private, SOCKET_NAME);
        let [key, token, port, lock] = ["key", "token", "port", "lock"].map(|name| private.join(name));
        Self { key, token, port, lock, socket: folder.join(SOCKET_NAME), folder }
    }

    /// Returns `None` for anything else of that name, such as a link that a container left there.
    pub fn socket_inode(&self) -> Option<u64> {
        let about = fs::symlink_metadata(&self.socket).ok()?;
        about.file_type().is_socket().then(|| about.ino())
    }

    pub fn recorded_port(&self) -> Option<u16> {
        files::read_json(&self.port).filter(|&port| port != 0)
    }

    pub fn record_port(&self, port: u16) -> Result<()> {
        files::replace_durably(&self.port, format!("{port}\n").as_bytes(), 0o600)
    }
}
