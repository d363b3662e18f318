//! Sockets: where ours can lie, and connecting to one whose server may have hung.

use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rustix::io::{FdFlags, fcntl_setfd};
use rustix::net::{AddressFamily, SocketAddrUnix, SocketType};
use rustix::process::geteuid;

use crate::{Doing, Result, files, refusal, text};

/// This is macOS's limit, and counts the closing NUL.
const PATH_LIMIT: usize = 104;

/// These lie below the ports that Linux and macOS lend to outgoing connections, so one of ours stays free while we are away.
pub const LASTING_PORTS: std::ops::Range<u16> = 20_000..32_000;

/// The folder for a socket of this name: `owner/socket`, or one in /tmp if that path would be too long.
pub fn folder_for(owner: &Path, name: &str) -> PathBuf {
    let folder = owner.join("socket");
    if folder.join(name).as_os_str().len() < PATH_LIMIT {
        return folder;
    }
    let hash = text::hash(owner.as_os_str().as_encoded_bytes().iter().copied());
    format!("/tmp/dotbar-{}-{hash:08x}", geteuid().as_raw()).into()
}

/// In /tmp, another user could have made the folder first.
pub fn check_folder(folder: &Path) -> Result<fs::Metadata> {
    let about = fs::symlink_metadata(folder).doing("read", folder)?;
    if !about.is_dir() || about.uid() != geteuid().as_raw() {
        return Err(refusal!("{} is a link or belongs to another user", folder.display(); "remove it"));
    }
    Ok(about)
}

/// A folder that is there is never replaced, since running containers may have it mounted.
pub fn prepare_folder(folder: &Path) -> Result<()> {
    files::create_private_folder(folder)?;
    if check_folder(folder)?.mode() & 0o777 != 0o700 {
        fs::set_permissions(folder, Permissions::from_mode(0o700)).doing("protect", folder)?;
    }
    Ok(())
}

/// The timeout bounds connecting, and then each read and each write.
pub fn connect(address: &SocketAddrUnix, timeout: Duration) -> io::Result<UnixStream> {
    let stream = UnixStream::from(rustix::net::socket(AddressFamily::UNIX, SocketType::STREAM, None)?);
    fcntl_setfd(&stream, FdFlags::CLOEXEC)?;
    stream.set_write_timeout(Some(timeout))?;
    stream.set_read_timeout(Some(timeout))?;
    rustix::net::connect(&stream, address)?;
    Ok(stream)
}
