//! The summaries of the last listing. Nothing is lost with it, so no failure here is reported.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use dotbar_engine::Engine;
use dotbar_engine::files::{self, MIB};
use serde::{Deserialize, Serialize};

use super::sources::{Source, Version};
use super::summary::Summary;

/// Another release may read or mask differently. Raise the number to discard caches within a release.
const WRITER: &str = concat!(env!("CARGO_PKG_VERSION"), "/1");
const SIZE_LIMIT: u64 = 256 * MIB;

#[derive(Default, Deserialize, Serialize)]
pub struct Cache {
    writer: String,
    files: HashMap<String, (Version, Summary)>,
}

fn path(engine: &Engine) -> PathBuf {
    let given = std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    given.unwrap_or_else(|| engine.paths.home.join(".cache")).join("dotbar/history.json")
}

impl Cache {
    pub fn load(engine: &Engine) -> Self {
        let bytes = files::read(&path(engine), SIZE_LIMIT).ok().flatten().unwrap_or_default();
        let cache = str::from_utf8(&bytes).ok().and_then(|text| serde_json::from_str::<Self>(text).ok());
        cache
            .filter(|cache| cache.writer == WRITER)
            .unwrap_or_else(|| Self { writer: WRITER.into(), ..Self::default() })
    }

    fn get(&self, source: &Source) -> Option<&(Version, Summary)> {
        self.files.get(&*source.path.to_string_lossy())
    }

    pub fn is_current(&self, source: &Source) -> bool {
        self.get(source).is_some_and(|(version, summary)| *version == source.version && !summary.is_partial)
    }

    /// The summary to go on from, if the file may only have been appended to.
    pub fn earlier(&self, source: &Source) -> Option<&Summary> {
        let ((then, summary), now) = (self.get(source)?, source.version);
        (*then == now || (then.inode == now.inode && then.size < now.size)).then_some(summary)
    }

    pub fn put(&mut self, source: &Source, summary: Summary) {
        self.files.insert(source.path.to_string_lossy().into(), (source.version, summary));
    }

    pub fn take(&mut self, source: &Source) -> Option<Summary> {
        self.files.remove(&*source.path.to_string_lossy()).map(|(_, summary)| summary)
    }

    /// Says whether any file was gone. One that merely is not among the `found` stays: the app and a shell may know
    /// of different folders.
    pub fn forget_deleted(&mut self, found: usize) -> bool {
        let before = self.files.len();
        if before > found {
            self.files.retain(|path, _| Path::new(path).exists());
        }
        self.files.len() < before
    }

    pub fn save(&self, engine: &Engine) {
        if let Ok(bytes) = serde_json::to_vec(self) {
            files::replace_quickly(&path(engine), &bytes).ok();
        }
    }
}
