//! Noticing that a file has changed, where no watch would say so.

use std::path::Path;
use std::time::SystemTime;

use crate::manifest::Manifest;
use crate::paths::Paths;

pub type Signature = Option<(SystemTime, u64)>;

pub fn signature(path: &Path) -> Signature {
    path.metadata().ok().and_then(|about| Some((about.modified().ok()?, about.len())))
}

/// The files that an engine is loaded from. One says where the other is, so each look is given the present paths.
#[derive(Default)]
pub struct SettingsFiles(Vec<Signature>);

impl SettingsFiles {
    /// Compares with the last call. At the first call, any file that exists counts as changed.
    pub fn have_changed(&mut self, paths: &Paths) -> bool {
        let files = paths.config_places().chain([Manifest::path(&paths.home)]);
        let now: Vec<_> = files.map(|path| signature(&path)).filter(Option::is_some).collect();
        std::mem::replace(&mut self.0, now) != self.0
    }
}
