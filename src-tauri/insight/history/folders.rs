//! Finds the sessions' files, and looks nowhere but in the agents' own folders.

use std::collections::HashSet;
use std::fs::{self, DirEntry};
use std::path::{Path, PathBuf};

use dotbar_engine::agents::history::History;
use dotbar_engine::jsonl::FileVersion;
use dotbar_engine::{Engine, agents, install};

pub struct FoundFile {
    pub path: PathBuf,
    pub version: FileVersion,
}

/// One settings folder of one agent, with the sessions' files in it.
pub struct SessionFolder {
    pub agent: &'static str,
    pub format: &'static dyn History,
    pub path: PathBuf,
    pub files: Vec<FoundFile>,
}

fn regular_file(entry: &DirEntry) -> Option<FoundFile> {
    let (path, about) = (entry.path(), entry.metadata().ok()?);
    let about = if about.is_symlink() { fs::metadata(&path).ok()? } else { about };
    about.is_file().then(|| FoundFile { path, version: FileVersion::of(&about) })
}

fn walk(is_wanted: &dyn Fn(&DirEntry) -> bool, folder: &Path, place: &[&str], found: &mut Vec<FoundFile>) {
    let entries = || fs::read_dir(folder).into_iter().flatten().flatten();
    match place {
        [] => found.extend(entries().filter(is_wanted).filter_map(|entry| regular_file(&entry))),
        ["*", rest @ ..] => entries().for_each(|entry| walk(is_wanted, &entry.path(), rest, found)),
        [name, rest @ ..] => walk(is_wanted, &folder.join(name), rest, found),
    }
}

/// The newest file in an agent's folder whose path names the session. It opens none.
pub fn file_of(agent: &str, folder: &Path, id: &str) -> Option<PathBuf> {
    let (format, mut found) = (super::format_of(agent)?, Vec::new());
    walk(&|entry| format.is_file_of(&entry.path(), id), folder, format.place(), &mut found);
    found.into_iter().max_by_key(|file| file.version.modified_ms).map(|file| file.path)
}

/// Two agents may share a folder and a format. The first then reads it for both.
pub fn all(engine: &Engine) -> Vec<SessionFolder> {
    let (mut folders, mut seen) = (Vec::new(), HashSet::new());
    for &agent in agents::ALL {
        let Some(format) = agent.history() else { continue };
        for path in install::known_folders(engine, agent).into_iter().chain(install::configured_folder(engine, agent)) {
            let mut files = Vec::new();
            if seen.insert((path.clone(), format.place())) {
                walk(
                    &|entry| format.is_session(&entry.file_name().to_string_lossy()),
                    &path,
                    format.place(),
                    &mut files,
                );
            }
            folders.extend((!files.is_empty()).then_some(SessionFolder { agent: agent.name(), format, path, files }));
        }
    }
    folders
}
