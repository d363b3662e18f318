//! How an agent says where its past sessions are, and what their lines mean. `insight::history` does the reading.

use std::path::Path;

use regex::bytes::Regex;
use serde::{Deserialize, Serialize};

use super::said::Said;
use crate::jsonl::{JsonlFile, Object};

/// The title that the user gave, and the one that the agent made. Each is empty or ready to show: see [`super::said::title`].
#[derive(Clone, Default, Deserialize, Serialize)]
pub struct SessionTitles {
    pub own: String,
    pub generated: String,
}

/// What a file's first lines tell. They are read again whenever the file has changed.
#[derive(Clone, Default, Deserialize, Serialize)]
pub struct Head {
    pub id: String,
    pub cwd: String,
    pub prompt: String,
    pub titles: SessionTitles,
    /// The session is not listed, as a subagent's is not.
    pub is_hidden: bool,
    /// The agent, if the file tells it more surely than its place does.
    pub written_by: Option<String>,
}

pub trait History: Sync {
    /// The folders to go down from the agent's own to reach its sessions; `*` is any.
    fn place(&self) -> &'static [&'static str];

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
    fn read_head(&self, record: &Object, head: &mut Head);

    /// Adds what only the file as a whole can tell.
    fn finish_head(&self, _transcript: &JsonlFile, _head: &mut Head) {}

    /// A pattern that is found in each line that `read_title` needs. It is `None` if titles are never appended.
    fn title_marker(&self) -> Option<&'static Regex> {
        None
    }

    fn read_title(&self, _record: &Object, _titles: &mut SessionTitles) {}

    /// Adds what the agent keeps in other files under `folder`, which the cache does not follow.
    fn amend(&self, _folder: &Path, _sessions: &mut [(&Path, &mut Head)]) {}

    /// A quick way to tell that nobody speaks in a line, which spares parsing tools' output.
    fn is_silent(&self, _line: &[u8]) -> bool {
        false
    }

    /// What the user or the agent says in this record.
    fn said(&self, record: &Object) -> Vec<Said>;
}
