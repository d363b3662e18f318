//! Where the broker's files are. Only the socket's folder is ever mounted.

use std::fs::{self, Permissions};
use std::os::unix::fs::{FileTypeExt, MetadataExt, PermissionsExt};
use std::path::PathBuf;

use dotbar_engine::{Doing, Engine, Result, files, refusal, text};
use rustix::process::geteuid;

const SOCKET_NAME: &str = "broker.sock";
/// This is macOS's limit, and counts the closing NUL.
const SOCKET_PATH_LIMIT: usize = 104;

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
        let mut folder = private.join("socket");
        if folder.join(SOCKET_NAME).as_os_str().len() >= SOCKET_PATH_LIMIT {
            let name = text::hash(private.as_os_str().as_encoded_bytes().iter().copied());
            folder = format!("/tmp/dotbar-{}-{name:08x}", geteuid().as_raw()).into();
        }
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

    /// A folder that is there is never replaced, since running containers have it mounted.
    pub fn prepare_folder(&self) -> Result<()> {
        files::create_private_folder(&self.folder)?;
        let about = fs::symlink_metadata(&self.folder).doing("read", &self.folder)?;
        if !about.is_dir() || about.uid() != geteuid().as_raw() {
            return Err(refusal!("{} is a link or belongs to another user", self.folder.display(); "remove it"));
        }
        if about.mode() & 0o777 != 0o700 {
            fs::set_permissions(&self.folder, Permissions::from_mode(0o700)).doing("protect", &self.folder)?;
        }
        Ok(())
    }
}
