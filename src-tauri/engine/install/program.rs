//! The copy of `status` that hooks call, and its link on PATH.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use crate::error::Doing;
use crate::paths::Paths;
use crate::{Result, files, refusal};

/// Where the running program is installed. Once an upgrade has replaced its file, Linux adds a word to the path.
pub fn running() -> Result<PathBuf> {
    let installed = |path: PathBuf| {
        fs::canonicalize(path.to_str().and_then(|text| text.strip_suffix(" (deleted)")).map_or(&*path, Path::new))
    };
    std::env::current_exe().and_then(installed).doing("find", Path::new("the running program"))
}

/// The `status` that came with the running program, if the hooks' copy is not the same.
pub(super) fn newer_copy(paths: &Paths) -> Result<Option<PathBuf>> {
    let running = running()?;
    let source = if running.ends_with("dotbar") { running.with_file_name("status") } else { running };
    let ours =
        fs::read(&source).map_err(|_| refusal!("{} is missing; build or install Dotbar whole", source.display()))?;
    let is_runnable = paths.program().metadata().is_ok_and(|about| about.permissions().mode() & 0o100 != 0);
    Ok((!is_runnable || fs::read(paths.program()).ok() != Some(ours)).then_some(source))
}

/// By rename, since macOS kills a program whose file was overwritten; and as bytes, which leaves
/// its quarantine attribute behind.
pub(super) fn copy(source: &Path, paths: &Paths) -> Result<()> {
    let target = paths.program();
    files::replace_durably(&target, &fs::read(source).doing("read", source)?, 0o700)?;
    fs::set_permissions(&target, fs::Permissions::from_mode(0o700)).doing("write", &target)
}

/// Brings the hooks' copy up to the running release.
pub fn refresh(paths: &Paths) -> Result<()> {
    newer_copy(paths)?.map_or(Ok(()), |source| copy(&source, paths))
}

pub(super) fn link_path(paths: &Paths) -> PathBuf {
    paths.home.join(".local/bin/status")
}

pub(super) fn is_linked(paths: &Paths) -> bool {
    fs::read_link(link_path(paths)).is_ok_and(|target| target == paths.program())
}

pub(super) fn link(paths: &Paths) -> Result<()> {
    let link = link_path(paths);
    fs::create_dir_all(files::folder_of(&link)).and_then(|()| symlink(paths.program(), &link)).doing("create", &link)
}
