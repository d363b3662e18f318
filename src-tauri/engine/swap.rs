//! Changes a file only if it still holds what was read, although other programs save it without any lock.
//!
//! A check before a rename leaves a gap in which a save is lost. So the file is taken out of its place in the same
//! step that changes it, and is examined afterwards. If it is not what was read, it goes back.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::Path;

use rustix::fs::{CWD, RenameFlags, renameat_with};
use rustix::io::Errno;
use tempfile::TempPath;

use crate::error::Doing;
use crate::{Error, Result, files, refusal};

/// `None` stands for no file. A link at `path` is not followed.
pub fn change(path: &Path, before: Option<&[u8]>, after: Option<&[u8]>) -> Result<()> {
    let draft = files::draft_beside(path, after.unwrap_or_default(), 0o600).doing("write", path)?;
    match (before, after) {
        (None, _) => create(draft, path),
        // This link led to a file that has just been deleted under another name.
        (_, None) if path.is_symlink() && !path.exists() => files::remove(path),
        // A change that can be seen now is refused without touching the file.
        (Some(before), _) if !holds(path, before) => Err(changed(path)),
        (Some(before), Some(after)) => replace(draft, path, before, after),
        (Some(before), None) => remove(draft, path, before),
    }
}

pub fn changed(path: &Path) -> Error {
    refusal!("{} changed after the preview, so it was left as it is", path.display(); "run this again")
}

fn create(draft: TempPath, path: &Path) -> Result<()> {
    match draft.persist_noclobber(path) {
        Err(failure) if failure.error.kind() == ErrorKind::AlreadyExists => Err(changed(path)),
        created => created.map_err(io::Error::from).and_then(|()| files::sync_folder_of(path)).doing("write", path),
    }
}

fn replace(draft: TempPath, path: &Path, before: &[u8], after: &[u8]) -> Result<()> {
    let leases = can_lease(&draft);
    let exchange = || renameat_with(CWD, &*draft, CWD, path, RenameFlags::EXCHANGE);
    match exchange() {
        // NFS and some other file systems cannot exchange, so there the check that was just made has to do.
        Err(Errno::INVAL | Errno::NOTSUP | Errno::NOSYS) => return draft.persist(path).doing("write", path),
        Err(Errno::NOENT) => return Err(changed(path)),
        exchanged => exchanged.doing("write", path)?,
    }
    if stayed_unchanged(&draft, before, leases) {
        return Ok(());
    }
    Err(if exchange().is_ok() && is_at_rest(&draft, after, leases) { changed(path) } else { keep(draft, path) })
}

fn remove(aside: TempPath, path: &Path, before: &[u8]) -> Result<()> {
    let leases = can_lease(&aside);
    std::fs::rename(path, &aside).doing("remove", path)?;
    if stayed_unchanged(&aside, before, leases) {
        return Ok(());
    }
    Err(aside.persist_noclobber(path).map_or_else(|failure| keep(failure.path, path), |()| changed(path)))
}

/// Two saves crossed our change, and only the user can join them.
fn keep(mut other: TempPath, path: &Path) -> Error {
    other.disable_cleanup(true);
    refusal!(
        "{} changed twice while it was being replaced", path.display();
        "its other version is {}", other.display()
    )
}

/// The first look is quick, so that a file that must go back is away only briefly. The second sees a program that had
/// found the file by its name, but had not yet opened it.
fn stayed_unchanged(taken_out: &Path, text: &[u8], leases: bool) -> bool {
    let look = || is_at_rest(taken_out, text, leases);
    look() && files::sync_folder_of(taken_out).is_ok() && look()
}

fn is_at_rest(path: &Path, text: &[u8], leases: bool) -> bool {
    (!leases || can_lease(path)) && holds(path, text)
}

/// NFS may refuse a lease on any file. Nobody writes to our fresh draft, so it shows whether a refusal means a writer.
fn can_lease(path: &Path) -> bool {
    !files::open(path).is_ok_and(|(file, _)| refuses_lease(&file))
}

fn holds(path: &Path, text: &[u8]) -> bool {
    files::read(path, text.len() as u64 + 1).is_ok_and(|bytes| bytes.as_deref() == Some(text))
}

/// Linux refuses a read lease on a file that anyone has open for writing. The lease ends when `file` is closed.
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
fn refuses_lease(file: &File) -> bool {
    const F_SETSIG: libc::c_int = 10;
    let descriptor = std::os::fd::AsRawFd::as_raw_fd(file);
    // SAFETY: the descriptor is open, and both commands take a number.
    let leased = unsafe {
        // A writer that comes during the lease would end us with SIGIO, whereas SIGURG is ignored.
        libc::fcntl(descriptor, F_SETSIG, libc::SIGURG);
        libc::fcntl(descriptor, libc::F_SETLEASE, libc::F_RDLCK)
    };
    leased < 0 && io::Error::last_os_error().kind() == ErrorKind::WouldBlock
}

#[cfg(not(target_os = "linux"))]
fn refuses_lease(_: &File) -> bool {
    false
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    /// Each step is called directly, as when a save comes after the first check.
    #[test]
    fn a_save_at_the_last_moment_goes_back_and_leaves_no_litter() {
        let steps: [fn(TempPath, &Path) -> Result<()>; 3] =
            [create, |draft, path| replace(draft, path, b"read", b"ours"), |draft, path| remove(draft, path, b"read")];
        for step in steps {
            let folder = tempfile::tempdir().unwrap();
            let path = folder.path().join("settings.json");
            fs::write(&path, "saved").unwrap();
            let error = step(files::draft_beside(&path, b"ours", 0o600).unwrap(), &path).unwrap_err();
            assert!(error.to_string().contains("changed after the preview"), "{error}");
            assert_eq!(fs::read_to_string(&path).unwrap(), "saved");
            assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
        }
    }

    /// Holding both files open has every lease refused, as on NFS.
    #[test]
    fn where_no_lease_is_granted_a_refusal_is_not_taken_for_a_writer() {
        for after in [Some("ours"), None] {
            let folder = tempfile::tempdir().unwrap();
            let path = folder.path().join("settings.json");
            fs::write(&path, "read").unwrap();
            let draft = files::draft_beside(&path, b"ours", 0o600).unwrap();
            let _open = [&*draft, &path].map(|path| File::options().append(true).open(path).unwrap());
            match after {
                Some(_) => replace(draft, &path, b"read", b"ours").unwrap(),
                None => remove(draft, &path, b"read").unwrap(),
            }
            assert_eq!(fs::read_to_string(&path).ok().as_deref(), after);
        }
    }

    #[test]
    fn of_two_saves_that_cross_the_change_both_are_kept() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("settings.json");
        fs::write(&path, "first").unwrap();
        // The second save went into our file while that stood in the place.
        let draft = files::draft_beside(&path, b"second", 0o600).unwrap();
        let error = replace(draft, &path, b"read", b"ours").unwrap_err().to_string();
        let texts = [&path, Path::new(error.rsplit(' ').next().unwrap())].map(|path| fs::read_to_string(path).unwrap());
        assert_eq!(texts, ["first", "second"]);
    }
}
