//! Where a tmux server listens, and whether one may be started there.

use std::io::ErrorKind;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::{Component, Path, PathBuf};

use rustix::process::getuid;

use crate::{Doing, Result, files, refusal, text};

/// The most that a socket's address holds on Linux; macOS has four bytes less, and tmux says so itself.
const MAX_BYTES: usize = 107;

/// Works the path out as tmux does, with links resolved, so that it equals the one in `TMUX`.
pub fn default() -> String {
    let chosen = std::env::var_os("TMUX_TMPDIR").map(PathBuf::from);
    let base = chosen.into_iter().chain(["/tmp".into()]).find_map(|folder| folder.canonicalize().ok());
    base.unwrap_or_else(|| "/tmp".into()).join(format!("tmux-{}/default", getuid().as_raw())).display().to_string()
}

/// tmux deletes whatever lies where it is to listen, and another user's server would get our commands.
pub fn check(socket: &str) -> Result<()> {
    let path = Path::new(socket);
    let unfit = |why: &str| {
        Err(refusal!("will not use {} as tmux's socket: {why}", text::printable(socket); "use another tmux server"))
    };
    let is_plain = path.is_absolute() && !path.components().any(|part| part == Component::ParentDir);
    if !is_plain || socket.len() > MAX_BYTES || socket.ends_with('/') || socket.contains(char::is_control) {
        return unfit("it is not a short, absolute path");
    }
    let us = getuid().as_raw();
    match path.symlink_metadata() {
        Ok(about) if !about.file_type().is_socket() => return unfit("something else is there"),
        Ok(about) if about.uid() != us => return unfit("it is another user's"),
        Err(error) if error.kind() != ErrorKind::NotFound => return Err(error).doing("look at", path),
        _ => {}
    }
    let Some(folder) = path.ancestors().skip(1).find_map(|folder| folder.metadata().ok()) else { return Ok(()) };
    let is_sticky = folder.mode() & 0o1000 != 0;
    if !is_sticky && (folder.mode() & 0o002 != 0 || ![us, 0].contains(&folder.uid())) {
        return unfit("another user can change its folder");
    }
    Ok(())
}

/// A reboot empties /tmp, and with `-S` tmux does not make the folder.
pub fn prepare(socket: &str) -> Result<()> {
    check(socket)?;
    let folder = files::folder_of(Path::new(socket));
    if folder.is_dir() { Ok(()) } else { files::create_private_folder(folder).and_then(|()| check(socket)) }
}
