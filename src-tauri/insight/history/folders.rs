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

fn walk(folder: &Path, place: &[&str], is_wanted: &dyn Fn(&DirEntry) -> bool) -> Vec<FoundFile> {
    let entries = || fs::read_dir(folder).into_iter().flatten().flatten();
    match place {
        [] => entries().filter(is_wanted).filter_map(|entry| regular_file(&entry)).collect(),
        ["*", rest @ ..] => entries().flat_map(|entry| walk(&entry.path(), rest, is_wanted)).collect(),
        [name, rest @ ..] => walk(&folder.join(name), rest, is_wanted),
    }
}

/// The newest file in an agent's folder whose path names the session. It opens none.
pub fn file_of(agent: &str, folder: &Path, id: &str) -> Option<PathBuf> {
    let format = super::format_of(agent)?;
    let found = walk(folder, format.place(), &|entry| format.is_file_of(&entry.path(), id));
    found.into_iter().max_by_key(|file| file.version.modified_ms).map(|file| file.path)
}

/// Two agents may share a folder and a format. The first then reads it for both.
pub fn all(engine: &Engine) -> Vec<SessionFolder> {
    let (mut folders, mut seen) = (Vec::new(), HashSet::new());
    for &agent in agents::ALL {
        let Some(format) = agent.spec().history else { continue };
        for path in install::known_folders(engine, agent).into_iter().chain(install::configured_folder(engine, agent)) {
            if seen.insert((path.clone(), format.place())) {
                let files =
                    walk(&path, format.place(), &|entry| format.is_session(&entry.file_name().to_string_lossy()));
                folders.extend((!files.is_empty()).then_some(SessionFolder {
                    agent: agent.name(),
                    format,
                    path,
                    files,
                }));
            }
        }
    }
    folders
}
