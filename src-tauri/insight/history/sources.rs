//! Finds the sessions' files, and looks nowhere but in the agents' own folders.

use std::collections::HashSet;
use std::fs::{self, DirEntry, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use dotbar_engine::{Engine, agents, install};
use serde::{Deserialize, Serialize};

use super::formats::{self, Format};

/// Changes whenever the file does.
#[derive(Clone, Copy, Deserialize, PartialEq, Serialize)]
pub struct Version {
    pub inode: u64,
    pub size: u64,
    pub modified_ms: i64,
    changed: (i64, i64),
}

pub struct Source {
    pub path: PathBuf,
    pub version: Version,
}

/// One folder of one agent.
pub struct Shelf {
    pub format: &'static dyn Format,
    pub folder: PathBuf,
    pub sources: Vec<Source>,
}

impl Version {
    fn of(about: &Metadata) -> Self {
        let modified_ms = about.mtime().saturating_mul(1000).saturating_add(about.mtime_nsec() / 1_000_000);
        Self { inode: about.ino(), size: about.len(), modified_ms, changed: (about.ctime(), about.ctime_nsec()) }
    }
}

fn source(entry: &DirEntry) -> Option<Source> {
    let (path, about) = (entry.path(), entry.metadata().ok()?);
    let about = if about.is_symlink() { fs::metadata(&path).ok()? } else { about };
    about.is_file().then(|| Source { path, version: Version::of(&about) })
}

fn walk(is_wanted: &dyn Fn(&str) -> bool, folder: &Path, place: &[&str], found: &mut Vec<Source>) {
    let entries = || fs::read_dir(folder).into_iter().flatten().flatten();
    match place {
        [] => {
            let sessions = entries().filter(|entry| is_wanted(&entry.file_name().to_string_lossy()));
            found.extend(sessions.filter_map(|entry| source(&entry)));
        }
        ["*", rest @ ..] => entries().for_each(|entry| walk(is_wanted, &entry.path(), rest, found)),
        [name, rest @ ..] => walk(is_wanted, &folder.join(name), rest, found),
    }
}

/// The newest file in an agent's folder that is named after the session. It opens none.
pub fn file_of(agent: &str, folder: &Path, id: &str) -> Option<PathBuf> {
    let is_named = |name: &str| {
        let before = name.strip_suffix(".jsonl").and_then(|stem| stem.strip_suffix(id));
        before.is_some_and(|before| before.is_empty() || before.ends_with(['-', '_']))
    };
    let mut found = Vec::new();
    walk(&is_named, folder, super::format_of(agent)?.place(), &mut found);
    found.into_iter().max_by_key(|source| source.version.modified_ms).map(|source| source.path)
}

pub fn shelves(engine: &Engine) -> Vec<Shelf> {
    let (mut shelves, mut seen) = (Vec::new(), HashSet::new());
    let folders = |agent| {
        install::known_folders(engine, agent).into_iter().chain(crate::launch::configured_folder(engine, agent))
    };
    for &format in formats::ALL {
        for folder in agents::named(format.agent()).into_iter().flat_map(folders) {
            let mut sources = Vec::new();
            if seen.insert((folder.clone(), format.place())) {
                walk(&|name| format.is_session(name), &folder, format.place(), &mut sources);
            }
            shelves.extend((!sources.is_empty()).then_some(Shelf { format, folder, sources }));
        }
    }
    shelves
}
