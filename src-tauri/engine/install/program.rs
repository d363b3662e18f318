//! The copy of `status` that hooks call, and its link on PATH.

use std::cmp::Ordering;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use crate::error::Doing;
use crate::paths::{PROGRAM_UNDER_HOME, Paths};
use crate::{Result, child, files, refusal, text};

/// The app is too slow to stand in for the `status` that hooks call.
fn source() -> Result<PathBuf> {
    match crate::process::status_program()? {
        app if app.ends_with("dotbar") => {
            Err(refusal!("{} is missing", app.with_file_name("status").display(); "build or install Dotbar whole"))
        }
        status => Ok(status),
    }
}

/// Whether this file can be run, and is the same as our `status`.
pub(super) fn is_copy(path: &Path) -> bool {
    let is_same = |source| same_bytes(File::open(source)?, files::open(path)?.0);
    path.metadata().is_ok_and(|about| about.permissions().mode() & 0o100 != 0)
        && source().is_ok_and(|source| is_same(source).unwrap_or(false))
}

/// Our `status`, if the hooks' copy is not the same.
fn differing_source(paths: &Paths) -> Result<Option<PathBuf>> {
    Ok(Some(source()?).filter(|_| !is_copy(&paths.program())))
}

/// Compares a piece at a time, since reading two whole programs would take most of an install's time.
fn same_bytes(one: File, other: File) -> io::Result<bool> {
    let [mut one, mut other] = [one, other].map(|file| BufReader::with_capacity(1 << 16, file));
    loop {
        let (piece, its_match) = (one.fill_buf()?, other.fill_buf()?);
        let length = piece.len().min(its_match.len());
        if length == 0 || piece[..length] != its_match[..length] {
            return Ok(piece == its_match);
        }
        one.consume(length);
        other.consume(length);
    }
}

/// The release of the hooks' copy, and how it compares with the running one. `None` if it is not Dotbar's.
pub fn release_of_copy(paths: &Paths) -> Result<Option<(String, Ordering)>> {
    let said = child::run(Command::new(paths.program()).arg("--version"), Duration::from_secs(5))?;
    let compared =
        |release: &str| (release.to_owned(), text::version(release).cmp(&text::version(env!("CARGO_PKG_VERSION"))));
    Ok(said.trim().strip_prefix("status ").map(compared))
}

/// The `status` that `install` should copy. An older release would put back older hooks too, so it is refused.
pub(super) fn to_install(paths: &Paths) -> Result<Option<PathBuf>> {
    let Some(source) = differing_source(paths)? else { return Ok(None) };
    match release_of_copy(paths) {
        Ok(Some((release, Ordering::Greater))) => Err(refusal!(
            "the hooks run release {release}, which is newer than this one";
            "use ~/{PROGRAM_UNDER_HOME}, or uninstall with it first"
        )),
        _ => Ok(Some(source)),
    }
}

/// The copy is renamed into place, since macOS kills a program whose file was overwritten. Copying only the bytes leaves
/// the quarantine attribute behind. The copy keeps its date, which tells two builds of one release apart.
pub(super) fn copy(source: &Path, paths: &Paths) -> Result<()> {
    let target = paths.program();
    files::replace_durably(&target, &fs::read(source).doing("read", source)?, 0o700)?;
    let finish = || {
        fs::set_permissions(&target, fs::Permissions::from_mode(0o700))?;
        File::open(&target)?.set_modified(source.metadata()?.modified()?)
    };
    finish().doing("write", &target)
}

/// Brings the hooks' copy up to the running program, unless the copy is the newer one.
pub fn refresh(paths: &Paths) -> Result<()> {
    let _turn = super::ledger::take_turn(&paths.home)?;
    let Some(source) = differing_source(paths)? else { return Ok(()) };
    let date = |path: &Path| path.metadata().and_then(|about| about.modified()).ok();
    match release_of_copy(paths) {
        Ok(Some((_, order))) if order.then(date(&paths.program()).cmp(&date(&source))).is_gt() => Ok(()),
        _ => copy(&source, paths),
    }
}

pub(super) fn link_path(paths: &Paths) -> PathBuf {
    paths.home.join(".local/bin/status")
}

/// Where the link leads, if it is ours.
pub(super) fn linked(paths: &Paths) -> Option<PathBuf> {
    fs::read_link(link_path(paths)).ok().filter(|target| target.ends_with(PROGRAM_UNDER_HOME))
}

pub(super) fn link(paths: &Paths) -> Result<()> {
    let link = link_path(paths);
    linked(paths).map_or(Ok(()), |_| files::remove(&link))?;
    fs::create_dir_all(files::folder_of(&link)).and_then(|()| symlink(paths.program(), &link)).doing("create", &link)
}
