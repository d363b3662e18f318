//! Reading with a limit, writing without a half-written moment, and locking with a deadline.

use std::fs::{self, DirBuilder, File, OpenOptions, Permissions, TryLockError};
use std::io::{self, ErrorKind, Read, Write};
use std::os::unix::fs::{DirBuilderExt, FileTypeExt, MetadataExt, OpenOptionsExt, PermissionsExt, fchown};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rustix::fs::{Access, OFlags};
use tempfile::TempPath;

use crate::error::{Doing, Result};

pub const MIB: u64 = 1 << 20;

/// Opens a regular file. A FIFO in its place is an error, not an endless wait.
pub fn open(path: &Path) -> io::Result<(File, u64)> {
    let file = OpenOptions::new().read(true).custom_flags(OFlags::NONBLOCK.bits() as i32).open(path)?;
    let about = file.metadata()?;
    if about.is_file() { Ok((file, about.len())) } else { Err(io::Error::other("it is not a regular file")) }
}

/// The file's bytes, or `None` if there is no such file.
pub fn read(path: &Path, limit: u64) -> Result<Option<Vec<u8>>> {
    let (file, size) = match open(path) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => return Ok(None),
        opened => opened.doing("read", path)?,
    };
    if size > limit {
        let cause = format!("it is larger than the limit of {} MiB", limit.div_ceil(MIB));
        return Err(io::Error::other(cause)).doing("read", path);
    }
    let mut bytes = Vec::with_capacity(size as usize + 1);
    file.take(limit).read_to_end(&mut bytes).doing("read", path)?;
    Ok(Some(bytes))
}

pub fn read_text(path: &Path, limit: u64) -> Result<Option<String>> {
    let Some(bytes) = read(path, limit)? else { return Ok(None) };
    let text = String::from_utf8(bytes).map_err(|error| {
        let good = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let line = 1 + good.iter().filter(|&&byte| byte == b'\n').count();
        io::Error::other(format!("line {line} is not UTF-8 text; save the file as UTF-8"))
    });
    text.map(Some).doing("read", path)
}

/// A small JSON file that can be done without: `None` if it is missing or damaged.
pub fn read_json<T: serde::de::DeserializeOwned>(path: &Path) -> Option<T> {
    serde_json::from_slice(&read(path, MIB).ok()??).ok()
}

/// What is in a folder. One that cannot be read is empty.
pub fn paths_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

/// The `*.json` files in a folder.
pub fn json_files(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    paths_in(folder).filter(|path| path.extension().is_some_and(|end| end == "json"))
}

pub fn create_private_folder(path: &Path) -> Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path).doing("create", path)
}

/// Opens a file of ours with mode 0600, making its folder if that has gone. A FIFO in its place is replaced, and with
/// `create_new` so is a file.
pub fn open_private(path: &Path, options: &mut OpenOptions) -> Result<File> {
    let is_in_the_way = |error: &io::Error| {
        error.kind() == ErrorKind::AlreadyExists || path.metadata().is_ok_and(|about| about.file_type().is_fifo())
    };
    match options.create(true).mode(0o600).custom_flags(OFlags::NONBLOCK.bits() as i32).open(path) {
        Err(error) if is_in_the_way(&error) => {
            remove(path)?;
            options.open(path)
        }
        Err(error) if error.kind() == ErrorKind::NotFound => {
            create_private_folder(folder_of(path))?;
            options.open(path)
        }
        opened => opened,
    }
    .doing("write", path)
}

/// Replaces a file that can be worked out again, so without the cost of a sync.
pub fn replace_quickly(path: &Path, bytes: &[u8]) -> Result<()> {
    create_private_folder(folder_of(path))?;
    let mut draft = tempfile::NamedTempFile::new_in(folder_of(path)).doing("write", path)?;
    draft.write_all(bytes).doing("write", path)?;
    move_over(draft.path(), path).doing("write", path)
}

/// Writes what [`read_json`] reads.
pub fn replace_json(path: &Path, value: &impl serde::Serialize) -> Result<()> {
    replace_quickly(path, &serde_json::to_vec(value).doing("write", path)?)
}

/// Does what `rename` does. ext4 takes a rename over a file as a wish for durability, and waits milliseconds for the
/// disk; it does not when two files are exchanged.
pub fn move_over(draft: &Path, target: &Path) -> io::Result<()> {
    use rustix::fs::{CWD, RenameFlags, renameat_with};
    let is_file = || target.symlink_metadata().is_ok_and(|about| about.is_file());
    if cfg!(target_os = "linux") && is_file() && renameat_with(CWD, draft, CWD, target, RenameFlags::EXCHANGE).is_ok() {
        // The new file is in place, whatever becomes of the old one.
        fs::remove_file(draft).ok();
        return Ok(());
    }
    fs::rename(draft, target)
}

/// Replaces a file that the user would miss. A symlink stays a link, and mode and owner stay.
pub fn replace_durably(path: &Path, bytes: &[u8], mode_if_new: u32) -> Result<()> {
    let target = follow_links(path);
    let write = || {
        draft_beside(&target, bytes, mode_if_new)?.persist(&target)?;
        sync_folder_of(&target)
    };
    write().doing("write", &target)
}

/// A synced file that can take the target's place, with its mode and owner.
pub fn draft_beside(target: &Path, bytes: &[u8], mode_if_new: u32) -> io::Result<TempPath> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder_of(target))?;
    let mut draft = tempfile::NamedTempFile::new_in(folder_of(target))?;
    draft.write_all(bytes)?;
    let before = fs::metadata(target).ok();
    if let Some(before) = &before {
        // Only root may give a file away, and only root would otherwise take it over.
        fchown(draft.as_file(), Some(before.uid()), Some(before.gid())).ok();
    }
    draft.as_file().set_permissions(before.map_or(Permissions::from_mode(mode_if_new), |old| old.permissions()))?;
    draft.as_file().sync_all()?;
    Ok(draft.into_temp_path())
}

pub fn sync_folder_of(path: &Path) -> io::Result<()> {
    File::open(folder_of(path))?.sync_all()
}

/// Whether the user lets this file be replaced or made. A rename would get past a read-only mode, and so would root.
pub fn can_replace(path: &Path) -> bool {
    let is_writable = |path: &Path| {
        rustix::fs::access(path, Access::WRITE_OK).is_ok()
            && path.metadata().is_ok_and(|about| !about.permissions().readonly())
    };
    (path.is_symlink() || !path.exists() || is_writable(path))
        && folder_of(path).ancestors().find(|folder| folder.exists()).is_some_and(is_writable)
}

/// The path without any link in it, also if the file or its folder does not exist yet.
pub fn real_path(path: &Path) -> PathBuf {
    let path = follow_links(path);
    let resolved = |above: &Path| {
        let (real, rest) = (above.canonicalize().ok()?, path.strip_prefix(above).ok()?);
        Some(real.iter().chain(rest).collect())
    };
    path.ancestors().find_map(resolved).unwrap_or(path)
}

/// Unlike `canonicalize`, this also follows a link whose target does not exist yet.
pub fn follow_links(path: &Path) -> PathBuf {
    let mut path = path.to_owned();
    for _ in 0..40 {
        let Ok(next) = fs::read_link(&path) else { break };
        path = folder_of(&path).join(next);
    }
    path
}

pub fn remove(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() != ErrorKind::NotFound => Err(error).doing("remove", path),
        _ => Ok(()),
    }
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

/// An exclusive `flock`, held until this is dropped.
pub struct Lock {
    file: File,
    is_handed_over: bool,
}

impl Lock {
    /// `None` if someone else still holds it after `wait`.
    pub fn take(path: &Path, wait: Duration) -> Result<Option<Self>> {
        Self::wait_for(open_private(path, OpenOptions::new().append(true))?, path, wait)
    }

    /// Locks the folder itself, since a lock file would be litter in a folder of the user's.
    pub fn on_folder(path: &Path, wait: Duration) -> Result<Self> {
        create_private_folder(path)?;
        let held = Self::wait_for(File::open(path).doing("lock", path)?, path, wait)?;
        held.ok_or_else(|| crate::refusal!("another program is changing {}", path.display(); "try again"))
    }

    fn wait_for(file: File, path: &Path, wait: Duration) -> Result<Option<Self>> {
        let deadline = Instant::now() + wait;
        let mut pause = Duration::from_micros(200);
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(Some(Self::held_on(file))),
                Err(TryLockError::Error(error)) => return Err(error).doing("lock", path),
                Err(TryLockError::WouldBlock) if Instant::now() >= deadline => return Ok(None),
                Err(TryLockError::WouldBlock) => std::thread::sleep(pause),
            }
            pause = (pause * 2).min(Duration::from_millis(10));
        }
    }

    /// Takes over a lock that the parent process handed over on this file.
    pub fn held_on(file: File) -> Self {
        Self { file, is_handed_over: false }
    }

    /// Returns a file for a child to inherit. The lock then lasts until the child lets it go, or ends.
    pub fn hand_over(mut self) -> io::Result<File> {
        let copy = self.file.try_clone()?;
        self.is_handed_over = true;
        Ok(copy)
    }

    /// Returns false once the file was deleted, after which the lock keeps nobody out.
    pub fn guards(&self, path: &Path) -> bool {
        matches!((self.file.metadata(), fs::metadata(path)), (Ok(held), Ok(named)) if held.ino() == named.ino())
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // Closing is not enough while a child that another thread just forked shares the descriptor.
        if !self.is_handed_over {
            self.file.unlock().ok();
        }
    }
}
