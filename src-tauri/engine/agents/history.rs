//! How an agent says where its past sessions are, and what their lines mean. `insight::history` does the reading.

use std::io;
use std::path::{Path, PathBuf};

use regex::bytes::Regex;
use serde::{Deserialize, Serialize};

use super::Variables;
use super::said::Said;
use crate::jsonl::{JsonlFile, Object};

/// The title that the user gave, and the one that the agent made. Each is empty or ready to show: see [`super::said::title`].
#[derive(Clone, Default, Deserialize, Serialize)]
pub struct SessionTitles {
    pub own: String,
    pub generated: String,
    /// Titles that may be another session's, oldest first, each after the id of the message that it was made for.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unsettled: Vec<(String, String)>,
}

/// What a file's first lines tell. They are read again whenever the file has changed.
#[derive(Clone, Default, Deserialize, Serialize)]
pub struct Head {
    pub id: String,
    pub cwd: String,
    /// Few sessions are ever asked for this, so it is not cached.
    #[serde(skip)]
    pub branch: String,
    pub prompt: String,
    pub titles: SessionTitles,
    /// The session is not listed, as a subagent's is not.
    pub is_hidden: bool,
    /// The agent, if the file tells it more surely than its place does.
    pub written_by: Option<String>,
    /// Of several files with one id, the session goes on in the one for which this is greatest, else in the newest.
    pub revision: String,
    /// The file is a side conversation of the session `id`. It is searched with that one, and not listed by itself.
    pub is_aside: bool,
}

/// Where sessions' files are.
#[derive(Clone, Deserialize, Eq, Hash, Ord, PartialEq, PartialOrd, Serialize)]
pub struct Place {
    /// A folder, or a database.
    pub root: PathBuf,
    /// The folders to go down from there; `*` is any.
    pub below: Vec<String>,
}

impl Place {
    pub fn new(root: &Path, below: &[&str]) -> Self {
        Self { root: root.to_owned(), below: below.iter().map(|&name| name.to_owned()).collect() }
    }

    pub fn holds(&self, file: &Path) -> bool {
        let folders = file.parent().and_then(|folder| folder.strip_prefix(&self.root).ok());
        folders.is_some_and(|folders| folders.iter().count() == self.below.len())
    }
}

pub(super) fn data_home(home: &Path, variable: Variables) -> PathBuf {
    home.join(variable("XDG_DATA_HOME").as_deref().unwrap_or(".local/share"))
}

/// The variable that leads an agent to a session's file, wherever its settings folder is.
pub enum SessionVariable {
    NamesFile(&'static str),
    NamesFolder(&'static str),
}

/// One file that has many sessions.
pub trait Database {
    /// Each session that is listed, with the time of its last change in Unix milliseconds.
    fn sessions(&self, path: &Path) -> io::Result<Vec<(Head, i64)>>;

    fn has_session(&self, path: &Path, id: &str) -> bool;
}

pub trait History: Sync {
    /// Where an agent with this settings folder and these variables has sessions. It writes new ones to the first.
    fn places(&self, home: &Path, folder: &Path, variable: Variables) -> Vec<Place>;

    /// An agent has this if its sessions can be moved apart from its settings.
    fn session_variable(&self) -> Option<SessionVariable> {
        None
    }

    /// This variable picks a profile by its name, and each profile has a settings folder of its own.
    fn profile_variable(&self) -> Option<&'static str> {
        None
    }

    fn profile_folders(&self, _home: &Path, _variable: Variables) -> Vec<PathBuf> {
        Vec::new()
    }

    /// An agent has this if the files in its places are databases.
    fn database(&self) -> Option<&dyn Database> {
        None
    }

    /// The path at which the session in this file is opened. A database counts as a folder of its sessions.
    fn transcript(&self, file: &Path, id: &str) -> PathBuf {
        if self.database().is_some() { file.join(id) } else { file.to_owned() }
    }

    /// Opens the whole of a session, also if a part of it is in other files.
    fn open<'a>(&self, path: &'a Path) -> io::Result<JsonlFile<'a>> {
        JsonlFile::open(path)
    }

    /// The transcript that has this one's conversation until its next turn, if the agent has moved it.
    fn moved_from(&self, _transcript: &Path) -> Option<PathBuf> {
        None
    }

    fn is_session(&self, file_name: &str) -> bool {
        file_name.ends_with(".jsonl")
    }

    /// Whether the path alone shows that this is the session's file.
    fn is_file_of(&self, path: &Path, id: &str) -> bool {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let before = name.strip_suffix(".jsonl").and_then(|stem| stem.strip_suffix(id));
        before.is_some_and(|before| before.is_empty() || before.ends_with(['-', '_']))
    }

    /// Sees each record from the first until the first prompt.
    fn read_head(&self, _record: &Object, _head: &mut Head) {}

    /// Adds what only the file as a whole can tell.
    fn finish_head(&self, _transcript: &JsonlFile, _head: &mut Head) {}

    /// A pattern that is found in each line that `read_title` needs. It is `None` if titles are never appended.
    fn title_marker(&self) -> Option<&'static Regex> {
        None
    }

    fn read_title(&self, _record: &Object, _titles: &mut SessionTitles) {}

    /// Keeps or drops the titles that `read_title` left unsettled.
    fn settle_titles(&self, _transcript: &JsonlFile, _titles: &mut SessionTitles) {}

    /// Adds what the agent keeps in other files under `folder`, which the cache does not follow.
    fn amend(&self, _folder: &Path, _sessions: &mut [(&Path, &mut Head)]) {}

    /// A quick way to tell that nobody speaks in a line, which spares parsing tools' output.
    fn is_silent(&self, _line: &[u8]) -> bool {
        false
    }

    /// What the user or the agent says in this record.
    fn said(&self, record: &Object) -> Vec<Said>;
}
