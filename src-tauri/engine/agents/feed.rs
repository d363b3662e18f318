//! How an agent says what its transcript's lines mean as tool calls. `insight::feed` does the reading.

use std::borrow::Cow;
use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use regex::bytes::Regex;
use serde_json::Value;

use super::tools::ToolCall;
use crate::jsonl::{FileVersion, Json, JsonlFile, Object};
use crate::status::CallId;

pub type Text<'a> = Cow<'a, str>;

/// What one record says of one call, which it names by the agent's id for it.
pub enum FeedStep<'a> {
    /// `name` decides the call's kind by the usual names of tools, such as `bash`, `read`, `edit`, `write`, `grep` and
    /// `task`. An agent that has another name for one of those gives the usual one here.
    Began { id: Text<'a>, name: Text<'a>, input: Text<'a> },
    /// A call that is new only if no line of its own began it.
    Mentioned { id: Text<'a>, name: Text<'a>, input: Text<'a> },
    /// `patch` has the lines of a unified diff of what was applied, where the agent tells that.
    Ended { id: Text<'a>, is_failure: bool, output: Json<'a>, patch: String },
    /// The call started the subagent of this name.
    Spawned { id: Text<'a>, name: Text<'a> },
    /// The call that has just begun is a subagent's in this same file, which the call `parent` started.
    Nested { id: Text<'a>, parent: Text<'a> },
    /// No call before this is still running.
    TurnEnded,
}

/// What leads from a call to its subagents' files.
pub struct Spawn {
    pub call: String,
    pub time: Timestamp,
    /// The hash of the `prompt` in the call's input.
    pub prompt_hash: u32,
    /// The names that [`FeedStep::Spawned`] gave. Each is safe in a file's name.
    pub names: Vec<String>,
}

pub trait Feed: Sync {
    /// This changes whenever the session does, and is far quicker than opening it.
    fn version(&self, path: &Path) -> io::Result<FileVersion> {
        Ok(FileVersion::of(&path.metadata()?))
    }

    /// Opens the whole of a session, also if a part of it is in other files.
    fn open<'a>(&self, path: &'a Path) -> io::Result<JsonlFile<'a>> {
        JsonlFile::open(path)
    }

    /// A pattern that is found in each line that has a step.
    fn marker(&self) -> &'static Regex;

    /// A quick way to tell that no call begins in a line, which spares parsing tools' output.
    fn may_begin(&self, line: &[u8]) -> bool;

    fn steps<'a>(&self, record: &Object<'a>) -> Vec<FeedStep<'a>>;

    /// The id that this call has in the dialog which asks about it.
    fn call_in_hooks(&self, name: &str, input: &Value) -> CallId {
        ToolCall::new(name, input, "").id()
    }

    fn output(&self, output: Json) -> String {
        content(output)
    }

    /// The files of a call's subagents that exist now. Those in `taken` belong to other calls.
    fn subagents(&self, _transcript: &Path, _spawn: &Spawn, _taken: &HashSet<PathBuf>) -> Vec<PathBuf> {
        Vec::new()
    }
}

/// The text of a string or of a list of blocks. A block that is not text is only named.
pub fn content(content: Json) -> String {
    let block = |block: Json| match block.object() {
        block if block.has("text") => block.text("text").into_owned(),
        block => format!("[{}]", block.text("type")),
    };
    match content.raw().bytes().next() {
        Some(b'[') => content.items().map(block).collect::<Vec<_>>().join("\n"),
        Some(b'{') => content.raw().to_owned(),
        _ => content.text().into_owned(),
    }
}
