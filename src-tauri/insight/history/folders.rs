//! Finds the sessions' files in the agents' places.

use std::collections::HashSet;
use std::fs::{self, DirEntry};
use std::path::{Path, PathBuf};

use dotbar_engine::agents::Agent;
use dotbar_engine::agents::history::{History, Place, SessionVariable};
use dotbar_engine::jsonl::FileVersion;
use dotbar_engine::sessions::Session;
use dotbar_engine::{Engine, agents, files};

use super::places;

pub struct FoundFile {
    pub path: PathBuf,
    pub version: FileVersion,
}

/// One place of one agent, with the sessions' files in it.
pub struct SessionFolder {
    pub agent: &'static str,
    pub format: &'static dyn History,
    /// The agent's settings folder.
    pub path: PathBuf,
    pub files: Vec<FoundFile>,
}

fn regular_file(entry: &DirEntry) -> Option<FoundFile> {
    let (path, about) = (entry.path(), entry.metadata().ok()?);
    let about = if about.is_symlink() { fs::metadata(&path).ok()? } else { about };
    about.is_file().then(|| FoundFile { path, version: FileVersion::of(&about) })
}

fn walk(folder: &Path, below: &[String], is_wanted: &dyn Fn(&DirEntry) -> bool) -> Vec<FoundFile> {
    let entries = || fs::read_dir(folder).into_iter().flatten().flatten();
    match below {
        [] => entries().filter(is_wanted).filter_map(|entry| regular_file(&entry)).collect(),
        [any, rest @ ..] if any == "*" => entries().flat_map(|entry| walk(&entry.path(), rest, is_wanted)).collect(),
        [name, rest @ ..] => walk(&folder.join(name), rest, is_wanted),
    }
}

fn files_in(format: &dyn History, place: &Place) -> Vec<FoundFile> {
    match place.root.metadata() {
        Ok(about) if about.is_file() => vec![FoundFile { path: place.root.clone(), version: FileVersion::of(&about) }],
        _ => walk(&place.root, &place.below, &|entry| format.is_session(&entry.file_name().to_string_lossy())),
    }
}

/// The newest file that has the session. Only a database is opened to tell.
fn file_among<'a>(format: &dyn History, places: impl IntoIterator<Item = &'a Place>, id: &str) -> Option<PathBuf> {
    let found = places.into_iter().flat_map(|place| match format.database() {
        Some(database) => {
            files_in(format, place).into_iter().filter(|file| database.has_session(&file.path, id)).collect()
        }
        None => walk(&place.root, &place.below, &|entry| format.is_file_of(&entry.path(), id)),
    });
    found.max_by_key(|file| file.version.modified_ms).map(|file| file.path)
}

/// The path at which a running session is read. A remote session has none here.
pub fn live_transcript(engine: &Engine, session: &Session) -> Option<PathBuf> {
    let facts = Some(&session.facts).filter(|_| session.remote_place().is_none())?;
    match Some(Path::new(facts.transcript())).filter(|path| path.is_absolute() && path.is_file()) {
        Some(told) if told.to_string_lossy().contains(facts.session_id()) => Some(told.to_owned()),
        // With no hooks, or since the agent's own file named another session, only the id is known.
        told => transcript_by_id(engine, session).or(told.map(Path::to_owned)),
    }
}

fn transcript_by_id(engine: &Engine, session: &Session) -> Option<PathBuf> {
    let (format, id) = (session.owner.agent.spec().history?, session.id()?);
    let file = file_among(format, &places::of_session(engine, format, session), id)?;
    Some(format.transcript(&file, id))
}

/// The variable, as `NAME=VALUE`, without which an agent that we launch with this folder would not find the session.
pub fn variable_to_find(engine: &Engine, agent: &dyn Agent, folder: &Path, id: &str) -> Option<String> {
    let format = agent.spec().history?;
    let variable = format.session_variable()?;
    if file_among(format, &places::at_launch(engine, agent, format, folder), id).is_some() {
        return None;
    }
    let file = file_among(format, places::of_agent(engine, agent, format).iter().map(|(_, place)| place), id)?;
    Some(match variable {
        SessionVariable::NamesFile(name) => format!("{name}={}", file.to_str()?),
        SessionVariable::NamesFolder(name) => format!("{name}={}", files::folder_of(&file).to_str()?),
    })
}

/// Two agents may share a place and a format. The first then reads it for both.
pub fn all(engine: &Engine) -> Vec<SessionFolder> {
    let (mut folders, mut seen) = (Vec::new(), HashSet::new());
    for &agent in agents::ALL {
        let Some(format) = agent.spec().history else { continue };
        for (path, place) in places::of_agent(engine, agent, format) {
            let mut files = files_in(format, &place);
            files.retain(|file| seen.insert(file.path.clone()));
            folders.extend((!files.is_empty()).then_some(SessionFolder { agent: agent.name(), format, path, files }));
        }
    }
    folders
}
