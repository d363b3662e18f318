//! How each agent stores its sessions: a module to an agent.

mod claude;
mod codex;
mod gemini;
mod omp;
mod pi;

use std::path::Path;

use regex::bytes::Regex;

use super::json::Object;
use super::summary::{Head, Summary, Titles};
use super::transcript::Transcript;
use super::words::Said;

pub static ALL: &[&dyn Format] = &[&claude::Claude, &codex::Codex, &pi::Pi, &omp::Omp, &gemini::Gemini];

pub trait Format: Sync {
    fn agent(&self) -> &'static str;

    /// The folders to go down from the agent's own to reach its sessions; `*` is any.
    fn place(&self) -> &'static [&'static str];

    fn is_session(&self, file_name: &str) -> bool {
        file_name.ends_with(".jsonl")
    }

    /// Sees each record from the first until the first prompt.
    fn read_head(&self, record: &Object, head: &mut Head);

    /// Adds what only the file as a whole can tell.
    fn finish_head(&self, _transcript: &Transcript, _head: &mut Head) {}

    /// Found in each line that `read_title` needs; `None` if titles are never appended.
    fn title_marker(&self) -> Option<&'static Regex> {
        None
    }

    fn read_title(&self, _record: &Object, _titles: &mut Titles) {}

    /// Adds what the agent keeps in other files under `folder`, which the cache does not follow.
    fn amend(&self, _folder: &Path, _sessions: &mut [(&Path, &mut Summary)]) {}

    /// A quick way to tell that nobody speaks in a line, which spares parsing tools' output.
    fn is_silent(&self, _line: &[u8]) -> bool {
        false
    }

    fn said(&self, record: &Object) -> Vec<Said>;
}

pub fn holds(line: &[u8], text: &str) -> bool {
    memchr::memmem::find(line, text.as_bytes()).is_some()
}

pub fn marker(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the tests compile every marker")
}
