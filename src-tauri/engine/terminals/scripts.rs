//! Compiles the terminals' AppleScripts against their apps' dictionaries, for `status selftest`.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use super::{KINDS, macos};
use crate::{Doing, Result, child};

#[derive(Clone, Copy)]
pub struct Script {
    pub job: &'static str,
    pub(super) source: &'static str,
}

/// This script fails for an app that is not installed, and sends no event to one that is.
const LOOK_UP: &str = "on run argv\nreturn id of application id (item 1 of argv)\nend run";

pub fn for_installed_apps() -> Vec<Script> {
    if child::find_system("osacompile").is_err() {
        return Vec::new();
    }
    let is_installed = |bundle_id| macos::script(bundle_id, LOOK_UP, bundle_id).is_ok();
    let installed = KINDS.iter().filter(|kind| !kind.scripts.is_empty() && kind.bundle_id.is_none_or(is_installed));
    installed.flat_map(|kind| kind.scripts).copied().collect()
}

impl Script {
    pub fn compile(&self) -> Result<()> {
        let folder = tempfile::tempdir().doing("create", Path::new("a temporary folder"))?;
        let mut osacompile = Command::new(child::find_system("osacompile")?);
        osacompile.arg("-o").arg(folder.path().join("check.scpt")).args(["-e", self.source]);
        child::run(&mut osacompile, Duration::from_secs(60)).map(drop)
    }
}
