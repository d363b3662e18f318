//! The summaries of the last listing. Nothing is lost with it, so no failure here is reported.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use dotbar_engine::files::{self, MIB};
use dotbar_engine::{Engine, paths};
use serde::{Deserialize, Serialize};

use super::folders::FoundFile;
use super::summary::Summary;

/// Another release may read or mask differently. Raise the number to discard caches within a release.
const WRITER: &str = concat!(env!("CARGO_PKG_VERSION"), "/3");
const SIZE_LIMIT: u64 = 256 * MIB;

#[derive(Deserialize, Serialize)]
pub struct Cache {
    writer: String,
    files: HashMap<String, Summary>,
}

pub fn path(engine: &Engine) -> PathBuf {
    let given = paths::variable("XDG_CACHE_HOME");
    given.unwrap_or_else(|| engine.paths.home.join(".cache")).join("dotbar/history.json")
}

impl Cache {
    pub fn load(engine: &Engine) -> Self {
        let bytes = files::read(&path(engine), SIZE_LIMIT).ok().flatten().unwrap_or_default();
        let cache = str::from_utf8(&bytes).ok().and_then(|text| serde_json::from_str::<Self>(text).ok());
        let files = cache.filter(|cache| cache.writer == WRITER).map(|cache| cache.files);
        Self { writer: WRITER.into(), files: files.unwrap_or_default() }
    }

    pub fn get(&self, file: &FoundFile) -> Option<&Summary> {
        self.files.get(&*file.path.to_string_lossy())
    }

    pub fn is_current(&self, file: &FoundFile) -> bool {
        self.get(file).is_some_and(|summary| summary.bookmark.version == file.version && !summary.is_partial)
    }

    pub fn put(&mut self, file: &FoundFile, summary: Summary) {
        self.files.insert(file.path.to_string_lossy().into(), summary);
    }

    pub fn take(&mut self, file: &FoundFile) -> Option<Summary> {
        self.files.remove(&*file.path.to_string_lossy())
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
